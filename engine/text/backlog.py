"""The one queue in front of the full encoder, which is far slower than a busy room."""

import asyncio
import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count

import numpy as np
from numpy.typing import NDArray

from engine.text.encoder import WIDTH

Vectors = NDArray[np.float32]
LIMIT = 2000  # texts: about half a minute of one core
SLICE = 16  # texts encoded before a more urgent caller may step in


class Urgency(IntEnum):
    COMMAND = 0
    QUESTION = 1
    REST = 2


@dataclass(order=True, slots=True)
class _Job:
    urgency: Urgency
    serial: int
    texts: Sequence[str] = field(compare=False)
    result: asyncio.Future[Vectors] = field(compare=False)
    done: list[Vectors] = field(compare=False, default_factory=list)


class Backlog:
    """Encodes on one thread at a time, so that linking always has a core."""

    def __init__(self, encode: Callable[[Sequence[str]], Vectors], limit: int = LIMIT) -> None:
        self._encode, self._limit = encode, limit
        self._jobs: list[_Job] = []
        self._serials = count()
        self._worker: asyncio.Task[None] | None = None

    async def encode(self, texts: Sequence[str], urgency: Urgency) -> Vectors | None:
        """A unit row for each text, or None at once when too much is ahead of them.

        Only work that is at least as urgent counts, so the rest can never crowd out a command.
        """
        if not texts:
            return np.empty((0, WIDTH), np.float32)
        ahead = sum(len(job.texts) for job in self._jobs if job.urgency <= urgency)
        if ahead + len(texts) > self._limit:
            return None
        result = asyncio.get_running_loop().create_future()
        job = _Job(urgency, next(self._serials), texts, result)
        heapq.heappush(self._jobs, job)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await job.result

    async def _work(self) -> None:
        while self._jobs:
            job = self._jobs[0]
            if job.result.done():  # finished, failed, or its caller was cancelled
                heapq.heappop(self._jobs)
                continue
            try:
                job.done.append(await asyncio.to_thread(self._encode, job.texts[:SLICE]))
            except Exception as error:
                if not job.result.done():
                    job.result.set_exception(error)
                continue
            job.texts = job.texts[SLICE:]
            if not job.texts and not job.result.done():
                job.result.set_result(np.concatenate(job.done))
