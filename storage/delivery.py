"""The outbox as a queue: which entry is next, and what becomes of it after an attempt."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, delete, exists, func, select, update

from storage import outbox
from storage.outbox import AWAITED, HAS_PARTS, ORDER, PENDING, SENDING, Action, Content, Entry
from storage.schema import post_parts, posts, quotes, rooms
from storage.session import Session

LONGEST_BACKOFF = timedelta(hours=1)
FAILURES_KEPT = timedelta(days=14)  # longer than from one weekly digest to the next
_GIVE_UP_AFTER = timedelta(days=30)  # how long withdrawals are retried in a room that the bot left

# No subscriber waits for a post, so among theirs an erasure comes first.
_SUBSCRIBERS_ORDER = (posts.c.attempts, posts.c.due.is_(None), posts.c.serial)
_IN_ROOM = posts.c.room_id == bindparam("room")
_LEFT = select(func.min(posts.c.due), func.count(posts.c.feed)).where(PENDING, _IN_ROOM)
_CHANGE = update(posts).where(posts.c.serial == bindparam("entry"))
_CHANGE_UNLESS_REVISED = _CHANGE.where(posts.c.revision == bindparam("known_revision"))


class Queue(NamedTuple):
    """Each room has two, so that no answer waits behind the posts to its subscribers."""

    room_id: str
    to_subscribers: bool = False


class Failure(NamedTuple):
    time: datetime
    reason: str


async def rooms_with_work(session: Session) -> list[str]:
    return await session.column(select(posts.c.room_id).where(PENDING).distinct())


async def is_sending(session: Session, room_id: str) -> bool:
    """Whether a post or a page is on its way to the room."""
    wanted = (AWAITED, posts.c.room_id == room_id)
    return bool(await session.value(select(exists().where(*wanted))))


async def count_changes(session: Session, room_ids: Collection[str]) -> tuple[int, int]:
    """The posts still to be redacted or withdrawn: those at a known place, and the lost ones."""
    wanted = (PENDING, ~SENDING, posts.c.room_id.in_(room_ids), posts.c.due.is_not(None))
    counts = (
        func.count().filter(HAS_PARTS),
        func.count().filter(~HAS_PARTS, posts.c.unconfirmed),
    )
    [(known, lost)] = await session.rows(select(*counts).select_from(posts).where(*wanted))
    return known, lost


def _waiting_in(to_subscribers: bool) -> ColumnElement[bool]:
    own = posts.c.feed.is_not(None) if to_subscribers else posts.c.feed.is_(None)
    return PENDING & _IN_ROOM & own


@cache
def _head(to_subscribers: bool) -> Select[Any]:
    """The serial whose turn it is. It is found in an index, without reading the other rows."""
    due = posts.c.due
    reached = due.is_(None) | (due <= bindparam("now")) | (due > bindparam("horizon"))
    order = _SUBSCRIBERS_ORDER if to_subscribers else ORDER
    query = select(posts.c.serial).where(_waiting_in(to_subscribers), reached)
    return query.order_by(*order).limit(1)


@cache
def _head_entry(to_subscribers: bool) -> Select[Any]:
    return select(posts).where(posts.c.serial == _head(to_subscribers).scalar_subquery())


def _at(queue: Queue, now: datetime) -> dict[str, Any]:
    """The parameters of `_head`. A time beyond the horizon was set by a clock that ran ahead."""
    return {"room": queue.room_id, "now": now, "horizon": now + LONGEST_BACKOFF}


async def has_work(session: Session, queue: Queue, now: datetime) -> bool:
    return await session.value(_head(queue.to_subscribers), **_at(queue, now)) is not None


async def next_for(session: Session, queue: Queue, now: datetime) -> Entry | None:
    return await outbox.first(session, _head_entry(queue.to_subscribers), **_at(queue, now))


async def left_in(session: Session, room_id: str) -> tuple[datetime | None, int]:
    """When the room's next retry is due, and how many posts wait for its subscribers."""
    [(due, to_subscribers)] = await session.rows(_LEFT, room=room_id)
    return due, to_subscribers


async def lease_next(
    session: Session, queue: Queue, sender: str, now: datetime, until: datetime
) -> Entry | None:
    """Like `next_for`, but None as long as another sender has a lease on that entry."""
    free = posts.c.sender.is_(None) | (posts.c.sender == sender) | (posts.c.sending_until < now)
    head = _head(queue.to_subscribers).scalar_subquery()
    taking = update(posts).where(posts.c.serial == head, PENDING, free)
    # The previous holder of the lease may have sent the post, and stopped before recording that.
    inherited = posts.c.sender.is_not(None) & (posts.c.sender != sender) & ~HAS_PARTS
    lease = taking.values(
        sender=sender, sending_until=until, unconfirmed=posts.c.unconfirmed | inherited
    )
    serial = await session.value(lease.returning(posts.c.serial), **_at(queue, now))
    return None if serial is None else await outbox.lock(session, serial)


async def mark_unsent_unconfirmed(session: Session) -> None:
    """Call at start-up: the last run may have sent a post, and stopped before recording that."""
    await session.run(update(posts).where(PENDING, ~HAS_PARTS).values(unconfirmed=True))


