"""What is known of a member apart from messages: consent, and since when they are present.

`member` is always a keyed hash of the member's id.
"""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, func, select, update

from storage import subscriptions
from storage.columns import EPOCH, TICK
from storage.rooms import Room
from storage.schema import consents, joins, messages, rooms
from storage.session import Session

_CONSENTS = select(consents).where(consents.c.subject.in_(bindparam("subjects")))


class Consent(NamedTuple):
    agreed: bool
    time: datetime


class Join(NamedTuple):
    time: datetime
    departed: bool


async def find_consents(
    session: Session, asked: Collection[tuple[str, str]]
) -> dict[tuple[str, str], Consent]:
    """The choices made by these (group, member) pairs."""
    pairs = {f"{group} {member}": (group, member) for group, member in asked}
    rows = await session.rows(_CONSENTS, subjects=list(pairs))
    return {pairs[row.subject]: Consent(row.agreed, row.time) for row in rows}


async def find_consent(session: Session, group: str, member: str) -> Consent | None:
    return (await find_consents(session, [(group, member)])).get((group, member))


async def set_consent(session: Session, group: str, member: str, consent: Consent) -> None:
    """The latest choice wins, in whatever order the choices arrive."""
    fields = consent._asdict()
    insert = session.upsert(consents).values(subject=f"{group} {member}", group_id=group, **fields)
    later = consents.c.time <= consent.time
    await session.run(
        insert.on_conflict_do_update(index_elements=["subject"], set_=fields, where=later)
    )


async def copy_consents(session: Session, old_group: str, new_group: str) -> None:
    for row in await session.rows(select(consents).where(consents.c.group_id == old_group)):
        member = row.subject.rpartition(" ")[2]
        await set_consent(session, new_group, member, Consent(row.agreed, row.time))


async def join(session: Session, room: Room, member: str, time: datetime) -> None:
    """The latest join wins."""
    replaced = joins.c.departed | (joins.c.time < time)
    await set_join(session, room, member, Join(time, departed=False), replaced)


async def leave(session: Session, room: Room, member: str) -> None:
    """Keep the row, or after an unseen return their old messages would prove them present."""
    await set_join(session, room, member, Join(EPOCH, departed=True))
    await subscriptions.end(session, room.id, member)


async def grant_history(session: Session, room: Room, member: str) -> None:
    await set_join(session, room, member, Join(EPOCH, departed=False))


async def note_return(session: Session, room: Room, member: str, time: datetime) -> None:
    """A join that an export tells of. It does not bring back a member who has left since."""
    replaced = ~joins.c.departed & (joins.c.time < time)
    await set_join(session, room, member, Join(time, departed=False), replaced)


async def set_join(
    session: Session, room: Room, member: str, join: Join, where: ColumnElement[bool] | None = None
) -> None:
    """With `where`, a known join is replaced only if it meets that condition."""
    fields = join._asdict()
    insert = session.upsert(joins).values(room=room.key, member=member, **fields)
    await session.run(
        insert.on_conflict_do_update(index_elements=["room", "member"], set_=fields, where=where)
    )


async def find_join(session: Session, room: Room, member: str) -> Join | None:
    query = select(joins.c.time, joins.c.departed).filter_by(room=room.key, member=member)
    return next((Join(*row) for row in await session.rows(query)), None)


async def latest_join(session: Session, room: Room) -> datetime | None:
    """Of the members who are still there."""
    latest = select(func.max(joins.c.time)).where(joins.c.room == room.key, ~joins.c.departed)
    time: datetime | None = await session.value(latest)
    return time


async def first_spoke(session: Session, room: Room, member: str) -> datetime | None:
    # The bare column would have SQLite walk the whole room by time, instead of their messages.
    first = select(func.min(func.coalesce(messages.c.time, messages.c.time)))
    time: datetime | None = await session.value(first.filter_by(room=room.key, author=member))
    return time


async def after_last_heard(session: Session, room: Room) -> datetime | None:
    """The first instant after every message that the bot has heard itself."""
    heard = select(messages.c.time).where(messages.c.room == room.key, messages.c.live)
    time: datetime | None = await session.value(heard.order_by(messages.c.time.desc()).limit(1))
    return time and time + TICK


async def lose_track(session: Session, room: Room) -> None:
    """Someone may have joined unseen since the last message that the bot heard."""
    if time := await after_last_heard(session, room):
        await _track_from(session, room, time)


async def track_after_import(session: Session, room: Room, newest: datetime) -> datetime:
    """The bot saw no join in imported history, up to the first message that it heard itself.

    Returns the time from which joins are known.
    """
    known = room.tracked_since or EPOCH
    heard = select(messages.c.time).where(
        messages.c.room == room.key, messages.c.live, messages.c.time.between(known, newest)
    )
    first: datetime | None = await session.value(heard.order_by(messages.c.time).limit(1))
    time = max(known, first or newest + TICK)
    await _track_from(session, room, time)
    return time


async def _track_from(session: Session, room: Room, time: datetime) -> None:
    earlier = rooms.c.tracked_since.is_(None) | (rooms.c.tracked_since < time)
    await session.run(
        update(rooms).where(rooms.c.key == room.key, earlier).values(tracked_since=time)
    )
