"""Removes messages and everything derived from them. Every kind of erasure ends in `_wipe`."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import ColumnElement, delete, exists, func, select, update

from storage import barriers, members, outbox, rooms, threads
from storage.ledger import Erasure
from storage.members import Consent
from storage.messages import KEPT, address
from storage.rooms import Room
from storage.schema import (
    messages,
    quotes,
    reactions,
    solutions,
    suggestions,
    topic_labels,
    unhelpful,
    vectors,
    votes,
)
from storage.schema import rooms as room_table
from storage.schema import threads as thread_table
from storage.session import Session, in_lists

# Tables with `room` and `number` columns whose rows die with that message.
DERIVED = (reactions, quotes, vectors, solutions, unhelpful, votes, topic_labels)


async def apply(session: Session, erasure: Erasure) -> Mapping[int, int]:
    """Return how many messages went, by room key. Applying an erasure twice does no harm."""
    await barriers.raise_for(session, erasure)
    if erasure.opted_out and erasure.member:
        refusal = Consent(agreed=False, time=erasure.opted_out)
        await members.set_consent(session, erasure.scope, erasure.member, refusal)
    affected = await rooms.named(session, erasure.rooms)
    counts = {room.key: await _erase_in(session, room, erasure) for room in affected}
    if erasure.removed:
        await rooms.remove(session, affected, erasure.scope)
        await outbox.abandon(session, erasure.rooms)
    return counts


async def _erase_in(session: Session, room: Room, erasure: Erasure) -> int:
    if erasure.ids:
        count = 0
        for ids in in_lists(erasure.ids):
            await session.run(
                delete(reactions).filter_by(room=room.key).where(reactions.c.id.in_(ids))
            )
            addresses = [address(room, each) for each in ids]
            count += await _wipe(session, room, messages.c.address.in_(addresses))
        return count
    chosen = messages.c.room == room.key
    if erasure.member is not None:
        chosen &= messages.c.author == erasure.member
        for table in (reactions, votes, topic_labels):
            await session.run(delete(table).filter_by(room=room.key, member=erasure.member))
    if erasure.lane is not None:
        chosen &= messages.c.lane == erasure.lane
    if erasure.through is not None:
        chosen &= messages.c.time <= erasure.through
    return await _wipe(session, room, chosen)


async def oldest_times(session: Session) -> dict[int, datetime]:
    """The time of each room's oldest message or gap, by room key."""
    oldest = select(func.min(messages.c.time)).where(messages.c.room == room_table.c.key)
    rows = await session.rows(select(room_table.c.key, oldest.scalar_subquery()))
    return {key: time for key, time in rows if time is not None}


async def expire(session: Session, room: Room, cutoff: datetime) -> int:
    """Erase what is older than `cutoff`, and drop the old gaps that hold nothing together."""
    old = (messages.c.room == room.key) & (messages.c.time < cutoff)
    count = await _wipe(session, room, old)
    alive = exists().where(
        thread_table.c.room == room.key, thread_table.c.number == messages.c.thread
    )
    await session.run(delete(messages).where(old, ~alive))
    await session.run(
        delete(suggestions).where(suggestions.c.room == room.key, suggestions.c.time < cutoff)
    )
    return count


async def _wipe(session: Session, room: Room, chosen: ColumnElement[bool]) -> int:
    chosen &= KEPT
    touched = set(await session.column(select(messages.c.thread).where(chosen)))
    if not touched:
        return 0
    numbers = select(messages.c.number).where(chosen)
    quoting = select(quotes.c.post).where(quotes.c.room == room.key, quotes.c.number.in_(numbers))
    await outbox.withdraw(session, quoting)
    for table in DERIVED:
        await session.run(
            delete(table).where(table.c.room == room.key, table.c.number.in_(numbers))
        )
    gap = dict.fromkeys(("author", "body", "link", "model", "edited"))
    count = await session.run(update(messages).where(chosen).values(gap))
    await threads.recount(session, room, touched)
    return count
