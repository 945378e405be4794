"""Tells the bot who cannot read back in a channel that denies Read Message History.

Such a member sees only what arrives while they watch, as if they had joined a moment ago.
"""

from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta

from adapters.clock import clock
from adapters.platform import SendError
from engine.events import ONLOOKER, ButtonPressed, Command, Event, HistoryGranted, MemberJoined

CanRead = Callable[[str, str], Awaitable[bool]]

_CLOCK_SKEW = timedelta(minutes=1)


async def as_joins(room: str, events: Sequence[Event], can_read: CanRead) -> list[Event]:
    """The joins to submit before these events, so that nothing is quoted to a denied member."""
    denied = [ONLOOKER]
    granted: list[Event] = []
    for caller in {event.author for event in events if isinstance(event, Command | ButtonPressed)}:
        try:
            allowed = await can_read(room, caller)
        except SendError:
            allowed = False
        if allowed:
            granted.append(HistoryGranted(room, caller))
        else:
            denied.append(caller)
    soon = clock.at_latest() + _CLOCK_SKEW
    return [*granted, *(MemberJoined(room, member, soon) for member in denied)]