async def finish(session: Session, entry: Entry, parts: Sequence[str], lost: bool = False) -> None:
    """Record where the post now stands. If it was changed meanwhile, that work remains due.

    A `lost` post may show somewhere unknown, so it is looked for when it has to go.
    """
    # First, since it locks the entry against another process that withdraws or revises it.
    envelope = outbox.envelope_of(session, entry.content, parts)
    await session.run(_CHANGE, entry=entry.serial, envelope=envelope, unconfirmed=lost, sender=None)
    await outbox.set_parts(
        session, entry.serial, outbox.stored_parts(session, entry.content.post, parts)
    )
    # Only a post that quotes can need redacting, and only that needs its text.
    content = replace(entry.content, hint=None, shorter=None)
    quoting = parts and content.provenance and content.provenance.sources
    kept = outbox.seal(session, content) if quoting else None
    if await _change_unless_revised(session, entry, action=None, due=None, content=kept):
        if not parts and not lost:
            await session.run(delete(quotes).filter_by(post=entry.serial))
            await session.run(_CHANGE, entry=entry.serial, caller=None, command=None)
    elif parts:
        await session.run(_CHANGE.where(SENDING), entry=entry.serial, action=Action.UPDATE.value)
    else:
        await outbox.withdraw(session, [entry.serial])


async def _change_unless_revised(session: Session, entry: Entry, **columns: Any) -> bool:
    known = {"entry": entry.serial, "known_revision": entry.revision}
    return bool(await session.run(_CHANGE_UNLESS_REVISED, **known, **columns))


async def mark_unconfirmed(session: Session, entry: Entry) -> None:
    """Note that an attempt got no clear answer, so the post may be out."""
    await session.run(_CHANGE, entry=entry.serial, unconfirmed=True)


async def move_back(session: Session, entry: Entry) -> None:
    """Count a failed attempt, which puts the entry behind those that have failed less often."""
    await _change_unless_revised(session, entry, attempts=entry.attempts + 1)


async def postpone(
    session: Session, entry: Entry, now: datetime, until: datetime, whole_room: bool
) -> None:
    """Retry later. The room's entries that have failed as often wait too, or else all of them.

    So a room that refuses a thousand withdrawals is not asked a thousand times in each round.
    """
    first = {} if entry.attempts else {"expires": now + _GIVE_UP_AFTER}
    await _change_unless_revised(session, entry, attempts=entry.attempts + 1, due=until, **first)
    least = 0 if whole_room else max(1, entry.attempts)
    others = (_waiting_in(bool(entry.feed)), posts.c.due < until, posts.c.attempts >= least)
    await session.run(update(posts).where(*others), room=entry.content.post.room, due=until)


async def defer(session: Session, entry: Entry, until: datetime) -> None:
    """Let the room's other posts go ahead of this one."""
    await _change_unless_revised(session, entry, due=until)


async def give_hint(session: Session, entry: Entry) -> None:
    """Put the hint in the place of a private post, unless that was withdrawn meanwhile.

    Where only the direct chat has failed, the hint may yet reach the member alone in the room.
    """
    current = await outbox.lock(session, entry.serial)
    if current and (content := current.content).hint:
        view, provenance = content.shorter or (content.hint, None)
        post = replace(content.post, view=view, redacted=False, direct=False)
        if not content.post.direct:
            post = replace(post, private_to=None)
        hint = content.hint if post.private_to else None
        await outbox.revise(
            session, entry.serial, Content(post, hint, None, content.queued, provenance)
        )
        if provenance is None:
            await session.run(delete(quotes).filter_by(post=entry.serial))


async def leave_lane(session: Session, entry: Entry) -> None:
    """Address a waiting post to its room's main flow, unless it was withdrawn meanwhile."""
    if current := await outbox.lock(session, entry.serial):
        post = replace(current.content.post, lane="")
        await outbox.revise(session, entry.serial, replace(current.content, post=post))


async def mark_failed(session: Session, entry: Entry, failure: Failure) -> None:
    await session.run(_CHANGE, entry=entry.serial, failed=failure.time, failure=failure.reason)


async def failures(session: Session, room_id: str, now: datetime) -> list[Failure]:
    """The room's posts that were given up within `FAILURES_KEPT`, oldest first."""
    query = select(posts.c.failed, posts.c.failure).order_by(posts.c.failed, posts.c.serial)
    recent = query.where(posts.c.room_id == room_id, posts.c.failed >= now - FAILURES_KEPT)
    return [Failure(*row) for row in await session.rows(recent)]


async def prune(session: Session, before: datetime) -> None:
    """Forget old posts that hold nobody's words. The others are needed until those expire."""
    quoting = exists().where(quotes.c.post == posts.c.serial) | posts.c.caller.is_not(None)
    in_room = exists().where(rooms.c.id == posts.c.room_id, ~rooms.c.moved)
    hopeless = (posts.c.action == Action.WITHDRAW.value) & (posts.c.attempts > 0) & ~in_room
    done = (posts.c.action.is_(None) & ~quoting) | hopeless
    reported = posts.c.failed.is_not(None) & (posts.c.failed >= before - FAILURES_KEPT) & in_room
    old = select(posts.c.serial).where(done, posts.c.expires < before, ~reported)
    for table in (post_parts, quotes):
        await session.run(delete(table).where(table.c.post.in_(old)))
    await session.run(delete(posts).where(posts.c.serial.in_(old)))
