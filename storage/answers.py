"""What members marked as solved or unhelpful, and the queries that find a question's replies."""

from collections.abc import Collection

from sqlalchemy import (
    ColumnElement,
    FromClause,
    and_,
    bindparam,
    delete,
    exists,
    func,
    select,
)

from storage.messages import Stored, kept, load, numbered
from storage.rooms import Room
from storage.schema import messages, solutions, unhelpful
from storage.session import Session, in_lists

SEQUEL = 40  # messages of a thread, from a question on, in which its answer is sought
_first, _later, _counted = messages.alias(), messages.alias(), messages.alias()


def _follows_first(alias: FromClause) -> ColumnElement[bool]:
    same_thread = (alias.c.room == _first.c.room) & (alias.c.thread == _first.c.thread)
    return same_thread & (alias.c.number >= _first.c.number)


# These are built once, since building one takes longer than running it. Asking for the body
# leaves out gaps, and keeps SQLite from walking the whole room in a covering index.
_CHOSEN = and_(
    _first.c.room == bindparam("room"),
    _first.c.number.in_(bindparam("numbers")),
    _first.c.body.is_not(None),
)
_COUNTED = select(_counted.c.number).where(_follows_first(_counted)).order_by(_counted.c.number)
_END = _COUNTED.where(_counted.c.number < bindparam("before")).offset(SEQUEL).limit(1)
_IN_SEQUEL = _follows_first(_later) & (
    _later.c.number < func.coalesce(_END.correlate(_first).scalar_subquery(), bindparam("before"))
)
_SEQUELS = select(_later.c.number).where(_CHOSEN, _IN_SEQUEL)
_REPLIED = select(_first.c.number).where(
    _CHOSEN,
    exists().where(_IN_SEQUEL, _later.c.parent == _first.c.number)
    | exists().where(solutions.c.room == _first.c.room, solutions.c.number == _first.c.number),
)
_STRETCH = (
    kept()
    .where(messages.c.room == bindparam("room"))
    .where(messages.c.number.between(bindparam("first"), bindparam("last")))
    .order_by(messages.c.number)
)
_SOLVED = select(solutions.c.number, solutions.c.answer).where(
    solutions.c.room == bindparam("room"), solutions.c.number.in_(bindparam("numbers"))
)


async def solve(session: Session, room: Room, question: int, answer: int | None) -> None:
    """Without an answer, the question is only closed."""
    await reopen(session, room, question)
    row = {"room": room.key, "number": question, "answer": answer}
    await session.run(session.upsert(solutions).values(row))


async def reopen(session: Session, room: Room, question: int) -> None:
    await session.run(delete(solutions).filter_by(room=room.key, number=question))


async def solved(session: Session, room: Room, numbers: Collection[int]) -> dict[int, int | None]:
    """Each solved question's answer, which may since have been erased."""
    return dict(map(tuple, await session.rows(_SOLVED, room=room.key, numbers=list(numbers))))


async def mark_unhelpful(session: Session, room: Room, answer: int) -> None:
    row = {"room": room.key, "number": answer}
    await session.run(session.upsert(unhelpful).values(row).on_conflict_do_nothing())


async def are_unhelpful(session: Session, room: Room, numbers: Collection[int]) -> set[int]:
    query = select(unhelpful.c.number).filter_by(room=room.key)
    return set(await session.column(query.where(unhelpful.c.number.in_(numbers))))


async def replied_to(
    session: Session, room: Room, numbers: Collection[int], before: int
) -> set[int]:
    """Those of these messages that are solved, or have a reply in their thread."""
    parameters = {"room": room.key, "numbers": list(numbers), "before": before}
    return set(await session.column(_REPLIED, **parameters))


async def surroundings(
    session: Session, room: Room, numbers: Collection[int], earlier: int, later: int, before: int
) -> list[Stored]:
    """These messages, their neighbours, and what follows each in its thread, up to a number."""
    parameters = {"room": room.key, "numbers": list(numbers), "before": before}
    wanted = {*await session.column(_SEQUELS, **parameters)}
    wanted |= {near for n in numbers for near in range(max(1, n - earlier), n + later + 1)}
    parts = in_lists(sorted(number for number in wanted if number < before))
    return [stored for part in parts for stored in await numbered(session, room, part)]


async def stretch(session: Session, room: Room, after: int, through: int) -> list[Stored]:
    return await load(session, room, _STRETCH, room=room.key, first=after + 1, last=through)


async def spoke_before(session: Session, room: Room, stored: Stored) -> bool:
    """Whether a message's author has an earlier message in its thread."""
    earlier = exists().where(
        messages.c.room == room.key,
        messages.c.thread == stored.thread,
        messages.c.number < stored.number,
        messages.c.author == session.cipher.hash(stored.message.author),
    )
    return bool(await session.value(select(earlier)))
