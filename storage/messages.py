"""Messages and their links."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import orjson
from sqlalchemy import ColumnElement, Integer, Select, bindparam, func, insert, or_, select, update

from engine.messages import Candidate, Kind, Link, Media, Message, Source
from engine.spoilers import conceal, mark_bars
from storage import segments
from storage.keys import Cipher
from storage.rooms import Room
from storage.schema import messages, rooms
from storage.session import Session, in_lists

# True unless the row is a gap. Testing an indexed column would make SQLite pick that index.
KEPT = messages.c.link.is_not(None)
_FEW = 200
STEP = 4_000  # messages that one transaction may change, while all other writers wait
# Imported history comes before all that the bot heard itself, whatever its numbers.
NEWEST_FIRST = (messages.c.live.desc(), messages.c.number.desc())
_PLACES = select(*messages.c["address", "number", "thread", "lane"]).where(
    messages.c.address.in_(bindparam("addresses"))
)
_PLACE = select(*messages.c["number", "thread", "lane"]).filter_by(
    room=bindparam("room"), number=bindparam("number")
)
_ADDITION = insert(messages)
# It never goes back, although a batch may be added in several groups.
_BEHIND = (rooms.c.key == bindparam("room")) & (rooms.c.last_number < bindparam("last"))
_COUNTER = update(rooms).where(_BEHIND).values(last_number=bindparam("last"))


class Place(NamedTuple):
    """Where a message, or the gap that it left, stands in its room."""

    number: int
    thread: int
    lane: str


@dataclass(frozen=True, slots=True)
class Stored:
    number: int
    thread: int
    parent: int | None  # as the room's threshold has it
    message: Message
    link: Link
    live: bool = True  # false if it was imported


@dataclass(frozen=True, slots=True)
class Arrival:
    """A message about to be stored, or to leave only a gap."""

    room: Room
    place: Place
    parent: int | None  # before the threshold
    message: Message
    link: Link
    kept: bool


def address(room: Room, message_id: str) -> str:
    """One indexed string, so that a single query finds messages of many rooms."""
    return f"{room.key}:{message_id}"


async def places(session: Session, addresses: Collection[str]) -> dict[str, Place]:
    found = {}
    for part in in_lists(addresses):
        for name, *place in await session.rows(_PLACES, addresses=part):
            found[name] = Place(*place)
    return found


async def place_of(session: Session, room: Room, which: int | str) -> Place | None:
    """Look a message up by its number, or by the platform's id."""
    if isinstance(which, str):
        return (await places(session, [address(room, which)])).get(address(room, which))
    rows = await session.rows(_PLACE, room=room.key, number=which)
    return Place(*rows[0]) if rows else None


async def add(
    session: Session,
    arrivals: Sequence[Arrival],
    model: str,
    live: bool,
    positions: Sequence[int | None],
) -> None:
    rows = [
        _row(session.cipher, arrival, model) | {"live": live, "position": position}
        for arrival, position in zip(arrivals, positions, strict=True)
    ]
    await session.run_many(_ADDITION, rows)
    last = {arrival.room.key: arrival.place.number for arrival in arrivals}
    await session.run_many(_COUNTER, [{"room": k, "last": n} for k, n in last.items()])


def _row(cipher: Cipher, arrival: Arrival, model: str) -> dict[str, Any]:
    message, link = arrival.message, arrival.link
    name = address(arrival.room, message.id)
    return {
        "room": arrival.room.key,
        "number": arrival.place.number,
        "address": name,
        "lane": message.lane,
        "time": message.time,
        "kind": message.kind.value,
        "author": cipher.hash(message.author) if arrival.kept else None,
        "thread": arrival.place.thread,
        "parent": arrival.parent,
        "source": link.source.value,
        "confidence": link.confidence,
        "model": model if arrival.kept else None,
        "link": _link_text(link) if arrival.kept else None,
        "body": _body(cipher, message, name) if arrival.kept else None,
    }


def _body(cipher: Cipher, message: Message, name: str) -> bytes:
    fields = (message.author, message.name, message.text, message.reply_to, message.mentions)
    media = [message.media] if message.media else []
    return cipher.seal((*fields, message.spoilers, *media), name)


def words_in(room: Room, fields: Sequence[Any]) -> tuple[str, tuple[str, ...]]:
    """The text and the spoilers in an opened body."""
    text = fields[2]
    if len(fields) > 5:
        return text, tuple(fields[5])
    # A body of format 0001 or 0002, which has no field for spoilers.
    return conceal(mark_bars(text)) if room.inline_spoilers else (text, ())


