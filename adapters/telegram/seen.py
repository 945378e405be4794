"""Which of a room's messages the bot has received, and so should be able to see."""

from collections import deque

from cachetools import FIFOCache

from adapters.platform import Host
from adapters.telegram.ids import NAME

LATEST = 5


class SeenMessages:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._first: dict[str, int] = {}
        self._latest: FIFOCache[str, deque[int]] = FIFOCache(10_000)

    async def first(self, room: str) -> int | None:
        """The first message received. Telegram may report older, imported ones as not found."""
        if room not in self._first and (kept := await self._host.recall(_key(room))):
            self._first[room] = int(kept)
        return self._first.get(room)

    def latest(self, room: str) -> list[int]:
        """Newest first."""
        return list(self._latest.get(room) or ())

    async def add(self, room: str, message: int) -> None:
        latest = self._latest.get(room) or deque(maxlen=LATEST)
        latest.appendleft(message)
        self._latest[room] = latest
        if await self.first(room) is None:
            await self._host.keep(_key(room), str(message))
            self._first[room] = message

    async def forget(self, room: str) -> None:
        await self._host.keep(_key(room), None)
        self._first.pop(room, None)
        self._latest.pop(room, None)


def _key(room: str) -> str:
    return f"{NAME}:first-message:{room}"
