"""Which rooms a member is likely to be in. Only the platform can say for sure."""

from sqlalchemy import exists, func, select

from storage import rooms
from storage.rooms import Room
from storage.schema import joins, messages, threads
from storage.schema import rooms as room_table
from storage.session import Session


async def of(session: Session, platform: str, member: str) -> list[Room]:
    """The platform's admitted rooms: first those where the member was seen, then the busiest.

    `member` is a keyed hash.
    """
    key = room_table.c.key
    spoke = exists().where(messages.c.room == key, messages.c.author == member)
    joined = exists().where(joins.c.room == key, joins.c.member == member, ~joins.c.departed)
    active = select(func.max(threads.c.last_time)).where(threads.c.room == key).scalar_subquery()
    query = (
        select(key)
        .where(room_table.c.id.startswith(f"{platform}:"), ~room_table.c.moved)
        .order_by((spoke | joined).desc(), active.desc().nulls_last(), key)
    )
    admitted = {room.key: room for room in await rooms.every(session) if room.admitted}
    return [admitted[each] for each in await session.column(query) if each in admitted]
