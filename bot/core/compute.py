"""The one way to run model work: off the event loop, and never in the way of a quick command.

Every command starts out as a quick one. If it reaches model work, `NeedsModel` is raised, and the
dispatcher runs it again in the queue for slow commands. So no command has to declare itself slow.
"""

import asyncio
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from bot.core.memory import release_freed_memory

T = TypeVar("T")

_LARGE_JOB_SECONDS = 0.05  # a shorter job frees too little to be worth a millisecond
_quick = ContextVar("quick", default=False)
# Apart from asyncio's own pool, which storage needs. Threads start on first use.
_threads = ThreadPoolExecutor(6, "model")


class NeedsModel(Exception):
    """Model work was asked for where it would hold up quick commands, or other writers."""


@contextmanager
def without_model_work() -> Iterator[None]:
    token = _quick.set(True)
    try:
        yield
    finally:
        _quick.reset(token)


def allow_model_work() -> None:
    """Call before waiting for a model in any other way than `compute`."""
    if _quick.get():
        raise NeedsModel


async def compute(work: Callable[..., T], *arguments: Any) -> T:
    allow_model_work()
    context = copy_context()  # which holds the language of the post that is being made
    loop = asyncio.get_running_loop()
    return await loop.run_in_executor(_threads, context.run, _run, work, *arguments)


def _run(work: Callable[..., T], *arguments: Any) -> T:
    started = time.thread_time()
    result = work(*arguments)
    if time.thread_time() - started > _LARGE_JOB_SECONDS:
        release_freed_memory()
    return result
