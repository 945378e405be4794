"""Time, and work that waits for it. Nothing else in the bot reads the system's clock."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta

log = logging.getLogger(__name__)

Clock = Callable[[], datetime]
Job = Callable[[datetime], Awaitable[datetime]]  # given the time, says when to run it again

_RETRY = timedelta(minutes=1)


def wall_clock() -> datetime:
    return datetime.now(UTC)


class SetClock:
    """A clock that stands where it is put, for replays and tests."""

    def __init__(self, now: datetime) -> None:
        self.now = now

    def __call__(self) -> datetime:
        return self.now


class Schedule:
    """Each job first runs at the start, to make up for what it missed while the bot was down."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._due: dict[Job, datetime] = {}

    def add(self, job: Job) -> None:
        self._due[job] = self._clock()

    @property
    def next_due(self) -> datetime:
        return min(self._due.values())

    async def run_due(self) -> None:
        for job, due in list(self._due.items()):
            if due <= (now := self._clock()):
                try:
                    self._due[job] = await job(now)
                except Exception:
                    log.exception("A scheduled job failed, and will be tried again")
                    self._due[job] = now + _RETRY

    async def follow_clock(self) -> None:
        while True:
            await self.run_due()
            await asyncio.sleep(1)
