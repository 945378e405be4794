"""The entries of the erasure log that erase nothing: reads them, and repeats them in a backup."""

from sqlalchemy import select, update

from storage import rooms, schema
from storage.erasure_log import Presence, Setting, Visibility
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
    query = select(*schema.joins.c["time", "departed"]).filter_by(room=room.key, member=member)
    return [hiding, *(Presence(room.id, member, *row) for row in await session.rows(query))]


async def repeat(session: Session, change: Presence | Visibility | Setting) -> None:
    for room in await rooms.within(session, change.scope):
        if isinstance(change, Setting):
            await _set(session, room, change)
        elif room.id != change.scope:
            continue
        elif isinstance(change, Presence):
            state = {"time": change.since, "departed": change.departed}
            insert = session.upsert(schema.joins).values(
                room=room.key, member=change.member, **state
            )
            await session.run(
                insert.on_conflict_do_update(index_elements=["room", "member"], set_=state)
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
