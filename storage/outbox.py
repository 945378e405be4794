"""The bot's posts: those that wait to be sent, and where the sent ones stand and what they quote.

A sent post keeps no text. It is remembered so that it can be paged, and withdrawn on an erasure.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic import ConfigDict, TypeAdapter
from sqlalchemy import ColumnElement, Select, delete, exists, insert, select, update

from engine.views import Post, View
from storage.schema import post_parts, posts, quotes
from storage.session import Session

Quote = tuple[int, int]  # a room's key and a message's number
NOTHING = View(())


class State(StrEnum):
    WAITING = "waiting"  # to be sent or, if it has parts, edited
    SETTLED = "settled"
    WITHDRAWN = "withdrawn"  # to be removed from the platform
    GONE = "gone"


@dataclass(frozen=True, slots=True)
class Letter:
    post: Post
    fallback: View | None = None  # posted openly if a private post cannot be delivered
    owner: str | None = None  # the only member who may press its buttons


@dataclass(frozen=True, slots=True)
class Entry:
    serial: int
    revision: int
    state: State
    expires: datetime
    letter: Letter
    parts: Sequence[str]


_LETTER = TypeAdapter(
    tuple[Letter], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
)
_PLACE = "post"
_DUE = posts.c.state.in_([State.WAITING.value, State.WITHDRAWN.value])
# Answers come before withdrawals, of which one erasure can cause hundreds.
_ORDER = (posts.c.state != State.WAITING.value, posts.c.serial)


def _seal(session: Session, letter: Letter) -> bytes:
    return session.cipher.seal(_LETTER.dump_json((letter,)).decode(), _PLACE)


def _envelope(session: Session, letter: Letter) -> bytes:
    return _seal(session, Letter(replace(letter.post, view=NOTHING), owner=letter.owner))


def _waiting(session: Session, letter: Letter, expires: datetime) -> dict[str, Any]:
    return {"state": State.WAITING.value, "expires": expires, "content": _seal(session, letter)}


async def add(
    session: Session, letter: Letter, expires: datetime, quoted: Collection[Quote] = ()
) -> None:
    """Queue a post, unless one with its key is known."""
    post = letter.post
    row = {
        "key": post.key,
        "room_id": post.room,
        "revision": 0,
        **_waiting(session, letter, expires),
    }
    addition = session.upsert(posts).values(envelope=_envelope(session, letter), **row)
    serial = await session.value(addition.on_conflict_do_nothing().returning(posts.c.serial))
    if serial is not None:
        await _note_quotes(session, serial, quoted)


async def revise(
    session: Session, serial: int, letter: Letter, expires: datetime, quoted: Collection[Quote]
) -> None:
    """Queue new content for a sent post. Its earlier quotes stay, as old versions can be seen."""
    standing = posts.c.state.in_([State.WAITING.value, State.SETTLED.value])
    change = update(posts).where(posts.c.serial == serial, standing)
    fields = _waiting(session, letter, expires)
    if await session.run(change.values(revision=posts.c.revision + 1, **fields)):
        await _note_quotes(session, serial, quoted)


async def _note_quotes(session: Session, serial: int, quoted: Collection[Quote]) -> None:
    rows = [{"room": room, "number": number, "post": serial} for room, number in quoted]
    await session.run_many(session.upsert(quotes).on_conflict_do_nothing(), rows)


async def withdraw(session: Session, serials: Select[Any]) -> None:
    change = update(posts).where(posts.c.serial.in_(serials))
    await session.run(
        change.values(state=State.WITHDRAWN.value, content=None, revision=posts.c.revision + 1)
    )


async def abandon(session: Session, room_ids: Collection[str]) -> None:
    """Drop what still waits for rooms that the bot has left."""
    waiting = (posts.c.state == State.WAITING.value, posts.c.room_id.in_(room_ids))
    await withdraw(session, select(posts.c.serial).where(*waiting))


async def withdraw_unsent_quotes(session: Session, room_id: str) -> bool:
    """Withdraw the waiting posts that would quote to the whole room. False if there are none."""
    quoting = exists().where(quotes.c.post == posts.c.serial)
    waiting = (posts.c.state == State.WAITING.value, posts.c.room_id == room_id, quoting)
    serials = []
    for serial in await session.column(select(posts.c.serial).where(*waiting)):
        if entry := await _first(session, posts.c.serial == serial):
            post = entry.letter.post
            public = entry.letter.fallback if post.private_to else post.view
            if public and public.references():
                serials.append(serial)
    if serials:
        await withdraw(session, select(posts.c.serial).where(posts.c.serial.in_(serials)))
    return bool(serials)


async def rooms_with_work(session: Session) -> list[str]:
    return await session.column(select(posts.c.room_id).where(_DUE).distinct())


async def next_for(session: Session, room_id: str) -> Entry | None:
    return await _first(session, _DUE & (posts.c.room_id == room_id))


async def take_next(
    session: Session, room_id: str, sender: str, now: datetime, until: datetime
) -> Entry | None:
    """Like `next_for`, but None as long as another sender has taken that post on."""
    due = select(posts.c.serial).where(_DUE, posts.c.room_id == room_id)
    first = due.order_by(*_ORDER).limit(1).scalar_subquery()
    free = posts.c.sender.is_(None) | (posts.c.sender == sender) | (posts.c.sending_until < now)
    taking = update(posts).where(posts.c.serial == first, _DUE, free).returning(posts.c.serial)
    serial = await session.value(taking.values(sender=sender, sending_until=until))
    return None if serial is None else await _first(session, posts.c.serial == serial)


async def holding(session: Session, room_id: str, part: str) -> Entry | None:
    """The post of which this platform message is a part."""
    serials = select(post_parts.c.post).where(post_parts.c.id == part)
    return await _first(session, posts.c.serial.in_(serials) & (posts.c.room_id == room_id))


async def _first(session: Session, condition: ColumnElement[bool]) -> Entry | None:
    for row in await session.rows(select(posts).where(condition).order_by(*_ORDER).limit(1)):
        [letter] = _LETTER.validate_json(session.cipher.open(row.content or row.envelope, _PLACE))
        ids = select(post_parts.c.id).filter_by(post=row.serial).order_by(post_parts.c.position)
        parts = await session.column(ids)
        return Entry(row.serial, row.revision, State(row.state), row.expires, letter, parts)
    return None


async def finish(session: Session, entry: Entry, parts: Sequence[str]) -> None:
    """Record where the post now stands. If it was changed meanwhile, that work remains due."""
    # First, since it locks the post against another process that withdraws or revises it.
    change = update(posts).filter_by(serial=entry.serial)
    await session.run(change.values(envelope=_envelope(session, entry.letter)))
    await session.run(delete(post_parts).filter_by(post=entry.serial))
    rows = [{"post": entry.serial, "position": i, "id": part} for i, part in enumerate(parts)]
    await session.run_many(insert(post_parts), rows)
    if not parts:
        await session.run(delete(quotes).filter_by(post=entry.serial))
    state = State.SETTLED if parts else State.GONE
    await session.run(
        change.filter_by(revision=entry.revision).values(state=state.value, content=None)
    )


async def make_public(session: Session, entry: Entry) -> None:
    """Put the fallback in the place of a private post, unless that was withdrawn meanwhile."""
    letter = entry.letter
    post = replace(letter.post, view=letter.fallback or NOTHING, private_to=None)
    await revise(session, entry.serial, Letter(post, owner=letter.owner), entry.expires, ())


async def prune(session: Session, before: datetime) -> None:
    """Forget old posts that quote nothing. The others are needed until their sources expire."""
    quoting = exists().where(quotes.c.post == posts.c.serial)
    old = select(posts.c.serial).where(~_DUE, posts.c.expires < before, ~quoting)
    await session.run(delete(post_parts).where(post_parts.c.post.in_(old)))
    await session.run(delete(posts).where(posts.c.serial.in_(old)))
