"""The threads that have a lane of their own, and what the platform has still to be told of each."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, delete, exists, insert, select, update

from storage import rooms
from storage.columns import EPOCH
from storage.erasure_log import Promoted
from storage.messages import address
from storage.rooms import Room
from storage.schema import messages, promotions
from storage.schema import rooms as room_table
from storage.session import Session

_PLACE = "promotion"
_ITS_ROOT = messages.c.address == promotions.c.root
_IN_THREAD = (promotions.c.room == bindparam("in_room")) & exists().where(
    _ITS_ROOT, messages.c.thread == bindparam("thread")
)
_OF_THREAD = select(promotions).where(_IN_THREAD).order_by(promotions.c.time).limit(1)
_AT_ONCE = {"due": EPOCH, "attempts": 0}


class Request(NamedTuple):
    """A call of `/promote` that is not answered yet. Its order is part of the stored format."""

    key: str  # the call's idempotency key
    id: str
    author: str
    lane: str
    handle: str | None
    admin: bool
    pressed: bool
    private: bool


class Name(NamedTuple):
    text: str
    source: int  # the number of the message or title that holds these words


@dataclass(frozen=True, slots=True)
class Promotion:
    key: str  # of the call that asked for it
    root: str  # the id of the message that talk in the lane answers
    time: datetime
    request: Request | None
    lane: str | None  # None until the platform has confirmed it
    outlined: bool
    name: str | None  # None for one without anybody's words
    source: int | None
    revision: int
    named: int
    attempts: int


async def add(
    session: Session, room: Room, root: str, name: Name, request: Request, time: datetime
) -> None:
    await session.run(
        insert(promotions).values(
            room=room.key,
            key=request.key,
            root=address(room, root),
            time=time,
            request=session.cipher.seal(tuple(request), _PLACE),
            outlined=False,
            revision=0,
            named=0,
            **_columns(session, name),
            **_AT_ONCE,
        )
    )


async def of_thread(session: Session, room: Room, thread: int) -> Promotion | None:
    """The first, if promoted threads have merged."""
    return await _first(session, _OF_THREAD, in_room=room.key, thread=thread)


async def find(session: Session, room: Room, key: str) -> Promotion | None:
    return await _first(session, select(promotions).where(_is(room, key)))


async def next_due(session: Session, room: Room, due: ColumnElement[bool]) -> Promotion | None:
    query = select(promotions).where(promotions.c.room == room.key, due)
    return await _first(session, query.order_by(promotions.c.due).limit(1))


def due_by(now: datetime, horizon: datetime) -> ColumnElement[bool]:
    """A time beyond the horizon was set by a clock that ran ahead."""
    return (promotions.c.due <= now) | (promotions.c.due > horizon)


async def rooms_with(session: Session, due: ColumnElement[bool]) -> list[str]:
    keys = select(promotions.c.room).where(due)
    return await session.column(select(room_table.c.id).where(room_table.c.key.in_(keys)))


async def roots(session: Session, lanes: Collection[tuple[int, str]]) -> dict[tuple[int, str], str]:
    """The id of each promoted lane's root, by room key and lane."""
    query = select(promotions.c.room, promotions.c.lane, promotions.c.root).where(
        promotions.c.room.in_({key for key, _ in lanes}),
        promotions.c.lane.in_({lane for _, lane in lanes}),
        exists().where(_ITS_ROOT),
    )
    return {(key, lane): _id_in(root) for key, lane, root in await session.rows(query)}


def threads_in(room: Room, lane: str) -> Select[Any]:
    """The thread that this lane continues, if any."""
    query = select(messages.c.thread).join_from(promotions, messages, _ITS_ROOT)
    return query.where(promotions.c.room == room.key, promotions.c.lane == lane)


async def change(session: Session, room: Room, promotion: Promotion, **columns: Any) -> bool:
    """False if it was removed meanwhile."""
    return bool(
        await session.run(update(promotions).where(_is(room, promotion.key)).values(columns))
    )


