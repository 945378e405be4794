"""Background work that has an owner, so that it is awaited and its failure is logged."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from storage.database import StorageUnavailable

log = logging.getLogger(__name__)


class Tasks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()
        self._timers: dict[str, asyncio.TimerHandle] = {}

    def __len__(self) -> int:
        return len(self._running)

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)

    def call_later(self, name: str, seconds: float, callback: Callable[[], None]) -> None:
        """Replaces the timer of that name. `drain` does not wait for it; `cancel` stops it."""
        if name in self._timers:
            self._timers[name].cancel()

        def fire() -> None:
            del self._timers[name]
            callback()

        self._timers[name] = asyncio.get_running_loop().call_later(seconds, fire)

    async def drain(self) -> None:
        while self._running:
            await asyncio.wait(self._running)

    async def drain_for(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.drain(), seconds)

    async def cancel(self) -> None:
        while self._timers:
            self._timers.popitem()[1].cancel()
        for task in self._running:
            task.cancel()
        await self.drain()

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, StorageUnavailable):
            log.warning("A background task broke off: %s", error)
        elif error:
            log.error("A background task failed", exc_info=error)
