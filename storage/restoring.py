"""The entries of the erasure log that erase nothing: reads them, and repeats them in a backup."""

from collections.abc import Mapping

from sqlalchemy import select, update

from engine.events import RoomSeen
from storage import members, moving, rooms, schema, subscriptions
from storage.columns import EPOCH
from storage.erasure_log import Move, Presence, Setting, Unsubscribed, Visibility
from storage.members import Join
from storage.rooms import Room
from storage.sequences import scope_of
from storage.session import Session


async def audience(
    session: Session, room_id: str, member: str | None
) -> list[Presence | Visibility]:
    """What the room hides, and the member's presence if any is known. Nothing before approval."""
    room = await rooms.find(session, room_id)
    if room is None or not room.admitted:
        return []
    hiding = Visibility(room.id, room.hidden_until, room.tracked_since)
    if member is None:
        return [hiding]
    join = await members.find_join(session, room, member)
    return [hiding, Presence(room.id, member, *join)] if join else [hiding]


async def repeat(
    session: Session, change: Presence | Visibility | Setting | Move | Unsubscribed
) -> None:
    if isinstance(change, Setting) and not await rooms.within(session, change.scope):
        await _keep_for_approval(session, change)
    for room in await rooms.within(session, change.scope):
        if isinstance(change, Setting):
            await _set(session, room, change)
        elif room.id != change.scope:
            continue
        elif isinstance(change, Move):
            await moving.move(session, room, change.new_room, change.time)
        elif isinstance(change, Unsubscribed):
            await subscriptions.end(session, room.id, change.member, change.feed)
        elif isinstance(change, Presence) and change.departed:
            await members.leave(session, room, change.member)
        elif isinstance(change, Presence):
            await members.set_join(
                session, room, change.member, Join(change.since, change.departed)
            )
        else:
            await session.run(
                update(schema.rooms)
                .filter_by(key=room.key)
                .values(hidden_until=change.hidden_until, tracked_since=change.tracked_since)
            )


async def _keep_for_approval(session: Session, change: Setting) -> None:
    """The backup lacks the room or group. The setting must hold once it is admitted again."""
    if not change.of_group:
        await rooms.see(session, RoomSeen(change.scope, scope_of(change.scope), ""), EPOCH)
        return
    await rooms.add_group(session, change.scope)
    old = await session.value(select(schema.groups.c.settings).filter_by(id=change.scope))
    group = update(schema.groups).filter_by(id=change.scope)
    await session.run(group.values(settings=_changed(old, change)))


async def _set(session: Session, room: Room, change: Setting) -> None:
    settings = _changed(room.group_settings if change.of_group else room.settings, change)
    save = rooms.save_group_settings if change.of_group else rooms.save_settings
    await save(session, room, settings)


def _changed(settings: Mapping[str, str], change: Setting) -> dict[str, str]:
    others = {key: value for key, value in settings.items() if key != change.key}
    return others if change.value is None else others | {change.key: change.value}
