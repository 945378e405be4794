"""Idempotency keys of the commands and button presses that were handled, so repeats do nothing."""

from datetime import datetime

from sqlalchemy import bindparam, delete, select

from storage.schema import calls
from storage.session import Session, insert_if_new

_KNOWN = select(calls.c.key).where(calls.c.key == bindparam("key"))


async def is_known(session: Session, key: str) -> bool:
    return await session.value(_KNOWN, key=key) is not None


async def claim(session: Session, key: str, now: datetime) -> bool:
    """True only the first time."""
    return await session.run(insert_if_new(session.upsert, calls), key=key, time=now) == 1


async def prune(session: Session, before: datetime) -> None:
    await session.run(delete(calls).where(calls.c.time < before))
