"""A room's messages by their time, which for imported ones is not their order of arrival."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, select

from storage.messages import KEPT, Stored, kept_in, load
from storage.rooms import Room
from storage.schema import messages, post_parts, posts
from storage.session import Session

_NEWEST_FIRST = (messages.c.time.desc(), messages.c.number.desc())


class Header(NamedTuple):
    """What can be known of a message, or of the gap that it left, without decrypting it."""

    id: str
    time: datetime
    author: str | None  # a keyed hash


async def latest_by_time(
    session: Session, room: Room, since: datetime, count: int
) -> tuple[list[Stored], int]:
    """The newest messages, oldest first, and how many there are in all."""
    recent = messages.c.time >= since
    total = await session.value(
        select(func.count()).where(messages.c.room == room.key, KEPT, recent)
    )
    query = kept_in(room).where(recent).order_by(*_NEWEST_FIRST).limit(count)
    return (await load(session, room, query))[::-1], total


async def before(
    session: Session, room: Room, lane: str, time: datetime, count: int
) -> list[Stored]:
    """A lane's last messages up to a time, oldest first, with their links on arrival."""
    query = kept_in(room, on_arrival=True).where(messages.c.lane == lane, messages.c.time <= time)
    return (await load(session, room, query.order_by(*_NEWEST_FIRST).limit(count)))[::-1]


async def headers(session: Session, room: Room, start: datetime, end: datetime) -> Sequence[Header]:
    query = select(messages.c.address, messages.c.time, messages.c.author)
    query = query.where(messages.c.room == room.key, messages.c.time.between(start, end))
    rows = await session.rows(query.order_by(messages.c.number))
    return [Header(name.partition(":")[2], time, author) for name, time, author in rows]


async def posts_among(session: Session, room: Room, ids: Collection[str]) -> set[str]:
    """Those of these ids that the bot remembers as its own posts."""
    parts = select(post_parts.c.id).join(posts, posts.c.serial == post_parts.c.post)
    return set(
        await session.column(parts.where(posts.c.room_id == room.id, post_parts.c.id.in_(ids)))
    )
