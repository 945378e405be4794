"""Puts in the erasure log what, besides erasures, a restored backup must not forget."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.core.eraser import Eraser
from engine.events import ONLOOKER
from engine.messages import Message
from storage import restoring
from storage.erasure_log import Erasure, Presence, Setting
from storage.session import Session

# An older value of one of these would show, read or erase what the room has chosen to protect.
_GUARDING_SETTINGS = ("history", "consent", "answers", "retention_days")


async def log_setting(eraser: Eraser, session: Session, setting: Setting) -> None:
    if setting.key in _GUARDING_SETTINGS:
        await eraser.record(session, setting)


async def log_edit(eraser: Eraser, session: Session, old: Message, new: Message) -> None:
    """The log holds no text, so a restore erases an edited message unless the edit only added."""
    if old.text not in new.text or old.spoilers != new.spoilers:
        await eraser.record(session, Erasure(old.room, (old.room,), ids=(old.id,), edited=True))


@asynccontextmanager
async def logging_audience(
    eraser: Eraser, session: Session, room_id: str, member: str | None = None
) -> AsyncIterator[None]:
    """Log how the block changes what the room hides, and whether the member is in it."""
    hashed = None if member is None else session.cipher.hash(member)
    before = await restoring.audience(session, room_id, hashed)
    yield
    if member == ONLOOKER and any(isinstance(each, Presence) for each in before):
        return  # it rejoins before every batch of events, so one entry is enough
    for state in await restoring.audience(session, room_id, hashed):
        if state not in before:
            await eraser.record(session, state)
