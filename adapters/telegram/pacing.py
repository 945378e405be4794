"""Keeps posts under Telegram's rate limits."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

from cachetools import FIFOCache

from adapters.platform import RetryLater

POSTS_PER_SECOND = 30
# A post that must wait longer goes back to the outbox, where it can still be erased or dropped.
LONGEST_WAIT = 1.0


class _Window:
    """At most `count` posts in any `seconds`."""

    def __init__(self, count: int, seconds: float) -> None:
        self.times: deque[float] = deque(maxlen=count)
        self.closed_until = 0.0
        self._seconds = seconds

    def wait(self) -> float:
        full = len(self.times) == self.times.maxlen
        return max(self.closed_until, self.times[0] + self._seconds if full else 0) - monotonic()


class Pace:
    def __init__(self, posts_per_minute: int) -> None:
        self._count = posts_per_minute
        self._overall = _Window(POSTS_PER_SECOND, 1)
        self._chats: FIFOCache[int, _Window] = FIFOCache(10_000)

    @asynccontextmanager
    async def turn(self, chat: int) -> AsyncIterator[None]:
        """Wait for room for one post or edit, or raise `RetryLater`."""
        # Telegram allows bursts, so a direct chat's one post a second is kept on average.
        window = self._chats.get(chat) or _Window(self._count, 60 if chat < 0 else self._count)
        self._chats[chat] = window
        while (wait := max(window.wait(), self._overall.wait())) > 0:
            if wait > LONGEST_WAIT:
                raise RetryLater("keeping under Telegram's rate limit", wait)
            await asyncio.sleep(wait)
        window.times.append(monotonic())
        self._overall.times.append(monotonic())
        try:
            yield
        except RetryLater as failure:
            # Telegram's "retry after" holds for the chat's other posts too.
            window.closed_until = max(window.closed_until, monotonic() + (failure.seconds or 0))
            raise
