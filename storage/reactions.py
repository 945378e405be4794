"""Members' reactions to stored messages."""

from collections import Counter

from sqlalchemy import delete, select

from engine.events import Reacted
from storage.rooms import Room
from storage.schema import reactions
from storage.session import Session

_PLACE = "reaction"


async def record(session: Session, room: Room, number: int, reaction: Reacted) -> None:
    cipher = session.cipher
    key = {
        "room": room.key,
        "number": number,
        "member": cipher.digest(reaction.author),
        # Mixed with the message, or counting equal digests would give the emoji away.
        "emoji_digest": cipher.digest(f"{room.key} {number} {reaction.emoji}"),
    }
    if reaction.added:
        row = {**key, "emoji": cipher.seal(reaction.emoji, _PLACE), "id": reaction.id}
        await session.run(session.upsert(reactions).values(row).on_conflict_do_nothing())
    else:
        await session.run(delete(reactions).filter_by(**key))


async def count(session: Session, room: Room, number: int) -> Counter[str]:
    sealed = await session.column(select(reactions.c.emoji).filter_by(room=room.key, number=number))
    return Counter(session.cipher.open(emoji, _PLACE) for emoji in sealed)
