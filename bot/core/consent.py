"""Whose messages may be read."""

from datetime import datetime

from bot.settings.room import RoomSettings
from storage.members import Consent


def may_read(settings: RoomSettings, choice: Consent | None, time: datetime | None = None) -> bool:
    """Whether a member who made this choice is read: now, or in a message sent at `time`."""
    if settings.consent == "notice":
        return choice is None or choice.agreed
    return choice is not None and choice.agreed and (time is None or time >= choice.time)
