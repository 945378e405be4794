"""The outbox: an entry for each of the bot's posts, with the action that is still to be done.

An entry outlives the sending, so that its post can be paged, redacted and withdrawn.
`storage/delivery.py` has the order in which entries are sent, and what an attempt changes.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple

from pydantic import ConfigDict, TypeAdapter
from sqlalchemy import (
    Executable,
    Select,
    Update,
    bindparam,
    case,
    delete,
    exists,
    insert,
    literal,
    select,
    update,
)

from engine.redaction import Provenance, Quote, Traced
from engine.views import Post, View
from storage.columns import EPOCH, Time
from storage.schema import post_parts, posts, quotes
from storage.session import Session, Upsert, insert_if_new

NOTHING = View(())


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


_CONTENT = TypeAdapter(
    tuple[Content], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
)
_PLACE = "post"
PENDING = posts.c.action.in_([literal(action.value) for action in Action])
SENDING = posts.c.action == Action.SEND.value
HAS_PARTS = exists().where(post_parts.c.post == posts.c.serial)
# Members wait for answers and pages, which have no due time.
AWAITED = PENDING & posts.c.due.is_(None) & posts.c.feed.is_(None)
# Redactions and withdrawals, of which one erasure can cause hundreds, come after them, and retries
# come last.
ORDER = (posts.c.due.is_not(None), posts.c.attempts, posts.c.serial)
_WITH_KEY = select(posts).where(posts.c.key == bindparam("key"))
_ITS_PARTS = post_parts.c.post == bindparam("entry")
_PARTS = select(post_parts.c.id).where(_ITS_PARTS).order_by(post_parts.c.position)
_PARTS_REMOVAL, _PARTS_ADDITION = delete(post_parts).where(_ITS_PARTS), insert(post_parts)
_RESTATEMENT = (
    update(posts)
    .where(posts.c.serial == bindparam("entry"))
    .values(content=bindparam("sealed"), revision=posts.c.revision + 1)
)


def seal(session: Session, content: Content) -> bytes:
    return session.cipher.seal(_CONTENT.dump_json((content,)).decode(), _PLACE)


def _open(session: Session, sealed: bytes) -> Content:
    [content] = _CONTENT.validate_json(session.cipher.open(sealed, _PLACE))
    return content


def envelope_of(session: Session, content: Content, parts: Sequence[str] = ()) -> bytes:
    post = replace(content.post, view=NOTHING)
    bare = Content(post, owner=content.owner, queued=content.queued)
    return seal(session, replace(bare, private_parts=tuple(parts) if post.private_to else ()))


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
    serial = await session.value(
        _addition(session.upsert),
        key=content.post.key,
        room_id=content.post.room,
        revision=0,
        action=Action.SEND.value,
        expires=expires,
        envelope=envelope_of(session, content),
        content=seal(session, content),
        feed=feed,
        **(echo._asdict() if echo else {}),
    )
    if serial is not None:
        await note_quotes(session, serial, quoted)


@cache
def _addition(upsert: Upsert) -> Executable:
    return insert_if_new(upsert, posts).returning(posts.c.serial)


@cache
def _revision(redacted: bool) -> Update:
    standing = SENDING | (HAS_PARTS & posts.c.action.is_distinct_from(Action.WITHDRAW.value))
    return _RESTATEMENT.where(standing).values(
        action=case((SENDING, Action.SEND.value), else_=Action.UPDATE.value),
        attempts=0,
        due=case((SENDING, None), else_=literal(EPOCH, Time)) if redacted else None,
        feed=posts.c.feed if redacted else None,  # a member waits for a page
    )


def _sealed(session: Session, contents: Mapping[int, Content]) -> list[dict[str, Any]]:
    return [{"entry": serial, "sealed": seal(session, each)} for serial, each in contents.items()]


async def revise(
    session: Session, serial: int, content: Content, quoted: Collection[Quote] = ()
) -> None:
    """Queue new content for a post, unless it is withdrawn. Its earlier quotes stay on record."""
    [row] = _sealed(session, {serial: content})
    if await session.run(_revision(content.post.redacted), **row):
        await note_quotes(session, serial, quoted)


async def redact(session: Session, contents: Mapping[int, Content]) -> None:
    """`revise` for the redacted contents of many posts, by serial."""
    await session.run_many(_revision(redacted=True), _sealed(session, contents))


async def restate(session: Session, contents: Mapping[int, Content]) -> None:
    """Store contents that look the same on the platform, and so need no action."""
    await session.run_many(_RESTATEMENT, _sealed(session, contents))


async def note_quotes(session: Session, serial: int, quoted: Collection[Quote]) -> None:
    rows = [{"room": room, "number": number, "post": serial} for room, number in quoted]
    await session.run_many(insert_if_new(session.upsert, quotes), rows)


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
    await withdraw(session, select(posts.c.serial).where(SENDING, posts.c.room_id.in_(room_ids)))


async def withdraw_unsent_to(session: Session, room_id: str, member: str, feed: str | None) -> None:
    """Drop what still waits for a subscriber, of one subscription or of both."""
    own = select(posts.c.serial).filter_by(room_id=room_id, caller=member).where(SENDING)
    await withdraw(session, own.where(posts.c.feed == feed if feed else posts.c.feed.is_not(None)))


async def withdraw_unsent_quotes(session: Session, room_id: str) -> bool:
    """Withdraw the waiting posts that would quote to the whole room. False if there are none."""
    quoting = exists().where(quotes.c.post == posts.c.serial)
    waiting = ((AWAITED | SENDING) & posts.c.feed.is_(None), posts.c.room_id == room_id, quoting)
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


async def holding(session: Session, room_id: str, part: str) -> Entry | None:
    """The post of which this platform message is a part."""
    forms = (part, session.cipher.hash(part))
    serials = select(post_parts.c.post).where(post_parts.c.id.in_(forms))
    query = select(posts).where(posts.c.serial.in_(serials), posts.c.room_id == room_id)
    return await first(session, query.order_by(*ORDER).limit(1))


async def with_key(session: Session, key: str) -> Entry | None:
    return await first(session, _WITH_KEY, key=key)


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


async def first(session: Session, query: Executable, **parameters: Any) -> Entry | None:
    rows = await session.rows(query, **parameters)
    return await _entry(session, rows[0]) if rows else None


async def _entry(session: Session, row: Any) -> Entry:
    envelope = _open(session, row.envelope)
    content = _open(session, row.content) if row.content else envelope
    parts = list(envelope.private_parts)
    # An unsent post has none. A subscriber's is private, so the envelope has them all.
    if not parts and not row.feed and row.action != Action.SEND:
        parts = await session.column(_PARTS, entry=row.serial)
    action = Action(row.action) if row.action else None
    return Entry(
        row.serial, row.revision, action, row.expires, content, parts,
        row.attempts, row.unconfirmed, row.feed,
    )  # fmt: skip


async def set_parts(session: Session, serial: int, parts: Sequence[str]) -> None:
    await session.run(_PARTS_REMOVAL, entry=serial)
    rows = [{"post": serial, "position": i, "id": part} for i, part in enumerate(parts)]
    await session.run_many(_PARTS_ADDITION, rows)
