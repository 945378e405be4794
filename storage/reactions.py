"""Members' reactions to stored messages."""

from collections import Counter, defaultdict
from collections.abc import Collection

from sqlalchemy import delete, select

from engine.events import Reacted
from storage.rooms import Room
from storage.schema import reactions
from storage.session import Session, in_lists

_PLACE = "reaction"


async def record(session: Session, room: Room, number: int, reaction: Reacted) -> None:
    cipher = session.cipher
    key = {
        "room": room.key,
        "number": number,
        "member": cipher.hash(reaction.author),
        # Salted with the message, or counting equal hashes would give the emoji away.
        "emoji_digest": cipher.hash(f"{room.key} {number} {reaction.emoji}"),
    }
    if reaction.added:
        row = {**key, "emoji": cipher.seal(reaction.emoji, _PLACE), "id": reaction.id}
        await session.run(session.upsert(reactions).values(row).on_conflict_do_nothing())
    else:
        await session.run(delete(reactions).filter_by(**key))


async def count(session: Session, room: Room, number: int) -> Counter[str]:
    sealed = await session.column(select(reactions.c.emoji).filter_by(room=room.key, number=number))
    return Counter(session.cipher.open(emoji, _PLACE) for emoji in sealed)


async def given(
    session: Session, room: Room, numbers: Collection[int]
) -> dict[int, list[tuple[str, str]]]:
    """By message number: who reacted, as a keyed hash, and with what."""
    query = select(reactions.c.number, reactions.c.member, reactions.c.emoji).filter_by(
        room=room.key
    )
    found = defaultdict(list)
    for part in in_lists(numbers):
        for number, member, emoji in await session.rows(query.where(reactions.c.number.in_(part))):
            found[number].append((member, session.cipher.open(emoji, _PLACE)))
    return found
