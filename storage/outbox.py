"""The outbox: an entry for each of the bot's posts, with the action that is still to be done.

An entry outlives the sending, so that its post can be paged, redacted and withdrawn.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple

from pydantic import ConfigDict, TypeAdapter
from sqlalchemy import (
    ColumnElement,
    Select,
    Update,
    bindparam,
    case,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
    update,
)

from engine.redaction import Provenance, Quote, Traced
from engine.views import Post, View
from storage.columns import EPOCH, Time
from storage.schema import post_parts, posts, quotes, rooms
from storage.session import Session

NOTHING = View(())
LONGEST_BACKOFF = timedelta(hours=1)
FAILURES_KEPT = timedelta(days=14)  # longer than from one weekly digest to the next
_GIVE_UP_AFTER = timedelta(days=30)  # how long withdrawals are retried in a room that the bot left


class Action(StrEnum):
    SEND = "send"
    UPDATE = "update"
    WITHDRAW = "withdraw"


@dataclass(frozen=True, slots=True)
class Content:
    """The encrypted part of an entry. Its fields' names are part of the stored format."""

    post: Post
    hint: View | None = None  # the line for the room, if a private post cannot be delivered
    owner: str | None = None  # the only member who may press its buttons
    queued: datetime | None = None
    # Without this, a change to a message that it quotes withdraws the whole post.
    provenance: Provenance | None = None
    # In the envelope alone. These ids can name the reader, so `post_parts` has only their hashes.
    private_parts: tuple[str, ...] = ()
    # Posted in place of the hint: the answer for the whole room. An erasure, edit or join drops it.
    shorter: Traced | None = None
    points_to: str | None = None  # the key of an earlier post, without which this one is not sent


class Echo(NamedTuple):
    """Marks a post that repeats its caller's words, or is about them."""

    caller: str  # a keyed hash
    command: str | None  # the id of the message with those words


@dataclass(frozen=True, slots=True)
class Entry:
    serial: int
    revision: int
    action: Action | None  # None when nothing is left to do
    expires: datetime  # a post that is not sent by then is dropped
    content: Content
    parts: Sequence[str]  # the platform's ids of the messages that show it
    attempts: int  # failed attempts at the action
    unconfirmed: bool  # it may also show in messages whose ids never came back
    feed: str | None  # the subscription that it is sent for


class Queue(NamedTuple):
    """Each room has two, so that no answer waits behind the posts to its subscribers."""

    room_id: str
    to_subscribers: bool = False


class Failure(NamedTuple):
    time: datetime
    reason: str


_CONTENT = TypeAdapter(
    tuple[Content], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
)
_PLACE = "post"
_PENDING = posts.c.action.in_([action.value for action in Action])
_SENDING = posts.c.action == Action.SEND.value
_HAS_PARTS = exists().where(post_parts.c.post == posts.c.serial)
# Members wait for answers and pages, which have no due time. Redactions and withdrawals, of which
# one erasure can cause hundreds, come after them, and retries come last.
_AWAITED = _PENDING & posts.c.due.is_(None) & posts.c.feed.is_(None)
_ORDER = (posts.c.due.is_not(None), posts.c.attempts, posts.c.serial)
# No subscriber waits for a post, so among theirs an erasure comes first.
_SUBSCRIBERS_ORDER = (posts.c.attempts, posts.c.due.is_(None), posts.c.serial)
_RESTATEMENT = (
    update(posts)
    .where(posts.c.serial == bindparam("entry"))
    .values(content=bindparam("sealed"), revision=posts.c.revision + 1)
)


def _seal(session: Session, content: Content) -> bytes:
    return session.cipher.seal(_CONTENT.dump_json((content,)).decode(), _PLACE)


def _open(session: Session, sealed: bytes) -> Content:
    [content] = _CONTENT.validate_json(session.cipher.open(sealed, _PLACE))
    return content


def _envelope(session: Session, content: Content, parts: Sequence[str] = ()) -> bytes:
    post = replace(content.post, view=NOTHING)
    bare = Content(post, owner=content.owner, queued=content.queued)
    return _seal(session, replace(bare, private_parts=tuple(parts) if post.private_to else ()))


def stored_parts(session: Session, post: Post, parts: Sequence[str]) -> list[str]:
    return [session.cipher.hash(part) if post.private_to else part for part in parts]


