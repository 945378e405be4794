"""Who has asked for a room's digests or its waiting questions, and what each has been told.

`member` is always a keyed hash of the member's id.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import ColumnElement, delete, insert, select, update

from storage import outbox
from storage.schema import alerts, messages, rooms, subscriptions
from storage.session import Session, in_lists


class Feed(StrEnum):
    DIGEST = "digest"
    QUESTIONS = "questions"


@dataclass(frozen=True, slots=True)
class Subscription:
    room_key: int
    member: str
    feed: Feed
    reader: str  # the member's id on the platform
    since: datetime  # nothing that was due up to this is still to be sent
    language: str = ""  # the member's own tag, if the platform gave one
    wait: timedelta = timedelta()  # how long a question waits before an alert
    alerted: tuple[datetime, ...] = ()  # the times of the latest alerts, oldest first


def _row_of(each: Subscription) -> ColumnElement[bool]:
    own = (subscriptions.c.room == each.room_key) & (subscriptions.c.member == each.member)
    return own & (subscriptions.c.feed == each.feed.value)


async def save(session: Session, each: Subscription) -> None:
    await session.run(delete(subscriptions).where(_row_of(each)))
    await session.run(
        insert(subscriptions).values(
            room=each.room_key,
            member=each.member,
            feed=each.feed.value,
            reader=session.cipher.seal([each.reader, each.language], each.member),
            since=each.since,
            wait=int(each.wait.total_seconds()),
            alerted=[time.isoformat() for time in each.alerted],
        )
    )


async def in_room(session: Session, room_key: int, member: str | None = None) -> list[Subscription]:
    query = select(subscriptions).filter_by(room=room_key).order_by(*subscriptions.primary_key)
    found = []
    for row in await session.rows(query if member is None else query.filter_by(member=member)):
        reader, language = session.cipher.open(row.reader, row.member)
        alerted = tuple(map(datetime.fromisoformat, row.alerted))
        details = (reader, row.since, language, timedelta(seconds=row.wait), alerted)
        found.append(Subscription(row.room, row.member, Feed(row.feed), *details))
    return found


async def rooms_with_any(session: Session) -> dict[int, str]:
    """Room ids by key."""
    query = select(rooms.c.key, rooms.c.id).where(rooms.c.key.in_(select(subscriptions.c.room)))
    return dict(await session.rows(query))


async def end(session: Session, room_id: str, member: str, feed: str | None = None) -> None:
    """End one or both of a member's subscriptions, and drop their posts that are not sent yet."""
    room_key = select(rooms.c.key).filter_by(id=room_id).scalar_subquery()
    own = delete(subscriptions).filter_by(room=room_key, member=member)
    if await session.run(own if feed is None else own.filter_by(feed=feed)):
        await outbox.withdraw_unsent_to(session, room_id, member, feed)
    if feed != Feed.DIGEST:
        await session.run(delete(alerts).filter_by(room=room_key, member=member))


async def hand_over(session: Session, old_key: int, new_key: int) -> None:
    """The room goes on under another id, and its subscribers follow it."""
    for row in await session.rows(select(subscriptions).filter_by(room=old_key)):
        copy = session.upsert(subscriptions).values({**row._mapping, "room": new_key})
        await session.run(copy.on_conflict_do_nothing())
    await session.run(delete(subscriptions).filter_by(room=old_key))


async def claim_digest(session: Session, each: Subscription, due: datetime) -> bool:
    """Mark the period as done. True at most once, and only if `each` is still as it was read."""
    unchanged = update(subscriptions).where(_row_of(each), subscriptions.c.since == each.since)
    return bool(await session.run(unchanged.values(since=due)))


async def skip_digest(
    session: Session, room_key: int, members: Collection[str], due: datetime
) -> None:
    """Mark a quiet period as done."""
    digests = update(subscriptions).filter_by(room=room_key, feed=Feed.DIGEST.value)
    for some in in_lists(members):
        behind = subscriptions.c.member.in_(some) & (subscriptions.c.since < due)
        await session.run(digests.where(behind).values(since=due))


async def restart_digests(session: Session, room_key: int, now: datetime) -> None:
    """After a change of the schedule, whose earlier times were never due."""
    digests = update(subscriptions).filter_by(room=room_key, feed=Feed.DIGEST.value)
    await session.run(digests.values(since=now))


async def claim_alert(
    session: Session, before: Subscription, after: Subscription, numbers: Collection[int]
) -> bool:
    """Mark these questions as told. False if the subscription or any of them has changed."""
    key, member = before.room_key, before.member
    known = {who for who, _ in await told(session, key, numbers)}
    if member in known or before not in await in_room(session, key, member):
        return False
    await save(session, after)
    await mark_told(session, key, member, numbers)
    return True


async def told(session: Session, room_key: int, numbers: Collection[int]) -> set[tuple[str, int]]:
    """Which members were told of which of these questions, or have dismissed them."""
    query = select(alerts.c.member, alerts.c.number).filter_by(room=room_key)
    return set(map(tuple, await session.rows(query.where(alerts.c.number.in_(numbers)))))


async def dismissed_threads(session: Session, room_key: int) -> set[tuple[str, int]]:
    """Pairs of a member and a thread in which they have dismissed a question."""
    question = (messages.c.room == alerts.c.room) & (messages.c.number == alerts.c.number)
    query = select(alerts.c.member, messages.c.thread).join_from(alerts, messages, question)
    rows = await session.rows(query.where(alerts.c.room == room_key, alerts.c.dismissed))
    return set(map(tuple, rows))


async def mark_told(
    session: Session, room_key: int, member: str, numbers: Collection[int], dismissed: bool = False
) -> None:
    row = session.upsert(alerts).on_conflict_do_update(
        index_elements=["room", "number", "member"], set_={"dismissed": dismissed}
    )
    own = {"room": room_key, "member": member, "dismissed": dismissed}
    await session.run_many(row, [{**own, "number": number} for number in numbers])
