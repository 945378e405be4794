"""Idempotency keys of the commands and button presses that were handled, so repeats do nothing."""

from datetime import datetime

from sqlalchemy import delete, select

from storage.schema import calls
from storage.session import Session


async def is_known(session: Session, key: str) -> bool:
    return await session.value(select(calls.c.key).filter_by(key=key)) is not None


async def claim(session: Session, key: str, now: datetime) -> bool:
    """True only the first time."""
    insert = session.upsert(calls).values(key=key, time=now).on_conflict_do_nothing()
    return await session.run(insert) == 1


async def prune(session: Session, before: datetime) -> None:
    await session.run(delete(calls).where(calls.c.time < before))