def _link_text(link: Link) -> str:
    return orjson.dumps((link.parent, [tuple(each) for each in link.candidates])).decode()


def link_columns(link: Link) -> dict[str, Any]:
    return {"source": link.source.value, "confidence": link.confidence, "link": _link_text(link)}


def kept_in(room: Room, on_arrival: bool = False) -> Select[Any]:
    return kept(on_arrival).where(messages.c.room == room.key)


@cache
def kept(on_arrival: bool = False) -> Select[Any]:
    """The start of any query for `load`. The linker needs the candidates it gave `on_arrival`."""
    names = "number thread parent address lane time kind source confidence body live"
    link = func.coalesce(messages.c.first_link, messages.c.link) if on_arrival else messages.c.link
    return select(*messages.c[tuple(names.split())], link).where(KEPT)


_NUMBERED = (
    kept()
    .where(messages.c.room == bindparam("room"), messages.c.number.in_(bindparam("numbers")))
    .order_by(messages.c.number)
)
# A statement of one fixed shape is compiled only once, so the unused places get empty stretches.
_STRETCHES_AT_ONCE = 16
_STRETCHES = (
    kept()
    .add_columns(messages.c.room)
    .where(
        or_(
            *(
                (messages.c.room == bindparam(f"room{n}"))
                & messages.c.number.between(bindparam(f"first{n}"), bindparam(f"last{n}"))
                for n in range(_STRETCHES_AT_ONCE)
            )
        )
    )
)
_BODIES = select(*messages.c["address", "number", "body"]).where(
    messages.c.address.in_(bindparam("addresses")), KEPT
)
_ADDRESSED = kept().where(messages.c.address == bindparam("address"))


async def load(
    session: Session, room: Room, query: Select[Any], /, **parameters: Any
) -> list[Stored]:
    return await unseal(session, room, await session.rows(query, **parameters))


async def unseal(session: Session, room: Room, rows: Sequence[Sequence[Any]]) -> list[Stored]:
    def decrypt() -> list[Stored]:
        return [_stored(session.cipher, room, row) for row in rows]

    # Thousands of rows would hold up every other room's commands.
    return await asyncio.to_thread(decrypt) if len(rows) > _FEW else decrypt()


def _stored(cipher: Cipher, room: Room, row: Any) -> Stored:
    number, thread, parent, name, lane, time, kind, source, confidence, body, live, link_text = row
    message_id = name.partition(":")[2]
    fields = cipher.open(body, name)
    author, called, _, reply_to, mentions = fields[:5]
    text, spoilers = words_in(room, fields)
    message = Message(
        message_id, time, author, called, text, reply_to, room.id, lane, Kind(kind),
        tuple(mentions), spoilers=spoilers, media=Media(fields[6]) if len(fields) > 6 else None,
    )  # fmt: skip
    parent_id, candidates = orjson.loads(link_text)
    ranked = tuple(map(Candidate._make, candidates))
    link = Link(message_id, parent_id, Source(source), confidence, ranked)
    return Stored(number, thread, None if thread == number else parent, message, link, live)


async def numbered(session: Session, room: Room, numbers: Collection[int]) -> list[Stored]:
    return await load(session, room, _NUMBERED, room=room.key, numbers=list(numbers))


async def in_stretches(
    session: Session, stretches: Sequence[tuple[Room, int, int]]
) -> dict[int, list[Stored]]:
    """By room key, and in order: the messages of any rooms, each from one number to another."""
    rows: dict[int, dict[int, Any]] = {room.key: {} for room, _, _ in stretches}
    for part in in_lists(stretches, _STRETCHES_AT_ONCE):
        bounds = [(room.key, first, last) for room, first, last in part]
        bounds += [(0, 1, 0)] * (_STRETCHES_AT_ONCE - len(part))
        parameters: dict[str, int] = {}
        for n, (key, first, last) in enumerate(bounds):
            parameters |= {f"room{n}": key, f"first{n}": first, f"last{n}": last}
        for *row, key in await session.rows(_STRETCHES, **parameters):
            rows[key][row[0]] = row
    known = {room.key: room for room, _, _ in stretches}
    return {
        key: await unseal(session, known[key], [found[number] for number in sorted(found)])
        for key, found in rows.items()
    }


