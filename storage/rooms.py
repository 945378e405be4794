"""Rooms, and the groups that the operator admits. Outside Discord a group is one room."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Executable, bindparam, delete, insert, or_, select, update

from engine.events import RoomSeen
from engine.languages import code_of
from storage.schema import (
    consents,
    digests,
    faq,
    groups,
    joins,
    lanes,
    messages,
    promotions,
    rooms,
    search_segments,
    subscriptions,
    suggestions,
    topics,
)
from storage.session import Session, in_lists

FOREVER = datetime(9999, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Room:
    key: int
    id: str
    group: str
    title: str
    admitted: bool
    announced: bool  # has had the notice
    moved: bool  # goes on under another id, in the same group
    inline_spoilers: bool  # its messages of formats 0001 and 0002 have `||spoilers||` in the text
    hidden_until: datetime | None  # what was said before this is hidden from later members
    tracked_since: datetime | None  # before this, members may have joined without the bot knowing
    last_number: int
    settings: Mapping[str, str]
    group_settings: Mapping[str, str]
    # Of its messages, or else the platform's guess. "" if neither tells, and None until judged.
    language: str | None = None


_ROOMS = (
    select(*rooms.c["key", "id", "group_id", "title", "settings"], groups.c.admitted)
    .add_columns(*rooms.c["announced", "moved", "inline_spoilers", "hidden_until", "tracked_since"])
    .add_columns(rooms.c.last_number, groups.c.settings, rooms.c.language)
    .select_from(rooms)
    .join(groups, groups.c.id == rooms.c.group_id)
    .order_by(rooms.c.key)
)
_BY_ID = _ROOMS.where(rooms.c.id == bindparam("id"))
_CHANGE = update(rooms).where(rooms.c.id == bindparam("changed"))
_BY_KEY = _ROOMS.where(rooms.c.key == bindparam("key"))
_NAMED = _ROOMS.where(rooms.c.id.in_(bindparam("ids")))
_WITHIN = _ROOMS.where(
    or_(rooms.c.id == bindparam("scope"), rooms.c.group_id == bindparam("scope"))
)


async def _load(session: Session, query: Executable, **parameters: Any) -> list[Room]:
    found = []
    for row in await session.rows(query, **parameters):
        key, name, group, title, own, *state, shared, language = row
        admitted, announced, moved, inline, hidden, tracked, last = state
        flags, title = (admitted, announced, moved, inline), session.cipher.open(title, name)
        history = (hidden, tracked, last)
        found.append(Room(key, name, group, title, *flags, *history, own, shared, language))
    return found


async def find(session: Session, room_id: str) -> Room | None:
    return next(iter(await _load(session, _BY_ID, id=room_id)), None)


async def by_key(session: Session, key: int) -> Room | None:
    return next(iter(await _load(session, _BY_KEY, key=key)), None)


async def named(session: Session, room_ids: Collection[str]) -> list[Room]:
    return await _load(session, _NAMED, ids=list(room_ids))


async def within(session: Session, scope: str) -> list[Room]:
    """The room with this id, or every room of the group with this id. A writer claims them."""
    while True:
        found = await _load(session, _WITHIN, scope=scope)
        # A room that has moved is in a group that its id does not tell.
        if not await session.claim([scope, *(room.id for room in found)]):
            return found


async def keys_within(session: Session, scopes: Collection[str]) -> list[int]:
    within = or_(rooms.c.id.in_(scopes), rooms.c.group_id.in_(scopes))
    return await session.column(select(rooms.c.key).where(within))


async def ids_by_key(session: Session) -> dict[int, str]:
    return dict(await session.rows(select(rooms.c.key, rooms.c.id)))


async def admitted_groups(session: Session, group_ids: Collection[str]) -> set[str]:
    query = select(groups.c.id).where(groups.c.admitted)
    return {
        group
        for part in in_lists(group_ids)
        for group in await session.column(query.where(groups.c.id.in_(part)))
    }


async def every(session: Session) -> list[Room]:
    return await _load(session, _ROOMS)


async def any_exists(session: Session) -> bool:
    return await session.value(select(rooms.c.key).limit(1)) is not None


async def admitted_ids(session: Session) -> list[str]:
    return await session.column(_ROOMS.with_only_columns(rooms.c.id).where(groups.c.admitted))


async def in_unannounced_groups(session: Session) -> list[Room]:
    waiting = select(groups.c.id).where(groups.c.admitted, ~groups.c.announced)
    return await _load(session, _ROOMS.where(rooms.c.group_id.in_(waiting)))


async def see(session: Session, seen: RoomSeen, now: datetime, opens_past: bool = False) -> None:
    """With `opens_past`, a room that stops hiding its history also shows what it hid before."""
    known = await find(session, seen.room)
    hidden_until = known.hidden_until if known else None
    if seen.hides_history:
        hidden_until = FOREVER
    elif opens_past:
        hidden_until = None
    elif hidden_until == FOREVER:
        hidden_until = now
    title = session.cipher.seal(seen.title, seen.room)
    fields: dict[str, Any] = {"title": title, "hidden_until": hidden_until}
    if seen.language and (not known or not known.last_number or known.language == ""):
        fields["language"] = code_of(seen.language)
    if known:
        await _change(session, known.id, **fields)
        return
    await add_group(session, seen.group)
    blank = {"settings": {}, "announced": False, "moved": False, "last_number": 0, "searched": 0}
    await session.run(insert(rooms).values(id=seen.room, group_id=seen.group, **fields, **blank))


async def waiting_groups(session: Session) -> set[str]:
    """Those that the bot is in, and that are not admitted."""
    query = select(groups.c.id).join(rooms, rooms.c.group_id == groups.c.id)
    return set(await session.column(query.where(~groups.c.admitted)))


async def add_group(session: Session, group_id: str) -> None:
    """Unless it is known."""
    group = {"id": group_id, "admitted": False, "announced": False, "settings": {}}
    await session.run(session.upsert(groups).values(group).on_conflict_do_nothing())


async def hide_until(session: Session, room: Room, time: datetime) -> None:
    await _change(session, room.id, hidden_until=max(time, room.hidden_until or time))


async def admit(session: Session, group: str) -> None:
    await _change_group(session, group, admitted=True)


async def mark_announced(session: Session, room: Room) -> None:
    await _change(session, room.id, announced=True)
    await _change_group(session, room.group, announced=True)


async def save_settings(session: Session, room: Room, settings: Mapping[str, str]) -> None:
    await _change(session, room.id, settings=settings)


async def save_languages(session: Session, by_room_id: Mapping[str, str]) -> None:
    await session.run_many(_CHANGE, [{"changed": k, "language": v} for k, v in by_room_id.items()])


async def save_group_settings(session: Session, room: Room, settings: Mapping[str, str]) -> None:
    await _change_group(session, room.group, settings=settings)


async def hand_over(session: Session, old: Room, new: Room) -> None:
    """Give `new` the approval, settings, topics and FAQ of `old`, which joins its group.

    The old messages stay apart, since their ids and their audience differ.
    """
    last_number = max(old.last_number, new.last_number)
    settings = {**old.settings, **new.settings}
    announced = old.announced or new.announced
    await _change(session, new.id, settings=settings, announced=announced, last_number=last_number)
    await _change(session, new.id, language=old.language or new.language)
    await _change_group(
        session, new.group, admitted=old.admitted or new.admitted, announced=announced
    )
    for topic in await session.rows(select(topics).filter_by(room=old.key)):
        copy = session.upsert(topics).values({**topic._mapping, "room": new.key})
        await session.run(copy.on_conflict_do_nothing())
    taken = max(await session.column(select(faq.c.number).filter_by(room=new.key)), default=0)
    for entry in await session.rows(select(faq).filter_by(room=old.key)):
        place = {"room": new.key, "number": taken + entry.number}
        await session.run(insert(faq).values({**entry._mapping, **place}))
    former = update(rooms).where(rooms.c.group_id == old.group)
    await session.run(former.values(group_id=new.group, moved=True))
    await session.run(delete(groups).where(groups.c.id == old.group))


async def remove(session: Session, gone: Collection[Room], scope: str) -> None:
    """Drop rooms whose messages are erased. Opt-outs stay, in case the bot is added again."""
    for room in gone:
        for table in (
            messages,
            search_segments,
            lanes,
            joins,
            suggestions,
            topics,
            digests,
            promotions,
            subscriptions,
        ):
            await session.run(delete(table).filter_by(room=room.key))
        await session.run(delete(rooms).where(rooms.c.key == room.key))
    await session.run(delete(groups).where(groups.c.id == scope))
    await session.run(delete(consents).where(consents.c.group_id == scope, consents.c.agreed))


async def _change(session: Session, room_id: str, **fields: Any) -> None:
    await session.run(_CHANGE, changed=room_id, **fields)


async def _change_group(session: Session, group: str, **fields: Any) -> None:
    await session.run(update(groups).where(groups.c.id == group).values(fields))
