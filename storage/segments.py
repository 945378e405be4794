"""The stored parts of a room's search index, each for one stretch of message numbers.

A segment is deleted with any erasure or edit in its stretch, so one that exists is up to date.
"""

import secrets
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import Select, delete, func, select

from storage.keys import Cipher
from storage.rooms import Room
from storage.schema import messages, rooms, search_segments
from storage.session import Session

LENGTH = 4096  # segment N is for the numbers from N times this on
FORMAT = 1  # raise it when the content changes, or how texts are cut into words

_columns = search_segments.c


class Segment(NamedTuple):
    stamp: int  # differs each time that the segment is built
    messages: int  # 0 if it holds nothing, and its stretch must be read message by message
    size: int  # of those messages, in bytes


def stretch(segment: int) -> range:
    return range(segment * LENGTH, (segment + 1) * LENGTH)


async def span(session: Session, room: Room) -> range:
    """The segments that the room's messages lie in. The last may be incomplete."""
    here = messages.c.room == room.key
    ends = (select(end(messages.c.number)).where(here) for end in (func.min, func.max))
    [(first, last)] = await session.rows(select(*(end.scalar_subquery() for end in ends)))
    return range(first // LENGTH, last // LENGTH + 1) if last else range(0)


async def large_rooms(session: Session) -> list[str]:
    return await session.column(select(rooms.c.id).where(rooms.c.last_number >= LENGTH))


async def listed(session: Session, room: Room) -> dict[int, Segment]:
    query = select(_columns.segment, *_columns[Segment._fields])
    rows = await session.rows(query.filter_by(room=room.key, format=FORMAT))
    return {segment: Segment(*facts) for segment, *facts in rows}


async def sealed(session: Session, room: Room, wanted: Collection[int]) -> dict[int, bytes]:
    query = select(_columns.segment, _columns.body).filter_by(room=room.key)
    return dict(await session.rows(query.where(_columns.segment.in_(wanted)))) if wanted else {}


def unseal(cipher: Cipher, room: Room, segment: int, body: bytes) -> bytes:
    return cipher.open_bytes(body, _place(room, segment))


async def keep(
    session: Session, room: Room, segment: int, content: bytes, count: int, size: int
) -> None:
    await session.run(delete(search_segments).filter_by(room=room.key, segment=segment))
    row = Segment(secrets.randbits(63), count, size)._asdict() | {
        "room": room.key,
        "segment": segment,
        "format": FORMAT,
        "body": session.cipher.seal_bytes(content, _place(room, segment)),
    }
    await session.run(search_segments.insert(), **row)


async def remove(session: Session, room: Room, numbers: Select[Any]) -> None:
    """Those that hold any of these messages."""
    holding = numbers.with_only_columns(messages.c.number // LENGTH)
    await session.run(
        delete(search_segments).where(_columns.room == room.key, _columns.segment.in_(holding))
    )


def _place(room: Room, segment: int) -> str:
    return f"search segment {room.key} {segment}"