async def find(session: Session, room: Room, which: int | str) -> Stored | None:
    """By number or by the platform's id. A gap is not found."""
    if isinstance(which, str):
        found = await load(session, room, _ADDRESSED, address=address(room, which))
    else:
        found = await numbered(session, room, [which])
    return next(iter(found), None)


async def unchanged(
    session: Session, earlier: Sequence[tuple[Room, Stored]]
) -> list[tuple[Room, Stored]]:
    """Those of these messages, of any rooms, that are still stored with the same text."""
    by_address = {address(room, each.message.id): (room, each) for room, each in earlier}
    same = []
    for name, number, body in await session.rows(_BODIES, addresses=list(by_address)):
        room, stored = by_address[name]
        text, _ = words_in(room, session.cipher.open(body, name))
        if (number, text) == (stored.number, stored.message.text):
            same.append((room, stored))
    return same


async def latest(
    session: Session,
    room: Room,
    count: int,
    *,
    lane: str | None = None,
    author: str | None = None,
    before: int | None = None,
    on_arrival: bool = False,
) -> list[Stored]:
    """The newest messages of a room, a lane or an author, oldest first."""
    given = {
        "lane": lane,
        "author": None if author is None else session.cipher.hash(author),
        "before": before,
    }
    filters = {name: value for name, value in given.items() if value is not None}
    query = _latest(on_arrival, *filters)
    return (await load(session, room, query, room=room.key, count=count, **filters))[::-1]


@cache
def _latest(on_arrival: bool, *filters: str) -> Select[Any]:
    by_time = "lane" not in filters and "author" not in filters
    # Without the `+ 0`, SQLite would find the rows by their numbers, and sort the whole room.
    number = messages.c.number + 0 if by_time else messages.c.number
    conditions = {
        "lane": messages.c.lane == bindparam("lane"),
        "author": messages.c.author == bindparam("author"),
        "before": number < bindparam("before"),
    }
    query = (
        kept(on_arrival)
        .where(messages.c.room == bindparam("room"), *(conditions[name] for name in filters))
        .limit(bindparam("count", type_=Integer))
    )
    if by_time:
        return query.order_by(messages.c.time.desc(), messages.c.number.desc())
    # Naming both values lets the index narrow a range of numbers too.
    return query.where(messages.c.live.in_((True, False))).order_by(*NEWEST_FIRST)


async def received_ids(session: Session, room: Room, count: int) -> list[tuple[str, str]]:
    """The id and lane of the newest kept messages that came from the platform itself."""
    here = (messages.c.room == room.key) & messages.c.live & KEPT
    query = select(messages.c.address, messages.c.lane).where(here)
    rows = await session.rows(query.order_by(messages.c.number.desc()).limit(count))
    return [(name.partition(":")[2], lane) for name, lane in rows]


async def newest_time(session: Session) -> datetime | None:
    newest: datetime | None = await session.value(select(func.max(messages.c.time)))
    return newest


async def latest_ids(session: Session, room: Room) -> dict[str, str]:
    """Where a platform's history is to be taken up again. An import says nothing about that."""
    here = (messages.c.room == room.key) & messages.c.live
    newest = select(func.max(messages.c.number)).where(here).group_by(messages.c.lane)
    query = select(messages.c.lane, messages.c.address).where(here, messages.c.number.in_(newest))
    return {lane: name.partition(":")[2] for lane, name in await session.rows(query)}


async def rewrite(
    session: Session, room: Room, number: int, message: Message, time: datetime
) -> bool:
    """Replace the text. False if a later edit is already stored."""
    body = _body(session.cipher, message, address(room, message.id))
    later = messages.c.edited.is_(None) | (messages.c.edited <= time)
    change = update(messages).where(_at(room, number), later)
    await segments.remove(session, room, select(messages.c.number).where(_at(room, number), later))
    return bool(await session.run(change.values(body=body, edited=time)))


async def relink(session: Session, room: Room, number: int, link: Link, parent: int | None) -> None:
    """Store a member's correction. The caller then regroups the message's thread."""
    change = update(messages).where(_at(room, number))
    await session.run(
        change.values(parent=parent, model=None, first_link=None, **link_columns(link))
    )


def _at(room: Room, number: int) -> ColumnElement[bool]:
    return (messages.c.room == room.key) & (messages.c.number == number)
