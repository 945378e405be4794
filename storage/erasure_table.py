"""The erasure log in the database: the entries that have been applied to it."""

import secrets
from collections.abc import Iterable, Sequence
from datetime import datetime

import orjson
from sqlalchemy import Select, delete, select

from storage.columns import TICK
from storage.erasure_log import ENTRY, OLD_ENTRY, Change, Entry
from storage.schema import erasures
from storage.session import Session, in_lists, insert_if_new

Row = tuple[int, Entry]  # with its serial
_LAST = select(erasures).order_by(erasures.c.serial.desc()).limit(1)


async def take_turn(session: Session) -> None:
    """Lock the log. With one writer, serials become visible in order and no reader skips one."""
    await session.take_turn("erasures")


async def record(session: Session, change: Change, now: datetime) -> None:
    await take_turn(session)
    # Compaction orders entries by time, so that must not go back when a clock does.
    for _, previous in await last(session):
        now = max(now, previous.recorded + TICK) if previous.recorded else now
    await add(session, [Entry(secrets.token_hex(12), change, now)])


async def add(session: Session, entries: Sequence[Entry]) -> None:
    rows = [
        {"id": entry.id, "entry": ENTRY.dump_json(entry, exclude_defaults=True).decode()}
        for entry in entries
    ]
    await session.run_many(insert_if_new(session.upsert, erasures), rows)


async def remove(session: Session, entries: Iterable[Entry]) -> None:
    for ids in in_lists(entry.id for entry in entries):
        await session.run(delete(erasures).where(erasures.c.id.in_(ids)))


async def starting_at(session: Session, serial: int) -> list[Row]:
    query = select(erasures).where(erasures.c.serial >= serial).order_by(erasures.c.serial)
    return await _load(session, query)


async def last(session: Session) -> list[Row]:
    """One row, or none."""
    return await _load(session, _LAST)


async def every(session: Session) -> list[Entry]:
    return [entry for _, entry in await starting_at(session, 0)]


async def _load(session: Session, query: Select[tuple[int, str, str]]) -> list[Row]:
    return [(serial, _parse(name, text)) for serial, name, text in await session.rows(query)]


def _parse(entry_id: str, text: str) -> Entry:
    if "change" in orjson.loads(text):
        return ENTRY.validate_json(text)
    return Entry(entry_id, OLD_ENTRY.validate_json(text))
