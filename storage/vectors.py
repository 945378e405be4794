"""The full encoder's vectors of messages, and how far each room was searched for questions."""

from base64 import b64decode, b64encode
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, delete, select, update

from storage.keys import Cipher
from storage.rooms import Room
from storage.schema import rooms, vectors
from storage.session import Session, insert_if_new

Key = tuple[int, int]  # a room's key, and a message's number

_AMONG = select(*vectors.c["room", "number", "vector"]).where(
    vectors.c.room.in_(bindparam("rooms")), vectors.c.number.in_(bindparam("numbers"))
)
_QUESTIONS = select(*vectors.c["serial", "number", "vector"]).where(
    vectors.c.room == bindparam("room"), vectors.c.question, vectors.c.serial > bindparam("serial")
)
_REPLACED = delete(vectors).filter_by(
    room=bindparam("room"), number=bindparam("number"), question=False
)
_SEARCHED = (
    update(rooms)
    .where(rooms.c.key == bindparam("room"))
    .where(rooms.c.searched.between(bindparam("after"), bindparam("through")))
    .values(searched=bindparam("through"))
)


class Sealed(NamedTuple):
    serial: int
    number: int
    vector: bytes


def _place(room_key: int, number: int) -> str:
    return f"vector {room_key} {number}"


def _open(cipher: Cipher, room_key: int, number: int, sealed: bytes) -> bytes:
    return b64decode(cipher.open(sealed, _place(room_key, number)))


def unseal(cipher: Cipher, room: Room, rows: Sequence[Sealed]) -> list[bytes]:
    return [_open(cipher, room.key, row.number, row.vector) for row in rows]


async def load(session: Session, keys: Collection[Key]) -> dict[Key, bytes]:
    # SQLite uses no index for a list of pairs, so this asks for each number in each room.
    wanted = set(keys)
    room_keys, numbers = {room for room, _ in wanted}, {number for _, number in wanted}
    return {
        (room, number): _open(session.cipher, room, number, sealed)
        for room, number, sealed in await session.rows(
            _AMONG, rooms=[*room_keys], numbers=[*numbers]
        )
        if (room, number) in wanted
    }


async def questions_after(session: Session, room: Room, serial: int) -> list[Sealed]:
    """Serials only grow, so an index in memory can ask for just what it lacks."""
    return sorted(map(Sealed._make, await session.rows(_QUESTIONS, room=room.key, serial=serial)))


async def keep(session: Session, packed: Mapping[Key, bytes], question: bool) -> None:
    """A question's vector replaces any other, and is replaced by none."""
    rows = [
        {
            "room": room,
            "number": number,
            "question": question,
            "vector": session.cipher.seal(b64encode(vector).decode(), _place(room, number)),
        }
        for (room, number), vector in packed.items()
    ]
    await session.run_many(_REPLACED, [{"room": room, "number": number} for room, number in packed])
    await session.run_many(insert_if_new(session.upsert, vectors), rows)


async def remove(session: Session, room: Room, number: int) -> None:
    await session.run(delete(vectors).filter_by(room=room.key, number=number))


async def unsearched(session: Session) -> dict[str, int]:
    """By room id: the number after which messages are yet to be searched for questions."""
    behind = select(rooms.c.id, rooms.c.searched).where(rooms.c.searched < rooms.c.last_number)
    return dict(map(tuple, await session.rows(behind)))


async def mark_searched(session: Session, stretches: Sequence[tuple[Room, int, int]]) -> None:
    """A stretch runs after one number through another. It counts once those before it do."""
    rows = [{"room": room.key, "after": after, "through": last} for room, after, last in stretches]
    await session.run_many(_SEARCHED, rows)
