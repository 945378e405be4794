"""The FAQ entries that admins wrote, and the posts that show them."""

from base64 import b64decode, b64encode
from collections.abc import Collection
from datetime import datetime
from uuid import uuid4

from sqlalchemy import bindparam, delete, func, insert, select

from engine.faq import FaqEntry
from engine.redaction import Quote
from storage import outbox
from storage.rooms import FOREVER, Room
from storage.schema import faq, quotes
from storage.session import Session

_ENTRIES = (
    select(*faq.c["number", "id", "body"]).filter_by(room=bindparam("room")).order_by(faq.c.number)
)


def as_quote(room_key: int, number: int) -> Quote:
    """A post's quotes are recorded by number. The negative ones are entries, not messages."""
    return room_key, -number


async def of_room(session: Session, room: Room) -> list[FaqEntry]:
    entries = []
    for number, entry_id, body in await session.rows(_ENTRIES, room=room.key):
        question, answer, *packed = session.cipher.open(body, entry_id)
        entries.append(FaqEntry(number, entry_id, question, answer, [*map(b64decode, packed)]))
    return entries


async def ids(session: Session, room: Room, through: datetime = FOREVER) -> list[str]:
    return await session.column(
        select(faq.c.id).where(faq.c.room == room.key, faq.c.time <= through)
    )


async def ids_quoted(session: Session, room_key: int, quoted: Collection[int]) -> list[str]:
    """Of the entries among a post's quotes."""
    numbers = [-number for number in quoted if number < 0]
    if not numbers:
        return []
    query = select(faq.c.id).where(faq.c.room == room_key, faq.c.number.in_(numbers))
    return await session.column(query)


async def add(
    session: Session, room: Room, texts: tuple[str, str], packed: list[bytes], time: datetime
) -> int:
    """Return the entry's number."""
    last = await session.value(select(func.max(faq.c.number)).filter_by(room=room.key))
    number, entry_id = (last or 0) + 1, uuid4().hex
    body = session.cipher.seal((*texts, *(b64encode(each).decode() for each in packed)), entry_id)
    await session.run(
        insert(faq).values(room=room.key, number=number, id=entry_id, time=time, body=body)
    )
    return number


async def remove(session: Session, entry_ids: Collection[str]) -> None:
    """Also their copies in a room's former self, and every post that shows one."""
    chosen = faq.c.id.in_(entry_ids)
    for room_key, number in await session.rows(select(faq.c.room, faq.c.number).where(chosen)):
        key, quoted = as_quote(room_key, number)
        await outbox.withdraw(session, select(quotes.c.post).filter_by(room=key, number=quoted))
        await session.run(delete(quotes).filter_by(room=key, number=quoted))
    await session.run(delete(faq).where(chosen))
