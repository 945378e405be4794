"""Keeps an erased message out when a platform's history, or an import, offers it again.

A tombstone refuses what was sent before its time: one message, one member's, or everyone's.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime

from sqlalchemy import bindparam, delete, or_, select

from engine.messages import Message
from storage import members
from storage.erasure_log import Change, Erasure
from storage.rooms import FOREVER, Room
from storage.schema import tombstones
from storage.session import Session, in_lists

# No platform has longer ids. A forged one could outgrow PostgreSQL's index, and fail for ever.
_LONGEST_ID = 512
_FOUND = select(tombstones).where(tombstones.c.subject.in_(bindparam("subjects")))


async def add_for(session: Session, erasure: Erasure) -> None:
    if erasure.ids:
        real = [each for each in erasure.ids if len(each) <= _LONGEST_ID]
        await _add(session, [_message(erasure.scope, each) for each in real], FOREVER)
    elif erasure.bar_before and erasure.member:
        await add_for_member(session, erasure.scope, erasure.member, erasure.bar_before)
    elif erasure.bar_before:
        await _add(session, [_everyone(erasure.scope)], erasure.bar_before)


async def add_for_member(session: Session, scope: str, member: str, before: datetime) -> None:
    await _add(session, [_member(scope, member)], before)


async def remove_for(session: Session, covered: Iterable[Change]) -> None:
    """Remove the tombstones of erasures that one tombstone for everyone has replaced."""
    for erasure in (each for each in covered if isinstance(each, Erasure) and not each.edited):
        scope, member = erasure.scope, erasure.member
        for subjects in in_lists(_message(scope, each) for each in erasure.ids):
            await session.run(delete(tombstones).where(tombstones.c.subject.in_(subjects)))
        # The tombstone of a member who has opted out stays, since `names_a_member` needs it.
        if member and not await members.find_consent(session, scope, member):
            own = delete(tombstones).filter_by(subject=_member(scope, member))
            await session.run(own.filter_by(before=erasure.bar_before))


async def refuse(session: Session, arriving: Sequence[tuple[Room, Message]]) -> list[bool]:
    """For each message, whether a tombstone keeps it out."""
    asked = []
    for room, message in arriving:
        member = session.cipher.hash(message.author)
        own = (_member(room.id, member), _member(room.group, member))
        asked.append(
            (_message(room.id, message.id), _everyone(room.id), _everyone(room.group), *own)
        )
    found: dict[str, datetime] = {}
    for part in in_lists({subject for subjects in asked for subject in subjects}):
        found.update(await session.rows(_FOUND, subjects=part))
    return [
        any(subject in found and message.time < found[subject] for subject in subjects)
        for (_, message), subjects in zip(arriving, asked, strict=True)
    ]


async def names_a_member(session: Session, room: Room) -> bool:
    """Whether anyone has opted out of the room, or had all their messages there erased."""
    scopes = (_member(scope, "") for scope in (room.id, room.group))
    anyone = or_(*(tombstones.c.subject.startswith(scope, autoescape=True) for scope in scopes))
    return await session.value(select(tombstones.c.subject).where(anyone).limit(1)) is not None


async def _add(session: Session, subjects: Sequence[str], before: datetime) -> None:
    insert = session.upsert(tombstones).on_conflict_do_update(
        index_elements=["subject"], set_={"before": before}, where=tombstones.c.before < before
    )
    await session.run_many(insert, [{"subject": each, "before": before} for each in subjects])


def _message(scope: str, message_id: str) -> str:
    return f"message {scope} {message_id}"


def _member(scope: str, member: str) -> str:
    return f"member {scope} {member}"


def _everyone(scope: str) -> str:
    return f"everyone {scope}"
