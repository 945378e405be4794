"""What each event does to a room, apart from messages and commands."""

from dataclasses import replace
from datetime import timedelta

from adapters.catalog import traits_of
from bot.core import admission, presence
from bot.core.consent import may_read
from bot.core.core import Core
from bot.core.ingest import MAX_NAME, storable
from bot.core.safeguards import log_edit, logging_audience
from bot.core.views.provenance import edit_between
from engine.events import (
    Deleted,
    Edited,
    Event,
    JoinsMissed,
    LaneRemoved,
    MemberBanned,
    Reacted,
    RoomMoved,
    RoomRemoved,
    RoomSeen,
    rooms_of,
)
from storage import members, messages, moving, reactions, redacting, rooms, titles, vectors
from storage.erasure_log import Erasure, Move
from storage.rooms import Room
from storage.session import Session

ERASING = (Deleted, LaneRemoved, MemberBanned, RoomRemoved)


async def apply(core: Core, event: Event) -> None:
    async def transaction() -> bool:
        async with core.database.write(*rooms_of(event)) as session:
            if isinstance(event, RoomSeen):
                return await _see(core, session, event)
            if isinstance(event, ERASING):
                return await _erase(core, session, event)
            room = await rooms.find(session, event.room)
            return room is not None and await _change(core, session, room, event)

    if await core.eraser.around(transaction):
        await core.courier.wake_all()


async def _see(core: Core, session: Session, seen: RoomSeen) -> bool:
    seen = replace(seen, title=storable(seen.title, MAX_NAME))
    async with logging_audience(core.eraser, session, seen.room):
        await rooms.see(session, seen, core.clock(), traits_of(seen.room).opens_past)
    if not core.policy.open:
        return False
    await rooms.admit(session, seen.group)
    return bool(await admission.announce_groups(core, session))


async def _erase(
    core: Core, session: Session, event: Deleted | LaneRemoved | MemberBanned | RoomRemoved
) -> bool:
    affected = await rooms.within(session, event.room)
    if not any(room.admitted for room in affected):
        if isinstance(event, RoomRemoved):
            await rooms.remove(session, affected, event.room)
        return False
    match event:
        case Deleted(ids=()):
            return False
        case Deleted():
            erasure = Erasure(event.room, (event.room,), ids=event.ids)
        case LaneRemoved():
            erasure = Erasure(event.room, (event.room,), lane=event.lane)
        case MemberBanned():
            member = session.cipher.hash(event.member)
            just_after = event.time + timedelta(microseconds=1)
            erasure = Erasure(event.room, member=member, through=event.time, bar_before=just_after)
            for room in affected:
                await members.leave(session, room, member)
        case RoomRemoved():
            erasure = Erasure(event.room, removed=True)
    await core.eraser.erase(session, erasure)
    return True


async def _change(core: Core, session: Session, room: Room, event: Event) -> bool:
    """Return whether the courier has work."""
    match event:
        case RoomMoved():
            now = core.clock()
            if await moving.move(session, room, event.new_room, now) and room.admitted:
                await core.eraser.record(session, Move(room.id, event.new_room, now))
        case Edited() if room.admitted:
            return await _edit(core, session, room, event)
        case Reacted() if room.admitted:
            await _react(core, session, room, event)
        case _ if room.admitted and isinstance(event, presence.Change):
            member = None if isinstance(event, JoinsMissed) else event.member
            async with logging_audience(core.eraser, session, room.id, member):
                return await presence.apply(session, core.policy, room, event)
    return False


async def _reads(core: Core, session: Session, room: Room, author: str) -> bool:
    choice = await members.find_consent(session, room.group, session.cipher.hash(author))
    return may_read(core.policy.settings(room), choice)


async def _edit(core: Core, session: Session, room: Room, edit: Edited) -> bool:
    stored = await messages.find(session, room, edit.id)
    if stored is None:  # it may be a command, and the answer may repeat its old text
        if await titles.is_withdrawn_by(session, room, edit):
            await core.eraser.erase(session, Erasure(room.id, (room.id,), ids=(edit.id,)))
            return True
        caller = session.cipher.hash(edit.author)
        return await redacting.withdraw_echoes(session, room.id, caller=caller, commands=[edit.id])
    # A signature can change, so it is the account that must be the same.
    account_of = traits_of(room.id).account_of
    if account_of(stored.message.author) != account_of(edit.author):
        return False
    edited = replace(
        stored.message, text=storable(edit.text), mentions=edit.mentions, spoilers=edit.spoilers
    )
    if edited != stored.message and not await _reads(core, session, room, edit.author):
        # The room has turned to opt-in. The new text may not be read, and the old is withdrawn.
        await core.eraser.erase(session, Erasure(room.id, (room.id,), ids=(edit.id,)))
        return True
    latest = await messages.rewrite(session, room, stored.number, edited, edit.time)
    if not latest or edited == stored.message:
        return False
    await vectors.remove(session, room, stored.number)
    core.forget({room.key})
    change = edit_between(stored.message, edited)
    quoted = change is not None and await redacting.edited(session, room.key, stored.number, change)
    # Posts are locked before the log, as the courier does, or the two could deadlock.
    await log_edit(core.eraser, session, stored.message, edited)
    return quoted


async def _react(core: Core, session: Session, room: Room, reaction: Reacted) -> None:
    stored = await messages.find(session, room, reaction.target)
    if stored and (not reaction.added or await _reads(core, session, room, reaction.author)):
        await reactions.record(session, room, stored.number, reaction)
