"""What a search index in memory needs to keep up with a room."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, func, select, type_coerce

from engine.messages import Kind
from engine.patterns.entry import Entry
from storage.keys import Cipher
from storage.messages import KEPT, words_in
from storage.rooms import Room
from storage.schema import messages
from storage.session import Session, in_lists

_SIZE = func.length(messages.c.body)
# Telegram dates an edit to the second, so the size tells two in one second apart.
_VERSION = func.coalesce(type_coerce(messages.c.edited, BigInteger), 0) + _SIZE


class Counted(NamedTuple):
    number: int
    version: int
    size: int


async def census(session: Session, room: Room, numbers: range) -> list[Counted]:
    """The messages among these numbers that a search reads, in order."""
    query = (
        select(messages.c.number, _VERSION.label("version"), _SIZE.label("size"))
        .where(messages.c.room == room.key, KEPT, messages.c.kind != Kind.SYSTEM.value)
        .where(messages.c.number.between(numbers.start, numbers.stop - 1))
    )
    return list(map(Counted._make, await session.rows(query.order_by(messages.c.number))))


async def sealed(session: Session, room: Room, numbers: Sequence[int]) -> list[Any]:
    """Rows for `unseal`, read a few at a time so that other work goes on in between."""
    seconds = type_coerce(messages.c.time, BigInteger) / 1e6
    columns = (
        messages.c.number,
        _VERSION,
        messages.c.lane,
        seconds,
        *messages.c["address", "body"],
    )
    query = select(*columns).where(messages.c.room == room.key, KEPT).order_by(messages.c.number)
    rows: list[Any] = []
    for part in in_lists(numbers, 2000):
        rows += map(tuple, await session.rows(query.where(messages.c.number.in_(part))))
    return rows


def unseal(cipher: Cipher, room: Room, rows: Sequence[Any]) -> Iterator[Entry]:
    for number, version, lane, time, address, body in rows:
        fields = cipher.open(body, address)
        yield Entry(number, version, lane, time, words_in(room, fields)[0], *fields[:2])


async def threads_of(session: Session, room: Room, numbers: Sequence[int]) -> dict[int, int]:
    query = select(messages.c.number, messages.c.thread).where(messages.c.room == room.key, KEPT)
    return dict(await session.rows(query.where(messages.c.number.in_(numbers))))
