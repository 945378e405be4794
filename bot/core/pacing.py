"""Spaces out the posts to subscribers, so that they leave most of a rate limit to the answers."""

from asyncio import Lock, sleep
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

from adapters.platform import RetryLater


class Pace:
    """One post at a time for a whole platform. Rooms take turns, since the lock is fair."""

    def __init__(self, seconds_apart: float) -> None:
        self._seconds_apart = seconds_apart
        self._lock = Lock()
        self._next = 0.0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._lock:
            await sleep(self._next - monotonic())
            self._next = monotonic() + self._seconds_apart
            try:
                yield
            except RetryLater as error:
                # The limit that was reached may be the whole platform's.
                self._next = max(self._next, monotonic() + (error.seconds or 0))
                raise