async def add(
    session: Session,
    content: Content,
    expires: datetime,
    quoted: Collection[Quote] = (),
    echo: Echo | None = None,
    feed: str | None = None,
) -> None:
    """Queue a post, unless one with its key is known."""
    addition = session.upsert(posts).values(
        key=content.post.key,
        room_id=content.post.room,
        revision=0,
        action=Action.SEND.value,
        expires=expires,
        envelope=_envelope(session, content),
        content=_seal(session, content),
        feed=feed,
        **(echo._asdict() if echo else {}),
    )
    serial = await session.value(addition.on_conflict_do_nothing().returning(posts.c.serial))
    if serial is not None:
        await note_quotes(session, serial, quoted)


def _revision(redacted: bool) -> Update:
    standing = _SENDING | (_HAS_PARTS & posts.c.action.is_distinct_from(Action.WITHDRAW.value))
    return _RESTATEMENT.where(standing).values(
        action=case((_SENDING, Action.SEND.value), else_=Action.UPDATE.value),
        attempts=0,
        due=case((_SENDING, None), else_=literal(EPOCH, Time)) if redacted else None,
        feed=posts.c.feed if redacted else None,  # a member waits for a page
    )


def _sealed(session: Session, contents: Mapping[int, Content]) -> list[dict[str, Any]]:
    return [{"entry": serial, "sealed": _seal(session, each)} for serial, each in contents.items()]


async def revise(
    session: Session, serial: int, content: Content, quoted: Collection[Quote] = ()
) -> None:
    """Queue new content for a post, unless it is withdrawn. Its earlier quotes stay on record."""
    [row] = _sealed(session, {serial: content})
    if (await session.connection.execute(_revision(content.post.redacted), row)).rowcount:
        await note_quotes(session, serial, quoted)


async def redact(session: Session, contents: Mapping[int, Content]) -> None:
    """`revise` for the redacted contents of many posts, by serial."""
    await session.run_many(_revision(redacted=True), _sealed(session, contents))


async def restate(session: Session, contents: Mapping[int, Content]) -> None:
    """Store contents that look the same on the platform, and so need no action."""
    await session.run_many(_RESTATEMENT, _sealed(session, contents))


async def note_quotes(session: Session, serial: int, quoted: Collection[Quote]) -> None:
    rows = [{"room": room, "number": number, "post": serial} for room, number in quoted]
    await session.run_many(session.upsert(quotes).on_conflict_do_nothing(), rows)


async def withdraw(session: Session, serials: Select[Any] | Collection[int]) -> int:
    change = update(posts).where(posts.c.serial.in_(serials))
    return await session.run(
        change.values(
            action=Action.WITHDRAW.value,
            content=None,
            caller=None,
            command=None,
            revision=posts.c.revision + 1,
            attempts=0,
            due=EPOCH,
        )
    )


async def abandon(session: Session, room_ids: Collection[str]) -> None:
    """Drop what still waits for rooms that the bot has left."""
    await withdraw(session, select(posts.c.serial).where(_SENDING, posts.c.room_id.in_(room_ids)))


async def withdraw_unsent_to(session: Session, room_id: str, member: str, feed: str | None) -> None:
    """Drop what still waits for a subscriber, of one subscription or of both."""
    own = select(posts.c.serial).filter_by(room_id=room_id, caller=member).where(_SENDING)
    await withdraw(session, own.where(posts.c.feed == feed if feed else posts.c.feed.is_not(None)))


async def withdraw_unsent_quotes(session: Session, room_id: str) -> bool:
    """Withdraw the waiting posts that would quote to the whole room. False if there are none."""
    quoting = exists().where(quotes.c.post == posts.c.serial)
    waiting = ((_AWAITED | _SENDING) & posts.c.feed.is_(None), posts.c.room_id == room_id, quoting)
    serials = []
    for serial in await session.column(select(posts.c.serial).where(*waiting)):
        if entry := await lock(session, serial):
            post = entry.content.post
            if post.private_to is None and post.view.references():
                serials.append(serial)
            elif entry.content.shorter:
                await restate(session, {serial: replace(entry.content, shorter=None)})
    if serials:
        await withdraw(session, serials)
    return bool(serials)


async def rooms_with_work(session: Session) -> list[str]:
    return await session.column(select(posts.c.room_id).where(_PENDING).distinct())


async def is_sending(session: Session, room_id: str) -> bool:
    """Whether a post or a page is on its way to the room."""
    wanted = (_AWAITED, posts.c.room_id == room_id)
    return bool(await session.value(select(exists().where(*wanted))))


