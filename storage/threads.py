"""Keeps each message's thread, and the table of threads, true to the links.

A thread has the number of its first message, and any message's number leads to the thread that
holds it now. So no merge, split or erasure can leave a number pointing nowhere.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import (
    BigInteger,
    Executable,
    Integer,
    bindparam,
    case,
    delete,
    func,
    insert,
    select,
    update,
)

from engine.messages import Kind, Link, Source
from storage.columns import Id
from storage.messages import KEPT, STEP, Arrival, kept_in, load, place_of, relink
from storage.rooms import Room
from storage.schema import messages, rooms, threads
from storage.session import Session, Upsert, in_lists

_ROOM, _NUMBERS = bindparam("in_room", type_=Integer), bindparam("numbers", type_=BigInteger)
_STALE = delete(threads).where(threads.c.room == _ROOM, threads.c.number.in_(_NUMBERS))
_TOTALS = (
    select(
        messages.c.room,
        messages.c.thread,
        func.min(messages.c.lane),
        func.count().filter(messages.c.kind != Kind.SYSTEM.value),
        func.max(messages.c.number),
        func.max(messages.c.time),
    )
    .where(messages.c.room == _ROOM, messages.c.thread.in_(_NUMBERS), KEPT)
    .group_by(messages.c.room, messages.c.thread)
)
_RECOUNT = insert(threads).from_select(list(threads.c), _TOTALS)
_parents = messages.alias()
_IS_PARENT = (_parents.c.room == messages.c.room) & (_parents.c.number == messages.c.parent)
# `Link.at`, for stored links.
_HOLDS = messages.c.parent.is_not(None) & (
    (messages.c.source != Source.INFERRED.value) | (messages.c.confidence >= bindparam("threshold"))
)
_LINKS = (
    select(messages.c.number, messages.c.thread, _HOLDS, messages.c.parent, _parents.c.thread)
    .outerjoin_from(messages, _parents, _IS_PARENT)
    .where(messages.c.room == _ROOM)
)
_its_lane = func.coalesce(messages.c.lane, "")  # or SQLite would pick that column's index
_STRETCH = _LINKS.where(
    messages.c.number.between(bindparam("first"), bindparam("last")),
    bindparam("lane", type_=Id) == _its_lane,
)
_MOVE = update(messages).where(messages.c.room == _ROOM, messages.c.number == bindparam("n"))


async def grow(session: Session, arrivals: Sequence[Arrival]) -> None:
    rows = [
        {
            "room": arrival.room.key,
            "number": arrival.place.thread,
            "lane": arrival.place.lane,
            "size": int(arrival.message.kind is not Kind.SYSTEM),
            "last_number": arrival.place.number,
            "last_time": arrival.message.time,
        }
        for arrival in arrivals
        if arrival.kept
    ]
    await session.run_many(_growth(session.upsert), rows)


@cache
def _growth(upsert: Upsert) -> Executable:
    addition = upsert(threads)
    old, new = threads.c, addition.excluded
    changes: dict[str, Any] = {
        "size": old.size + new.size,
        "last_number": new.last_number,
        "last_time": case((new.last_time > old.last_time, new.last_time), else_=old.last_time),
    }
    return addition.on_conflict_do_update(index_elements=["room", "number"], set_=changes)


async def is_opened(session: Session, room: Room, lane: str, until: datetime | None) -> bool:
    """Whether a member has spoken in the lane, by that time if one is given. Gaps count."""
    query = select(messages.c.number).filter_by(room=room.key, lane=lane, kind=Kind.MESSAGE.value)
    if until is not None:
        # The bare column would have SQLite walk the whole room by time.
        query = query.where(func.coalesce(messages.c.time, messages.c.time) <= until)
    return await session.value(query.limit(1)) is not None


async def recount(session: Session, room: Room, numbers: Collection[int]) -> None:
    for part in in_lists(numbers):
        for statement in (_STALE, _RECOUNT):
            await session.run(statement, in_room=room.key, numbers=part)


async def start_regrouping(session: Session, room: Room) -> None:
    await session.run(update(rooms).filter_by(key=room.key).values(regrouped=0))


async def rooms_being_regrouped(session: Session) -> list[str]:
    return await session.column(select(rooms.c.id).where(rooms.c.regrouped.is_not(None)))


async def regroup_further(session: Session, room: Room, threshold: float) -> bool:
    """Take the next step from the oldest message to the newest. False when none is left."""
    done = await session.value(select(rooms.c.regrouped).filter_by(key=room.key))
    if done is None:
        return False
    links = _LINKS.where(messages.c.number.between(done + 1, done + STEP))
    await _regroup(session, room, links, threshold)
    reached = done + STEP if done + STEP < room.last_number else None
    await session.run(update(rooms).filter_by(key=room.key).values(regrouped=reached))
    return reached is not None


async def regroup(session: Session, room: Room, thread: int, threshold: float) -> None:
    """Work out anew where the messages of this thread belong."""
    await _regroup(session, room, _LINKS.where(messages.c.thread == thread), threshold)


async def regroup_lane(
    session: Session, room: Room, lane: str, numbers: range, threshold: float
) -> None:
    """After a review has revised the links of these messages."""
    stretch = {"lane": lane, "first": numbers.start, "last": numbers.stop - 1}
    left = await _regroup(session, room, _STRETCH, threshold, **stretch)
    for part in in_lists(left):  # the lanes that were started on these messages follow their roots
        links = _LINKS.where(messages.c.thread.in_(part), _its_lane != lane)
        await _move(session, room, links, threshold)


async def join_lane(session: Session, room: Room, lane: str, root: str, threshold: float) -> None:
    """Hang what was said in a lane below its root, where the bot learnt of the lane only later."""
    place = await place_of(session, room, root)
    starts = (messages.c.lane == lane) & (messages.c.thread == messages.c.number)
    for stored in await load(session, room, kept_in(room).where(starts)) if place else ():
        link = Link.given(stored.message.id, root, Source.CORRECTED)
        await relink(session, room, stored.number, link, place and place.number)
        await regroup(session, room, stored.number, threshold)


async def _regroup(
    session: Session, room: Room, links: Executable, threshold: float, **parameters: Any
) -> set[int]:
    left = await _move(session, room, links, threshold, **parameters)
    # A parent has the lower number, except where `/link` names an imported one. Such an answer
    # may lie outside `links`, and must follow its parent all the same.
    for part in in_lists(left):
        inverted = (messages.c.room == room.key) & (messages.c.parent > messages.c.number)
        strays = select(messages.c.thread).where(inverted, messages.c.thread.in_(part)).distinct()
        if found := await session.column(strays):
            await _move(session, room, _LINKS.where(messages.c.thread.in_(found)), threshold)
    return left


async def _move(
    session: Session, room: Room, links: Executable, threshold: float, **parameters: Any
) -> set[int]:
    """Put the messages of `links` in their parents' threads, and return those that they left."""
    rows = await session.rows(links, in_room=room.key, threshold=threshold, **parameters)
    old = {row[0]: row[1] for row in rows}
    above = {number: parent for number, _, holds, parent, _ in rows if holds and parent in old}
    new = {
        number: (parents_thread or thread) if holds else number
        for number, thread, holds, _, parents_thread in rows
        if number not in above
    }
    for number in sorted(above):
        path = {number}
        while number not in new and above[number] not in path:  # a cycle ends where it closes
            path.add(number := above[number])
        new.update(dict.fromkeys(path, new.get(number, number)))
    moved = {number: thread for number, thread in new.items() if thread != old[number]}
    moves = [{"in_room": room.key, "n": n, "thread": thread} for n, thread in moved.items()]
    await session.run_many(_MOVE, moves)
    left = {old[number] for number in moved}
    await recount(session, room, left | set(moved.values()))
    return left
