"""Each message's position in its lane, and the links that a review revises."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from sqlalchemy import Executable, Integer, bindparam, func, select, update

from engine.messages import Link, Source
from storage import messages
from storage.messages import KEPT, Arrival, Stored, address
from storage.rooms import Room
from storage.schema import lanes, rooms
from storage.schema import messages as table
from storage.session import Session, Upsert

_LENGTHS = select(lanes.c.room, lanes.c.lane, lanes.c.length).where(
    lanes.c.room.in_(bindparam("rooms")),
    lanes.c.lane.in_(bindparam("lanes")),
    lanes.c.live == bindparam("live"),
)
_BEHIND = (
    select(lanes)
    .join(rooms, lanes.c.room == rooms.c.key)
    .where(rooms.c.id == bindparam("room"), lanes.c.reviewed < lanes.c.length)
)
_WINDOW = (
    messages.kept(on_arrival=True)
    .add_columns(table.c.position)
    .filter_by(room=bindparam("room"), lane=bindparam("lane"), live=bindparam("live"))
    .where(table.c.number >= bindparam("first_number"), table.c.position >= bindparam("start"))
    .order_by(table.c.number)
    .limit(bindparam("count", type_=Integer))
)
_SAME = ("room", "lane", "live", "reviewed")
_ADVANCE = update(lanes).where(*(lanes.c[name] == bindparam(f"old_{name}") for name in _SAME))
_parents = table.alias()
_PARENT = select(_parents.c.number).where(_parents.c.address == bindparam("parent_address"))
_INFERRED = (table.c.source == Source.INFERRED.value) | (table.c.source == Source.NONE.value)
_REVISION = (
    update(table)
    .where(table.c.address == bindparam("own_address"), KEPT, _INFERRED)
    .where(table.c.model == bindparam("own_model"))
    .values(
        first_link=func.coalesce(table.c.first_link, table.c.link), parent=_PARENT.scalar_subquery()
    )
)


class Lane(NamedTuple):
    """A row of `schema.lanes`."""

    room: int
    lane: str
    live: bool
    length: int
    reviewed: int
    first_number: int


async def give_positions(
    session: Session, arrivals: Sequence[Arrival], live: bool
) -> list[int | None]:
    """The next positions in their lanes. A gap gets none, as the linker never sees it."""
    keys = [(each.room.key, each.place.lane) if each.kept else None for each in arrivals]
    firsts = {k: each.place.number for k, each in zip(keys[::-1], arrivals[::-1], strict=True) if k}
    room_keys, names = {room for room, _ in firsts}, {lane for _, lane in firsts}
    known = await session.rows(_LENGTHS, rooms=[*room_keys], lanes=[*names], live=live)
    lengths = Counter({(room, lane): length for room, lane, length in known})
    positions = []
    for key in keys:
        positions.append(lengths[key] if key else None)
        if key:
            lengths[key] += 1
    rows = [Lane(*key, live, lengths[key], 0, first)._asdict() for key, first in firsts.items()]
    await session.run_many(_lengthening(session.upsert), rows)
    return positions


@cache
def _lengthening(upsert: Upsert) -> Executable:
    insert = upsert(lanes)
    return insert.on_conflict_do_update(lanes.primary_key, set_={"length": insert.excluded.length})


async def rooms_behind(session: Session) -> list[str]:
    query = select(rooms.c.id).join(lanes, lanes.c.room == rooms.c.key)
    return await session.column(query.where(lanes.c.reviewed < lanes.c.length).distinct())


async def lanes_behind(session: Session, room_id: str) -> list[Lane]:
    return [Lane(*row) for row in await session.rows(_BEHIND, room=room_id)]


async def window(
    session: Session, room: Room, lane: Lane, positions: range
) -> list[tuple[int, Stored]]:
    """The messages at these positions, each with its position, and with its link on arrival."""
    rows = await session.rows(
        _WINDOW, **lane._asdict(), start=positions.start, count=len(positions)
    )
    found = await messages.unseal(session, room, [row[:-1] for row in rows])
    pairs = zip((row[-1] for row in rows), found, strict=True)
    return [(position, stored) for position, stored in pairs if position in positions]


async def advance(session: Session, before: Lane, reviewed: int, first_number: int) -> bool:
    """False if someone else has reviewed the lane since `before` was read."""
    same = {f"old_{name}": getattr(before, name) for name in _SAME}
    return await session.run(_ADVANCE, **same, reviewed=reviewed, first_number=first_number) == 1


async def revise(session: Session, room: Room, links: Sequence[Link], model: str) -> None:
    """Leaves alone what was erased or corrected meanwhile, and what other weights have linked."""
    rows = [
        {
            "own_address": address(room, link.id),
            "own_model": model,
            "parent_address": link.parent and address(room, link.parent),
            **messages.link_columns(link),
        }
        for link in links
        if link.source in (Source.INFERRED, Source.NONE)
    ]
    await session.run_many(_REVISION, rows)
