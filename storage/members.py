"""What is known of a member apart from messages: consent, and the time of joining.

`member` is always a digest.
"""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, func, select

from storage.rooms import Room
from storage.schema import consents, joins
from storage.session import Session


class Consent(NamedTuple):
    agreed: bool
    time: datetime


async def find_consents(
    session: Session, asked: Collection[tuple[str, str]]
) -> dict[tuple[str, str], Consent]:
    """The choices made by these (group, member) pairs."""
    pairs = {f"{group} {member}": (group, member) for group, member in asked}
    rows = await session.rows(select(consents).where(consents.c.subject.in_(pairs)))
    return {pairs[row.subject]: Consent(row.agreed, row.time) for row in rows}


async def find_consent(session: Session, group: str, member: str) -> Consent | None:
    return (await find_consents(session, [(group, member)])).get((group, member))


async def set_consent(session: Session, group: str, member: str, consent: Consent) -> None:
    """The latest choice wins, in whatever order the choices arrive."""
    fields = consent._asdict()
    insert = session.upsert(consents).values(subject=f"{group} {member}", group_id=group, **fields)
    later = consents.c.time <= consent.time
    await session.run(
        insert.on_conflict_do_update(index_elements=["subject"], set_=fields, where=later)
    )


async def copy_consents(session: Session, old_group: str, new_group: str) -> None:
    for row in await session.rows(select(consents).where(consents.c.group_id == old_group)):
        member = row.subject.rpartition(" ")[2]
        await set_consent(session, new_group, member, Consent(row.agreed, row.time))


async def join(session: Session, room: Room, member: str, time: datetime) -> None:
    insert = session.upsert(joins).values(room=room.key, member=member, time=time)
    await session.run(
        insert.on_conflict_do_update(
            index_elements=["room", "member"], set_={"time": time}, where=joins.c.time < time
        )
    )


async def leave(session: Session, room: Room, member: str) -> None:
    await session.run(delete(joins).where(joins.c.room == room.key, joins.c.member == member))


async def history_start(session: Session, room: Room, member: str | None) -> datetime | None:
    """The time from which this member, or else every member, may read the room."""
    if room.hidden_until is None:
        return None
    latest = select(func.max(joins.c.time)).where(joins.c.room == room.key)
    if member is not None:
        latest = latest.where(joins.c.member == member)
    joined: datetime | None = await session.value(latest)
    return None if joined is None else min(joined, room.hidden_until)
