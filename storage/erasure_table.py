"""On PostgreSQL, the erasures that the database has undergone, for every machine to copy."""

from collections.abc import Sequence

from sqlalchemy import select

from storage.erasure_log import Erasure, from_line, to_line
from storage.schema import erasures
from storage.session import Session

Logged = tuple[int, Erasure]  # with its serial


async def add(session: Session, entries: Sequence[Erasure]) -> None:
    # Then serials become visible in their order, and whoever follows them misses none.
    await session.take_turn("erasures")
    rows = [{"id": erasure.id, "entry": to_line(erasure).decode()} for erasure in entries]
    await session.run_many(session.upsert(erasures).on_conflict_do_nothing(), rows)


async def holds(session: Session, erasure: Erasure) -> bool:
    return await session.value(select(erasures.c.serial).filter_by(id=erasure.id)) is not None


async def starting_at(session: Session, serial: int, count: int) -> list[Logged]:
    query = select(erasures.c.serial, erasures.c.entry).where(erasures.c.serial >= serial)
    rows = await session.rows(query.order_by(erasures.c.serial).limit(count))
    return [(number, from_line(entry.encode())) for number, entry in rows]