async def count_changes(session: Session, room_ids: Collection[str]) -> tuple[int, int]:
    """The posts still to be redacted or withdrawn: those at a known place, and the lost ones."""
    wanted = (_PENDING, ~_SENDING, posts.c.room_id.in_(room_ids), posts.c.due.is_not(None))
    counts = (
        func.count().filter(_HAS_PARTS),
        func.count().filter(~_HAS_PARTS, posts.c.unconfirmed),
    )
    [(known, lost)] = await session.rows(select(*counts).select_from(posts).where(*wanted))
    return known, lost


def _waiting_in(queue: Queue) -> ColumnElement[bool]:
    own = posts.c.feed.is_not(None) if queue.to_subscribers else posts.c.feed.is_(None)
    return _PENDING & (posts.c.room_id == queue.room_id) & own


def _head_of(queue: Queue, now: datetime) -> ColumnElement[bool]:
    """The entry whose turn it is. It is found in an index, without reading the other rows."""
    # A time beyond the longest backoff was set by a clock that ran ahead.
    reached = posts.c.due.is_(None) | (posts.c.due <= now) | (posts.c.due > now + LONGEST_BACKOFF)
    order = _SUBSCRIBERS_ORDER if queue.to_subscribers else _ORDER
    first = select(posts.c.serial).where(_waiting_in(queue), reached).order_by(*order).limit(1)
    return posts.c.serial == first.scalar_subquery()


async def has_work(session: Session, queue: Queue, now: datetime) -> bool:
    return await session.value(select(posts.c.serial).where(_head_of(queue, now))) is not None


async def next_for(session: Session, queue: Queue, now: datetime) -> Entry | None:
    return await _first(session, _head_of(queue, now))


async def next_retry(session: Session, room_id: str) -> datetime | None:
    earliest = select(func.min(posts.c.due)).where(_PENDING, posts.c.room_id == room_id)
    time: datetime | None = await session.value(earliest)
    return time


async def lease_next(
    session: Session, queue: Queue, sender: str, now: datetime, until: datetime
) -> Entry | None:
    """Like `next_for`, but None as long as another sender has a lease on that entry."""
    free = posts.c.sender.is_(None) | (posts.c.sender == sender) | (posts.c.sending_until < now)
    taking = update(posts).where(_head_of(queue, now), _PENDING, free)
    # The previous holder of the lease may have sent the post, and stopped before recording that.
    inherited = posts.c.sender.is_not(None) & (posts.c.sender != sender) & ~_HAS_PARTS
    lease = taking.values(
        sender=sender, sending_until=until, unconfirmed=posts.c.unconfirmed | inherited
    )
    serial = await session.value(lease.returning(posts.c.serial))
    return None if serial is None else await _first(session, posts.c.serial == serial)


async def mark_unsent_unconfirmed(session: Session) -> None:
    """Call at start-up: the last run may have sent a post, and stopped before recording that."""
    await session.run(update(posts).where(_PENDING, ~_HAS_PARTS).values(unconfirmed=True))


async def holding(session: Session, room_id: str, part: str) -> Entry | None:
    """The post of which this platform message is a part."""
    forms = (part, session.cipher.hash(part))
    serials = select(post_parts.c.post).where(post_parts.c.id.in_(forms))
    return await _first(session, posts.c.serial.in_(serials) & (posts.c.room_id == room_id))


async def with_key(session: Session, key: str) -> Entry | None:
    return await _first(session, posts.c.key == key)


async def unknown_among(session: Session, parts: Sequence[str]) -> list[str]:
    forms = {form: part for part in parts for form in (part, session.cipher.hash(part))}
    found = await session.column(select(post_parts.c.id).where(post_parts.c.id.in_(forms)))
    known = {forms[form] for form in found}
    return [part for part in parts if part not in known]


async def lock(session: Session, serial: int) -> Entry | None:
    return next(iter(await lock_all(session, [serial])), None)


async def lock_all(session: Session, serials: Collection[int]) -> list[Entry]:
    """The entries, which no other process changes until this transaction ends."""
    query = select(posts).where(posts.c.serial.in_(serials)).order_by(posts.c.serial)
    return [await _entry(session, row) for row in await session.rows(query.with_for_update())]


async def _first(session: Session, condition: ColumnElement[bool]) -> Entry | None:
    rows = await session.rows(select(posts).where(condition).order_by(*_ORDER).limit(1))
    return await _entry(session, rows[0]) if rows else None


async def _entry(session: Session, row: Any) -> Entry:
    envelope = _open(session, row.envelope)
    content = _open(session, row.content) if row.content else envelope
    parts = list(envelope.private_parts)
    if not parts and not row.feed:  # a subscriber's post is private, so the envelope has them all
        ids = select(post_parts.c.id).filter_by(post=row.serial).order_by(post_parts.c.position)
        parts = await session.column(ids)
    action = Action(row.action) if row.action else None
    return Entry(
        row.serial, row.revision, action, row.expires, content, parts,
        row.attempts, row.unconfirmed, row.feed,
    )  # fmt: skip


