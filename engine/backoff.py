"""Exponential backoff: the pauses between attempts at something that keeps failing."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from engine.errors import describe

log = logging.getLogger(__name__)

T = TypeVar("T")


class Backoff:
    def __init__(self, first: float = 0.1, longest: float = 30.0) -> None:
        self._first, self._longest = first, longest
        self.failures = 0

    def pause_after(self, failures: int) -> float:
        return min(self._first * 2.0 ** min(failures, 64), self._longest)

    def next_pause(self) -> float:
        self.failures += 1
        return self.pause_after(self.failures - 1)

    def reset(self) -> None:
        self.failures = 0


async def retry(
    what: str, attempt: Callable[[], Awaitable[T]], on: type[Exception] = Exception
) -> T:
    """Repeat the attempt for as long as it raises `on`."""
    backoff = Backoff()
    while True:
        try:
            return await attempt()
        except on as error:
            log.warning("%s failed (%s); trying again", what, describe(error))
        await asyncio.sleep(backoff.next_pause())
