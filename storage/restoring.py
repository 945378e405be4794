"""The entries of the erasure log that erase nothing: reads them, and repeats them in a backup."""

from sqlalchemy import update

from storage import members, rooms, schema
from storage.erasure_log import Presence, Setting, Visibility
from storage.members import Join
from storage.rooms import Room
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


async def repeat(session: Session, change: Presence | Visibility | Setting) -> None:
    for room in await rooms.within(session, change.scope):
        if isinstance(change, Setting):
            await _set(session, room, change)
        elif room.id != change.scope:
            continue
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


async def _set(session: Session, room: Room, change: Setting) -> None:
    settings = dict(room.group_settings if change.of_group else room.settings)
    settings.pop(change.key, None)
    if change.value is not None:
        settings[change.key] = change.value
    save = rooms.save_group_settings if change.of_group else rooms.save_settings
    await save(session, room, settings)