async def finish(session: Session, entry: Entry, parts: Sequence[str], lost: bool = False) -> None:
    """Record where the post now stands. If it was changed meanwhile, that work remains due.

    A `lost` post may show somewhere unknown, so it is looked for when it has to go.
    """
    # First, since it locks the entry against another process that withdraws or revises it.
    change = update(posts).filter_by(serial=entry.serial)
    envelope = _envelope(session, entry.content, parts)
    await session.run(change.values(envelope=envelope, unconfirmed=lost, sender=None))
    await set_parts(session, entry.serial, stored_parts(session, entry.content.post, parts))
    # Only a post that quotes can need redacting, and only that needs its text.
    content = replace(entry.content, hint=None, shorter=None)
    quoting = parts and content.provenance and content.provenance.sources
    done = {"action": None, "due": None, "content": _seal(session, content) if quoting else None}
    if await session.run(change.filter_by(revision=entry.revision).values(done)):
        if not parts and not lost:
            await session.run(delete(quotes).filter_by(post=entry.serial))
            await session.run(change.values(caller=None, command=None))
    elif parts:
        await session.run(change.where(_SENDING).values(action=Action.UPDATE.value))
    else:
        await withdraw(session, [entry.serial])


async def set_parts(session: Session, serial: int, parts: Sequence[str]) -> None:
    await session.run(delete(post_parts).filter_by(post=serial))
    rows = [{"post": serial, "position": i, "id": part} for i, part in enumerate(parts)]
    await session.run_many(insert(post_parts), rows)


async def mark_unconfirmed(session: Session, entry: Entry) -> None:
    """Note that an attempt got no clear answer, so the post may be out."""
    await session.run(update(posts).filter_by(serial=entry.serial).values(unconfirmed=True))


async def move_back(session: Session, entry: Entry) -> None:
    """Count a failed attempt, which puts the entry behind those that have failed less often."""
    own = update(posts).filter_by(serial=entry.serial, revision=entry.revision)
    await session.run(own.values(attempts=entry.attempts + 1))


async def postpone(
    session: Session, entry: Entry, now: datetime, until: datetime, whole_room: bool
) -> None:
    """Retry later. The room's entries that have failed as often wait too, or else all of them.

    So a room that refuses a thousand withdrawals is not asked a thousand times in each round.
    """
    own = update(posts).filter_by(serial=entry.serial, revision=entry.revision)
    first = {} if entry.attempts else {"expires": now + _GIVE_UP_AFTER}
    await session.run(own.values(attempts=entry.attempts + 1, due=until, **first))
    others = (_waiting_in(Queue(entry.content.post.room, bool(entry.feed))), posts.c.due < until)
    least = 0 if whole_room else max(1, entry.attempts)
    await session.run(update(posts).where(*others, posts.c.attempts >= least).values(due=until))


async def defer(session: Session, entry: Entry, until: datetime) -> None:
    """Let the room's other posts go ahead of this one."""
    await session.run(
        update(posts).filter_by(serial=entry.serial, revision=entry.revision).values(due=until)
    )


async def give_hint(session: Session, entry: Entry) -> None:
    """Put the hint in the place of a private post, unless that was withdrawn meanwhile.

    Where only the direct chat has failed, the hint may yet reach the member alone in the room.
    """
    current = await lock(session, entry.serial)
    if current and (content := current.content).hint:
        view, provenance = content.shorter or (content.hint, None)
        post = replace(content.post, view=view, redacted=False, direct=False)
        if not content.post.direct:
            post = replace(post, private_to=None)
        hint = content.hint if post.private_to else None
        await revise(session, entry.serial, Content(post, hint, None, content.queued, provenance))
        if provenance is None:
            await session.run(delete(quotes).filter_by(post=entry.serial))


async def leave_lane(session: Session, entry: Entry) -> None:
    """Address a waiting post to its room's main flow, unless it was withdrawn meanwhile."""
    if current := await lock(session, entry.serial):
        post = replace(current.content.post, lane="")
        await revise(session, entry.serial, replace(current.content, post=post))


async def mark_failed(session: Session, entry: Entry, failure: Failure) -> None:
    change = update(posts).filter_by(serial=entry.serial)
    await session.run(change.values(failed=failure.time, failure=failure.reason))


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