async def ask_again(
    session: Session, room: Room, promotion: Promotion, request: Request, verify: bool
) -> None:
    """With `verify` the name is set once more, which shows whether the lane still exists."""
    sealed = session.cipher.seal(tuple(request), _PLACE)
    revision = promotions.c.revision + int(verify)
    await change(session, room, promotion, request=sealed, revision=revision, **_AT_ONCE)


async def finish(session: Session, room: Room, promotion: Promotion) -> None:
    """Unless it got more work meanwhile."""
    idle = (promotions.c.named == promotions.c.revision, promotions.c.request.is_(None))
    done = update(promotions).where(_is(room, promotion.key), *idle)
    await session.run(done.values(due=None, attempts=0))


async def remove(session: Session, room: Room, promotion: Promotion) -> None:
    await session.run(delete(promotions).where(_is(room, promotion.key)))


async def remove_lane(session: Session, room: Room, lane: str) -> None:
    await session.run(delete(promotions).filter_by(room=room.key, lane=lane))


async def prune(session: Session, room: Room) -> None:
    """Forget the lanes whose thread has expired, once their names hold nobody's words."""
    settled = promotions.c.due.is_(None) | promotions.c.lane.is_(None)
    gone = (~exists().where(_ITS_ROOT), promotions.c.source.is_(None), settled)
    await session.run(delete(promotions).where(promotions.c.room == room.key, *gone))


async def rename(session: Session, room: Room, thread: int, name: Name | None) -> None:
    await _rename(session, _IN_THREAD, name, in_room=room.key, thread=thread)


async def clear_names(session: Session, room_key: int, erased: Select[Any]) -> None:
    """`erased` selects the numbers of messages or titles."""
    await _rename(session, (promotions.c.room == room_key) & promotions.c.source.in_(erased), None)


async def follow_edit(session: Session, room_key: int, number: int, text: str) -> None:
    """A name stays only if the message's new text still holds it."""
    chosen = (promotions.c.room == room_key) & (promotions.c.source == number)
    for sealed in await session.column(select(promotions.c.name).where(chosen)):
        if session.cipher.open(sealed, _PLACE).strip("…") not in text:
            await _rename(session, chosen, None)


async def repeat(session: Session, promoted: Promoted) -> None:
    """The lane's name may hold words that the backup lacks, and no erasure could reach those."""
    for room in await rooms.named(session, [promoted.scope]):
        opened = {"lane": promoted.opened, "request": None, "outlined": True, "named": -1}
        state = _columns(session, None) | _AT_ONCE | opened
        row = {"room": room.key, "key": promoted.key, "root": address(room, promoted.root)}
        addition = session.upsert(promotions).values(**row, **state, time=promoted.time, revision=0)
        await session.run(addition.on_conflict_do_update(promotions.primary_key, set_=state))


async def _rename(
    session: Session, chosen: ColumnElement[bool], name: Name | None, **parameters: Any
) -> None:
    columns = _columns(session, name) | _AT_ONCE | {"revision": promotions.c.revision + 1}
    await session.run(update(promotions).where(chosen).values(columns), **parameters)


def _columns(session: Session, name: Name | None) -> dict[str, Any]:
    return {"name": name and session.cipher.seal(name.text, _PLACE), "source": name and name.source}


def _is(room: Room, key: str) -> ColumnElement[bool]:
    return (promotions.c.room == room.key) & (promotions.c.key == key)


def _id_in(root: str) -> str:
    return root.partition(":")[2]


async def _first(session: Session, query: Select[Any], **parameters: Any) -> Promotion | None:
    for row in await session.rows(query, **parameters):
        request = row.request and Request(*session.cipher.open(row.request, _PLACE))
        name = row.name and session.cipher.open(row.name, _PLACE)
        return Promotion(
            row.key, _id_in(row.root), row.time, request, row.lane, row.outlined, name,
            row.source, row.revision, row.named, row.attempts,
        )  # fmt: skip
    return None
