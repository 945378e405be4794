"""Where each room's digests go and how far they have come, and the queries behind one."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select, update

from engine.messages import Kind
from storage.messages import KEPT, Stored, kept_in, load
from storage.rooms import Room
from storage.schema import digests, messages
from storage.session import Session, in_lists


class Progress(NamedTuple):
    lane: str | None = None  # None until someone asks for digests here
    plan: str | None = None  # the settings under which `settled` was reached
    settled: datetime | None = None  # nothing that was due up to this is still to be posted
    posted: datetime | None = None  # the end of the last period that had a digest


async def progress(session: Session) -> dict[int, Progress]:
    rows = await session.rows(select(digests.c.room, *digests.c[Progress._fields]))
    return {key: Progress(*fields) for key, *fields in rows}


async def progress_of(session: Session, room: Room) -> Progress:
    rows = await session.rows(select(*digests.c[Progress._fields]).filter_by(room=room.key))
    return Progress(*rows[0]) if rows else Progress()


async def send_to(session: Session, room: Room, lane: str) -> None:
    row = session.upsert(digests).values(room=room.key, lane=lane)
    await session.run(row.on_conflict_do_update(index_elements=["room"], set_={"lane": lane}))


async def start_plans(session: Session, plans: dict[int, str], now: datetime) -> None:
    row = session.upsert(digests)
    change = {"plan": row.excluded.plan, "settled": row.excluded.settled}
    rows = [{"room": key, "plan": plan, "settled": now} for key, plan in plans.items()]
    await session.run_many(row.on_conflict_do_update(index_elements=["room"], set_=change), rows)


async def rewind(session: Session, now: datetime) -> None:
    """Undo progress that a clock far ahead has made, which would hold back every digest."""
    future = now + timedelta(days=1)
    await session.run(update(digests).where(digests.c.settled > future).values(settled=now))
    await session.run(update(digests).where(digests.c.posted > future).values(posted=None))


async def claim(session: Session, room_key: int, plan: str, due: datetime, posted: bool) -> bool:
    """Mark the period as done. True at most once, and only if the room's plan is unchanged."""
    open_period = (digests.c.room == room_key, digests.c.plan == plan, digests.c.settled < due)
    fields = {"settled": due, "posted": due} if posted else {"settled": due}
    return bool(await session.run(update(digests).where(*open_period).values(fields)))


def _between(room: Room, start: datetime, end: datetime) -> ColumnElement[bool]:
    during = (messages.c.time >= start) & (messages.c.time < end)
    return (messages.c.room == room.key) & during & KEPT


async def count_spoken(session: Session, room: Room, start: datetime, end: datetime) -> int:
    spoken = messages.c.kind == Kind.MESSAGE.value
    return int(await session.value(select(func.count()).where(_between(room, start, end), spoken)))


async def count_speakers(session: Session, room: Room, start: datetime, end: datetime) -> int:
    speakers = select(func.count(messages.c.author.distinct())).filter_by(kind=Kind.MESSAGE.value)
    return int(await session.value(speakers.where(_between(room, start, end))))


async def any_before(session: Session, room: Room, time: datetime) -> bool:
    older = select(messages.c.number).where(messages.c.room == room.key, messages.c.time < time)
    return await session.value(older.limit(1)) is not None


async def holds_beginning(session: Session, room: Room, cutoff: datetime) -> bool:
    """Whether the first message that the bot stored is still within retention."""
    first = select(messages.c.number).filter_by(room=room.key, number=1)
    return await session.value(first.where(messages.c.time >= cutoff)) is not None


async def latest_between(
    session: Session, room: Room, start: datetime, end: datetime, limit: int
) -> list[Stored]:
    """Oldest first. They are unsealed a few at a time, so that other work goes on in between."""
    newest = select(messages.c.number).where(_between(room, start, end))
    numbers = await session.column(
        newest.order_by(messages.c.time.desc(), messages.c.number.desc()).limit(limit)
    )
    found = []
    for part in in_lists(sorted(numbers), 500):
        query = kept_in(room).where(messages.c.number.in_(part)).order_by(messages.c.number)
        found += await load(session, room, query)
    return found


async def first_posts(session: Session, room: Room, start: datetime, end: datetime) -> list[int]:
    """The first message of each member who has none stored from before `start`."""
    earlier = messages.alias()
    # Listed once: asked for each member in turn, SQLite scans the whole room for every newcomer.
    known = select(earlier.c.author).where(
        earlier.c.room == room.key, earlier.c.time < start, earlier.c.author.is_not(None)
    )
    firsts = select(func.min(messages.c.number)).where(
        _between(room, start, end), messages.c.author.not_in(known.distinct())
    )
    return await session.column(firsts.group_by(messages.c.author))
