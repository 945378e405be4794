"""The full encoder's vectors of messages, and how far each room was searched for questions."""

from base64 import b64decode, b64encode
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from sqlalchemy import Executable, bindparam, delete, select, update

from storage.keys import Cipher
from storage.rooms import Room
from storage.schema import rooms, vectors
from storage.session import Session, Upsert

_SEALED = select(*vectors.c["serial", "number", "vector"]).where(
    vectors.c.room == bindparam("room")
)
_NUMBERED = _SEALED.where(vectors.c.number.in_(bindparam("numbers")))
_QUESTIONS = _SEALED.where(vectors.c.question, vectors.c.serial > bindparam("serial"))
_REPLACED = delete(vectors).where(
    vectors.c.room == bindparam("in_room"),
    vectors.c.number.in_(bindparam("numbers")),
    ~vectors.c.question,
)


class Sealed(NamedTuple):
    serial: int
    number: int
    vector: bytes


def _place(room: Room, number: int) -> str:
    return f"vector {room.key} {number}"


def unseal(cipher: Cipher, room: Room, rows: Sequence[Sealed]) -> list[bytes]:
    return [b64decode(cipher.open(row.vector, _place(room, row.number))) for row in rows]


async def load(session: Session, room: Room, numbers: Collection[int]) -> dict[int, bytes]:
    rows = await session.rows(_NUMBERED, room=room.key, numbers=list(numbers))
    return dict(zip((row.number for row in rows), unseal(session.cipher, room, rows), strict=True))


async def questions_after(session: Session, room: Room, serial: int) -> list[Sealed]:
    """Serials only grow, so an index in memory can ask for just what it lacks."""
    return sorted(map(Sealed._make, await session.rows(_QUESTIONS, room=room.key, serial=serial)))


async def keep(session: Session, room: Room, packed: Mapping[int, bytes], question: bool) -> None:
    """A question's vector replaces any other, and is replaced by none."""
    rows = [
        {
            "room": room.key,
            "number": number,
            "question": question,
            "vector": session.cipher.seal(b64encode(vector).decode(), _place(room, number)),
        }
        for number, vector in packed.items()
    ]
    await session.run(_REPLACED, in_room=room.key, numbers=list(packed))
    await session.run_many(_addition(session.upsert), rows)


@cache
def _addition(upsert: Upsert) -> Executable:
    return upsert(vectors).on_conflict_do_nothing()


async def remove(session: Session, room: Room, number: int) -> None:
    await session.run(delete(vectors).filter_by(room=room.key, number=number))


async def unsearched(session: Session) -> dict[str, int]:
    """By room id: the number after which messages are yet to be searched for questions."""
    behind = select(rooms.c.id, rooms.c.searched).where(rooms.c.searched < rooms.c.last_number)
    return dict(map(tuple, await session.rows(behind)))


async def mark_searched(session: Session, stretches: Sequence[tuple[Room, int, int]]) -> None:
    """A stretch runs after one number through another. It counts once those before it do."""
    joins = rooms.c.searched.between(bindparam("after"), bindparam("through"))
    change = update(rooms).where(rooms.c.key == bindparam("room"), joins)
    rows = [{"room": room.key, "after": after, "through": last} for room, after, last in stretches]
    await session.run_many(change.values(searched=bindparam("through")), rows)
