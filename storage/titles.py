"""The titles that members gave to threads.

A title is tied to the message that began its thread at the time, and names whichever thread holds
that message now. Where threads have merged, the title of the earliest one counts.
"""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, delete, func, insert, select, update

from engine.events import Command, Edited
from storage import redacting
from storage.erasure_log import Erasure
from storage.erasure_scope import in_scope
from storage.rooms import Room
from storage.schema import messages, quotes, titles
from storage.session import Session, in_lists

# A post's quotes are recorded by number. Titles count down from here, far below the FAQ's entries.
_FIRST_NUMBER = -(2**40)
_ITS_MESSAGE = (messages.c.room == titles.c.room) & (messages.c.number == titles.c.message)
# The bare column would have SQLite walk the threads' messages, instead of the few titles.
_ITS_THREAD = func.coalesce(messages.c.thread, 0)
_OF_THREADS = (
    select(_ITS_THREAD, *titles.c["number", "command", "body"])
    .join_from(titles, messages, _ITS_MESSAGE)
    .where(titles.c.room == bindparam("room"), _ITS_THREAD.in_(bindparam("threads")))
    .where(titles.c.body.is_not(None), titles.c.time >= bindparam("since"))
    .order_by(titles.c.message.desc())
)


class GivenTitle(NamedTuple):
    number: int
    command: str  # the id of the message that gave it
    text: str


async def of_threads(
    session: Session, room: Room, threads: Collection[int], since: datetime
) -> dict[int, GivenTitle]:
    """By thread. Titles that were given before `since` are left out."""
    return {
        thread: GivenTitle(number, command, session.cipher.open(body, _place(room, number)))
        for some in in_lists(threads)
        for thread, number, command, body in await session.rows(
            _OF_THREADS, room=room.key, since=since, threads=some
        )
    }


async def give(
    session: Session, room: Room, thread: int, text: str, command: Command
) -> GivenTitle:
    await take_away(session, room, thread)
    lowest = await session.value(select(func.min(titles.c.number)).filter_by(room=room.key))
    number = (lowest or _FIRST_NUMBER) - 1
    await session.run(
        insert(titles).values(
            room=room.key,
            number=number,
            message=thread,
            command=command.id,
            lane=command.lane,
            author=session.cipher.hash(command.author),
            time=command.time,
            body=session.cipher.seal(text, _place(room, number)),
        )
    )
    return GivenTitle(number, command.id, text)


async def take_away(session: Session, room: Room, thread: int) -> None:
    """The rows stay without their text, so that an erasure still finds the posts that show them."""
    inside = select(messages.c.number).filter_by(room=room.key, thread=thread)
    chosen = update(titles).where(titles.c.room == room.key, titles.c.message.in_(inside))
    await session.run(chosen.values(body=None))


async def commands(session: Session, room_key: int, quoted: Collection[int]) -> list[str]:
    """Of the titles among a post's quotes that are not erased."""
    numbers = [number for number in quoted if number < _FIRST_NUMBER]
    if not numbers:
        return []
    query = select(titles.c.command).where(titles.c.room == room_key, titles.c.number.in_(numbers))
    return await session.column(query)


async def is_withdrawn_by(session: Session, room: Room, edit: Edited) -> bool:
    """Whether the edit is of a command that gave a title, and no longer holds that title."""
    query = select(titles.c.number, titles.c.body).filter_by(
        room=room.key, command=edit.id, author=session.cipher.hash(edit.author)
    )
    text = " ".join(edit.text.split())
    return any(
        not body or not text.endswith(session.cipher.open(body, _place(room, number)))
        for number, body in await session.rows(query)
    )


async def erase(session: Session, room: Room, erasure: Erasure) -> None:
    """A title goes as a message would that was sent in its command's place."""
    chosen = in_scope(titles, room, erasure)
    for ids in in_lists(erasure.ids):
        await _remove(session, room, chosen & titles.c.command.in_(ids))
    if not erasure.ids:
        await _remove(session, room, chosen)


async def expire(session: Session, room: Room, cutoff: datetime) -> None:
    await _remove(session, room, (titles.c.room == room.key) & (titles.c.time < cutoff))


async def _remove(session: Session, room: Room, chosen: ColumnElement[bool]) -> None:
    numbers = select(titles.c.number).where(chosen)
    if await session.value(numbers.limit(1)) is not None:
        await redacting.erased(session, room.key, numbers, whole=False)
        await session.run(
            delete(quotes).where(quotes.c.room == room.key, quotes.c.number.in_(numbers))
        )
        await session.run(delete(titles).where(chosen))


def _place(room: Room, number: int) -> str:
    return f"title {room.key} {number}"
