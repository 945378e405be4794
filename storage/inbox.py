"""Events that were acknowledged and are not yet handled. They are kept encrypted."""

from collections.abc import Collection, Sequence
from typing import get_args

from sqlalchemy import bindparam, delete, insert, select

from engine.events import Event
from storage.codec import Codec
from storage.schema import inbox
from storage.sequences import scope_of
from storage.session import Session

_EVENTS = Codec(get_args(Event), "inbox")
_FAILED = select(inbox.c.serial).filter_by(failed=True, scope=bindparam("scope")).limit(1)


async def add(session: Session, events: Sequence[Event], failed: bool = False) -> list[int]:
    """Return their serials, which rise in the order of the events."""
    rows = [
        {
            "scope": scope_of(event.room),
            "event": _EVENTS.pack(session.cipher, [event]),
            "failed": failed,
        }
        for event in events
    ]
    added = insert(inbox).returning(inbox.c.serial, sort_by_parameter_order=True)
    return list(await session.connection.scalars(added, rows)) if rows else []


async def remove(session: Session, serials: Collection[int]) -> None:
    await session.run(delete(inbox).where(inbox.c.serial.in_(serials)))


async def waiting(session: Session, failed: bool = False) -> list[tuple[int, Event]]:
    query = select(inbox.c.serial, inbox.c.event).filter_by(failed=failed).order_by(inbox.c.serial)
    return [
        (serial, event)
        for serial, body in await session.rows(query)
        for event in _EVENTS.unpack(session.cipher, body)
    ]


async def has_failed(session: Session, room_id: str) -> bool:
    """Whether an erasure that may concern this room could not be carried out yet."""
    return await session.value(_FAILED, scope=scope_of(room_id)) is not None
