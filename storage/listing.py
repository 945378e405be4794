"""The queries behind the views of threads. None of them looks at messages from before `since`."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Integer, and_, bindparam, func, select

from storage import promotions
from storage.messages import KEPT, NEWEST_FIRST, Stored, address, kept, load
from storage.rooms import Room
from storage.schema import messages, threads
from storage.session import Session

_OLDEST_FIRST = (messages.c.live, messages.c.number)  # imported history has the higher numbers
_IN_THREADS = and_(
    messages.c.room == bindparam("room"),
    messages.c.thread.in_(bindparam("threads")),
    KEPT,
    # The bare column would have SQLite walk the whole room by time, instead of the thread.
    func.coalesce(messages.c.time, messages.c.time) >= bindparam("since"),
)
_IN_ORDER = select(messages.c.number).where(_IN_THREADS).order_by(*_OLDEST_FIRST)
_PAGE = (
    kept()
    .where(_IN_THREADS)
    .order_by(*_OLDEST_FIRST)
    .offset(bindparam("start", type_=Integer))
    .limit(bindparam("count", type_=Integer))
)
_VOICES = (
    select(messages.c.thread, func.count(), func.min(messages.c.number))
    .where(_IN_THREADS)
    # As in `_IN_THREADS`: by the bare column, SQLite would walk the room in the authors' order.
    .group_by(messages.c.thread, func.coalesce(messages.c.author, ""))
    .order_by(func.min(messages.c.number))
)
_SIZES = (
    select(messages.c.thread, func.count().filter(messages.c.number > bindparam("after")))
    .where(_IN_THREADS)
    .group_by(messages.c.thread)
)


class Thread(NamedTuple):
    number: int
    size: int
    last_number: int
    last_time: datetime


class Voice(NamedTuple):
    """One member's part in a thread."""

    thread: int
    messages: int
    first: int  # the number of their first message there


class Totals(NamedTuple):
    messages: int
    threads: int
    oldest: datetime | None


async def active(
    session: Session, room: Room, since: datetime, limit: int, lane: str | None = None
) -> list[Thread]:
    """The most recently active first. A lane's threads include that of its root."""
    query = (
        select(threads.c.number, threads.c.size, threads.c.last_number, threads.c.last_time)
        .where(threads.c.room == room.key, threads.c.last_time >= since, threads.c.size > 0)
        .order_by(threads.c.last_time.desc(), threads.c.last_number.desc())
        .limit(limit)
    )
    if lane is not None:
        of_root = select(messages.c.thread).where(messages.c.address == address(room, lane))
        continued = threads.c.number.in_(promotions.threads_in(room, lane))
        query = query.where((threads.c.lane == lane) | threads.c.number.in_(of_root) | continued)
    return [Thread(*row) for row in await session.rows(query)]


def _of(room: Room, numbers: Collection[int], since: datetime) -> dict[str, Any]:
    """The parameters of `_IN_THREADS`."""
    return {"room": room.key, "threads": list(numbers), "since": since}


async def page(
    session: Session, room: Room, thread: int, since: datetime, start: int, count: int
) -> list[Stored]:
    return await load(session, room, _PAGE, start=start, count=count, **_of(room, [thread], since))


async def numbers_in(session: Session, room: Room, thread: int, since: datetime) -> list[int]:
    """A thread's messages, in the order of its pages."""
    return await session.column(_IN_ORDER, **_of(room, [thread], since))


async def voices(
    session: Session, room: Room, numbers: Collection[int], since: datetime
) -> list[Voice]:
    """In the order in which they first spoke."""
    return [Voice(*row) for row in await session.rows(_VOICES, **_of(room, numbers, since))]


async def openings(
    session: Session, room: Room, numbers: Collection[int], since: datetime, count: int
) -> list[int]:
    """The numbers of each thread's first `count` messages."""
    rank = func.row_number().over(partition_by=messages.c.thread, order_by=messages.c.number)
    ranked = select(messages.c.number, rank.label("rank")).where(_IN_THREADS).subquery()
    query = select(ranked.c.number).where(ranked.c.rank <= count)
    return await session.column(query, **_of(room, numbers, since))


async def spoken_in(session: Session, room: Room, author: str, latest: int) -> set[int]:
    """The threads of the author's latest messages."""
    query = select(messages.c.thread).order_by(*NEWEST_FIRST).limit(latest)
    own = messages.c.author == session.cipher.hash(author)
    return set(await session.column(query.where(messages.c.room == room.key, own)))


async def totals(session: Session, room: Room) -> Totals:
    sizes = select(func.coalesce(func.sum(threads.c.size), 0), func.count())
    [row] = await session.rows(sizes.where(threads.c.room == room.key, threads.c.size > 0))
    oldest = select(messages.c.time).where(messages.c.room == room.key, KEPT)
    return Totals(row[0], row[1], await session.value(oldest.order_by(messages.c.time).limit(1)))


async def sizes(
    session: Session, room: Room, numbers: Collection[int], since: datetime, after: int
) -> dict[int, int]:
    """How many messages each thread has past the number `after`."""
    return dict(await session.rows(_SIZES, after=after, **_of(room, numbers, since)))
