"""Removes messages and everything derived from them. Every kind of erasure ends in `_wipe`."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import ColumnElement, delete, exists, func, select, update

from storage import (
    faq,
    members,
    outbox,
    promotions,
    redacting,
    rooms,
    segments,
    subscriptions,
    threads,
    titles,
    tombstones,
)
from storage.erasure_log import Erasure
from storage.erasure_scope import in_scope
from storage.members import Consent
from storage.messages import KEPT, STEP, address
from storage.rooms import Room
from storage.schema import (
    alerts,
    messages,
    posts,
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
from storage.schema import titles as title_table
from storage.session import Session, in_lists

# Tables with `room` and `number` columns whose rows die with that message.
DERIVED = (reactions, quotes, vectors, solutions, unhelpful, votes, alerts, topic_labels)


async def apply(session: Session, erasure: Erasure) -> Mapping[int, int]:
    """Return how many messages were erased, by room key. It is idempotent."""
    await session.claim([erasure.scope, *erasure.rooms])
    await tombstones.add_for(session, erasure)
    if erasure.opted_out and erasure.member:
        refusal = Consent(agreed=False, time=erasure.opted_out)
        await members.set_consent(session, erasure.scope, erasure.member, refusal)
    affected = await rooms.named(session, erasure.rooms)
    counts = {room.key: await _erase_in(session, room, erasure) for room in affected}
    if erasure.removed:
        for room in affected:
            await faq.remove(session, await faq.ids(session, room))
        await rooms.remove(session, affected, erasure.scope)
        await outbox.abandon(session, erasure.rooms)
    return counts


async def _erase_in(session: Session, room: Room, erasure: Erasure) -> int:
    await titles.erase(session, room, erasure)
    if erasure.lane is not None:
        await promotions.remove_lane(session, room, erasure.lane)
    if erasure.ids:
        count = 0
        for ids in in_lists(erasure.ids):
            await session.run(
                delete(reactions).filter_by(room=room.key).where(reactions.c.id.in_(ids))
            )
            await redacting.withdraw_echoes(session, room.id, commands=ids)
            addresses = [address(room, each) for each in ids]
            count += await _wipe(
                session, room, messages.c.address.in_(addresses), whole_posts=False
            )
        return count
    if erasure.member is not None:
        await subscriptions.end(session, room.id, erasure.member)
        for table in (reactions, votes, topic_labels):
            await session.run(delete(table).filter_by(room=room.key, member=erasure.member))
    if erasure.lane is None:
        # An erasure up to some time that bars nothing is an expiry, which spares newer answers.
        before = None if erasure.bar_before else erasure.through
        await redacting.withdraw_echoes(session, room.id, caller=erasure.member, before=before)
    return await _wipe(
        session, room, in_scope(messages, room, erasure), _takes_whole_posts(erasure)
    )


def _takes_whole_posts(erasure: Erasure) -> bool:
    """Once a room's messages are all gone, no part of a post about them is worth keeping."""
    return erasure.member is None and erasure.lane is None


async def is_large(session: Session, erasure: Erasure) -> bool:
    """Whether it erases more messages than one transaction may change, which is `STEP`."""
    affected = [] if erasure.ids else await rooms.named(session, erasure.rooms)
    left = STEP
    if sum(room.last_number for room in affected) <= left:
        return False
    for room in affected:
        rows = select(messages.c.number).where(in_scope(messages, room, erasure))
        rows = rows if erasure.removed else rows.where(KEPT)
        left -= await session.value(
            select(func.count()).select_from(rows.limit(left + 1).subquery())
        )
        if left < 0:
            return True
    return False


async def steps(session: Session, erasure: Erasure) -> list[tuple[Room, range]]:
    """Ranges of message numbers that cover the erasure, each of at most `STEP` numbers."""
    found = []
    for room in await rooms.named(session, erasure.rooms):
        stretch = (messages.c.number // STEP).label("stretch")
        query = (
            select(stretch).where(in_scope(messages, room, erasure)).distinct().order_by(stretch)
        )
        found += [(room, range(n * STEP, (n + 1) * STEP)) for n in await session.column(query)]
    return found


async def apply_to(
    session: Session, erasure: Erasure, room: Room, numbers: range, spared: int
) -> int:
    """Erase one of the `steps`. The whole erasure must still be applied afterwards."""
    among = messages.c.number.between(numbers.start, numbers.stop - 1)
    chosen = in_scope(messages, room, erasure) & among & (messages.c.number != spared)
    count = await _wipe(session, room, chosen, _takes_whole_posts(erasure))
    if erasure.removed:
        await session.run(delete(messages).where(messages.c.room == room.key, among))
    return count


async def oldest_times(session: Session) -> dict[int, datetime]:
    """The time of each room's oldest message, gap, title or post that echoes a caller, by key."""
    oldest = select(func.min(messages.c.time)).where(messages.c.room == room_table.c.key)
    echoing = (posts.c.room_id == room_table.c.id, posts.c.caller.is_not(None))
    echo = select(func.min(posts.c.expires)).where(*echoing)
    title = select(func.min(title_table.c.time)).where(title_table.c.room == room_table.c.key)
    query = select(room_table.c.key, *(each.scalar_subquery() for each in (oldest, echo, title)))
    return {
        key: min(filter(None, times)) for key, *times in await session.rows(query) if any(times)
    }


async def expire(session: Session, room: Room, cutoff: datetime) -> int:
    """Erase what is older than `cutoff`, and drop the old gaps that hold nothing together."""
    old = (messages.c.room == room.key) & (messages.c.time < cutoff)
    # A post would otherwise be changed again and again, as its messages expire one by one.
    count = await _wipe(session, room, old, whole_posts=True)
    await redacting.withdraw_echoes(session, room.id, before=cutoff)
    alive = exists().where(
        thread_table.c.room == room.key, thread_table.c.number == messages.c.thread
    )
    await session.run(delete(messages).where(old, ~alive))
    await titles.expire(session, room, cutoff)
    await promotions.prune(session, room)
    await session.run(
        delete(suggestions).where(suggestions.c.room == room.key, suggestions.c.time < cutoff)
    )
    return count


async def _wipe(
    session: Session, room: Room, chosen: ColumnElement[bool], whole_posts: bool
) -> int:
    chosen &= KEPT
    touched = set(await session.column(select(messages.c.thread).where(chosen)))
    if not touched:
        return 0
    numbers = select(messages.c.number).where(chosen)
    await redacting.erased(session, room.key, numbers, whole_posts)
    await segments.remove(session, room, numbers)
    for table in DERIVED:
        await session.run(
            delete(table).where(table.c.room == room.key, table.c.number.in_(numbers))
        )
    gap = dict.fromkeys(("author", "body", "link", "first_link", "model", "edited"))
    count = await session.run(update(messages).where(chosen).values(gap))
    await threads.recount(session, room, touched)
    return count
