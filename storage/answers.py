"""What members marked as solved or unhelpful, and the queries that find a question's replies."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import delete, exists, select

from storage.messages import Stored, kept_in, load
from storage.rooms import Room
from storage.schema import messages, solutions, unhelpful
from storage.session import Session


async def solve(session: Session, room: Room, question: int, answer: int | None) -> None:
    """Without an answer, the question is only closed."""
    await reopen(session, room, question)
    row = {"room": room.key, "number": question, "answer": answer}
    await session.run(session.upsert(solutions).values(row))


async def reopen(session: Session, room: Room, question: int) -> None:
    await session.run(delete(solutions).filter_by(room=room.key, number=question))


async def solved(session: Session, room: Room, numbers: Collection[int]) -> dict[int, int | None]:
    """Each solved question's answer, which may since have been erased."""
    query = select(solutions.c.number, solutions.c.answer).filter_by(room=room.key)
    return dict(map(tuple, await session.rows(query.where(solutions.c.number.in_(numbers)))))


async def mark_unhelpful(session: Session, room: Room, answer: int) -> None:
    row = {"room": room.key, "number": answer}
    await session.run(session.upsert(unhelpful).values(row).on_conflict_do_nothing())


async def are_unhelpful(session: Session, room: Room, numbers: Collection[int]) -> set[int]:
    query = select(unhelpful.c.number).filter_by(room=room.key)
    return set(await session.column(query.where(unhelpful.c.number.in_(numbers))))


async def replied_to(
    session: Session, room: Room, numbers: Collection[int], since: datetime, before: int
) -> dict[int, int]:
    """The thread of each of these messages that is solved, or has a reply that joins its thread."""
    reply = messages.alias()
    has_reply = exists().where(
        reply.c.room == room.key,
        reply.c.thread == messages.c.thread,
        reply.c.number > messages.c.number,
        reply.c.number < before,
        reply.c.parent == messages.c.number,
    )
    is_solved = exists().where(
        solutions.c.room == room.key, solutions.c.number == messages.c.number
    )
    query = select(messages.c.number, messages.c.thread, messages.c.time).where(
        messages.c.room == room.key, messages.c.number.in_(numbers), has_reply | is_solved
    )
    return {number: thread for number, thread, time in await session.rows(query) if time >= since}


async def sequels(
    session: Session, room: Room, threads: dict[int, int], before: int, count: int
) -> dict[int, list[Stored]]:
    """Each message, by its number and thread, and what follows it there: `count` in all."""
    found = {}
    for number, thread in threads.items():
        query = kept_in(room).where(
            messages.c.thread == thread, messages.c.number.between(number, before - 1)
        )
        found[number] = await load(session, room, query.order_by(messages.c.number).limit(count))
    return found


async def stretch(session: Session, room: Room, after: int, through: int) -> list[Stored]:
    query = kept_in(room).where(messages.c.number.between(after + 1, through))
    return await load(session, room, query.order_by(messages.c.number))


async def spoke_before(session: Session, room: Room, stored: Stored) -> bool:
    """Whether a message's author has an earlier message in its thread."""
    earlier = exists().where(
        messages.c.room == room.key,
        messages.c.thread == stored.thread,
        messages.c.number < stored.number,
        messages.c.author == session.cipher.digest(stored.message.author),
    )
    return bool(await session.value(select(earlier)))
