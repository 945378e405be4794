"""The topics that admins have set, and their labels on messages."""

from collections.abc import Collection

from sqlalchemy import delete, select

from engine.topics.topic import Topic, name_key
from storage import messages
from storage.messages import Stored
from storage.rooms import Room
from storage.schema import topic_labels, topics
from storage.session import Session

MOST_LABELS = 400  # of one topic; only the latest are learnt from


def _key(session: Session, topic: Topic) -> str:
    return session.cipher.hash(f"topic {name_key(topic.name)}")


async def of_room(session: Session, room: Room) -> list[Topic]:
    rows = await session.rows(select(topics.c.name, topics.c.body).filter_by(room=room.key))
    return sorted(Topic(*session.cipher.open(body, name)) for name, body in rows)


async def rooms_with_any(session: Session, room_keys: Collection[int]) -> list[int]:
    return await session.column(
        select(topics.c.room).where(topics.c.room.in_(room_keys)).distinct()
    )


async def save(session: Session, room: Room, topic: Topic) -> None:
    """A topic of the same name is replaced, and keeps its labels."""
    name = _key(session, topic)
    body = session.cipher.seal(tuple(topic), name)
    row = session.upsert(topics).values(room=room.key, name=name, body=body)
    await session.run(
        row.on_conflict_do_update(index_elements=["room", "name"], set_={"body": body})
    )


async def remove(session: Session, room: Room, topic: Topic) -> None:
    for table in (topics, topic_labels):
        await session.run(delete(table).filter_by(room=room.key, name=_key(session, topic)))


async def label(
    session: Session, room: Room, topic: Topic, number: int, member: str, on: bool
) -> None:
    """A moderator's later label replaces their earlier one."""
    key = {"room": room.key, "number": number, "name": _key(session, topic), "member": member}
    row = session.upsert(topic_labels).values(**key, on_topic=on)
    await session.run(row.on_conflict_do_update(index_elements=list(key), set_={"on_topic": on}))


async def labels(session: Session, room: Room, topic: Topic) -> list[tuple[Stored, bool]]:
    """One pair for each moderator's label."""
    own = (topic_labels.c.room == room.key, topic_labels.c.name == _key(session, topic))
    latest = select(topic_labels.c.number).where(*own).distinct()
    latest = latest.order_by(topic_labels.c.number.desc()).limit(MOST_LABELS)
    query = select(topic_labels.c.number, topic_labels.c.on_topic).order_by(topic_labels.c.number)
    rows = await session.rows(query.where(*own, topic_labels.c.number.in_(latest)))
    if not rows:
        return []
    stored = {s.number: s for s in await messages.numbered(session, room, {n for n, _ in rows})}
    return [(stored[number], on) for number, on in rows]
