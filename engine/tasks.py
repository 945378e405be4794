"""Background work that has an owner, so that it is awaited and its failure is logged."""

import asyncio
import logging
import traceback
from collections.abc import Callable, Coroutine
from contextlib import suppress
from contextvars import Context
from typing import Any, TypeVar

from engine.errors import ExpectedError, describe

log = logging.getLogger(__name__)

T = TypeVar("T")


def log_failure(what: str, error: BaseException) -> None:
    if isinstance(error, ExpectedError):
        log.warning("%s failed: %s", what, error)
    else:
        frames = "".join(traceback.format_tb(error.__traceback__))
        log.error("%s failed with %s\n%s", what, describe(error), frames)


class Tasks:
    """Unlike in a `TaskGroup`, a task that fails does not end the others."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._draining = 0
        self._awaited = asyncio.Event()

    def __len__(self) -> int:
        return len(self._running)

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        # A fresh context, so that the task does not inherit its starter's context variables.
        task = asyncio.create_task(
            work, name=getattr(work, "__qualname__", None), context=Context()
        )
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    def call_later(self, name: str, seconds: float, callback: Callable[[], object]) -> None:
        """Replaces the timer of that name. `drain` does not wait for it; `cancel` stops it."""
        if name in self._timers:
            self._timers[name].cancel()

        def fire() -> None:
            del self._timers[name]
            callback()

        self._timers[name] = asyncio.get_running_loop().call_later(seconds, fire)

    async def linger(self, seconds: float) -> None:
        """Let work gather into a batch. The wait ends as soon as someone calls `drain`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._awaited.wait()

    async def drain(self) -> None:
        self._draining += 1
        self._awaited.set()
        try:
            while self._running:
                await asyncio.wait(self._running)
        finally:
            self._draining -= 1
            if not self._draining:
                self._awaited.clear()

    async def drain_for(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.drain(), seconds)

    async def cancel(self) -> None:
        while self._timers:
            self._timers.popitem()[1].cancel()
        while self._running:  # a task may start another as it ends
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_failure(task.get_name(), error)
