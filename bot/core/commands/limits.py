"""How often members may call the bot, counted by the minute."""

from collections import Counter
from datetime import datetime
from enum import Enum, auto

ASSURED = 10  # for each member, however busy the room
PER_MEMBER = 20
PER_ROOM = 60


class Rate(Enum):
    ALLOWED = auto()
    WARNED = auto()  # the first call over the limit
    IGNORED = auto()


class Limits:
    def __init__(self) -> None:
        self._minute: datetime | None = None
        self._rooms: Counter[str] = Counter()
        self._members: Counter[tuple[str, str]] = Counter()
        self._warned: set[tuple[str, str]] = set()

    def judge(self, room: str, member: str, now: datetime) -> Rate:
        minute = now.replace(second=0, microsecond=0)
        if minute != self._minute:
            self._minute = minute
            for counts in (self._rooms, self._members, self._warned):
                counts.clear()
        caller = room, member
        if self._members[caller] < (PER_MEMBER if self._rooms[room] < PER_ROOM else ASSURED):
            self._members[caller] += 1
            self._rooms[room] += 1
            return Rate.ALLOWED
        if caller in self._warned:
            return Rate.IGNORED
        self._warned.add(caller)
        return Rate.WARNED
