"""Background work that has an owner, and whose failures are logged without members' text."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

log = logging.getLogger(__name__)

Result = TypeVar("Result")

FIRST_PAUSE = 0.1
LONGEST_PAUSE = 30.0


def log_failure(what: str, error: BaseException) -> None:
    """Logs where it happened but not the error's own words, which may quote a message."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("Discord: %s failed with %s\n%s", what, type(error).__name__, frames)


async def insist(
    what: str, attempt: Callable[[], Awaitable[Result]], on: type[Exception] = Exception
) -> Result:
    """Repeat the attempt, with growing pauses, for as long as it raises `on`."""
    pause = FIRST_PAUSE
    while True:
        try:
            return await attempt()
        except on as error:
            log.warning("Discord: %s failed with %s; trying again", what, type(error).__name__)
        await asyncio.sleep(pause)
        pause = min(2 * pause, LONGEST_PAUSE)


class Tasks:
    """Unlike in a `TaskGroup`, one that fails does not end the others."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def stop(self) -> None:
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_failure("a background task", error)
