"""Owns the side jobs that must neither delay updates nor end the connection."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any, TypeVar

from adapters.platform import SendError

log = logging.getLogger(__name__)
Result = TypeVar("Result")


class Background:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, job: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        task = asyncio.create_task(job, name=getattr(job, "__qualname__", None))
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.remove(task)
        if not task.cancelled() and (error := task.exception()):
            # Only a SendError's text is known to be free of members' words.
            reason = error if isinstance(error, SendError) else type(error).__name__
            log.warning("%s failed: %s", task.get_name(), reason)
