"""Time, and work that waits for it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta

from adapters.clock import CheckedClock
from storage.database import StorageUnavailable

log = logging.getLogger(__name__)

Clock = Callable[[], datetime]
Job = Callable[[datetime], Awaitable[datetime]]  # given the time, says when to run it again

POLL_EVERY = timedelta(seconds=2)
NEVER = datetime.max.replace(tzinfo=UTC)
_RETRY = timedelta(minutes=1)
_RETRY_STORAGE = timedelta(seconds=10)


def at_latest(clock: Clock) -> datetime:
    """An upper bound on the time. A checked clock may lag until a platform has confirmed it."""
    return clock.at_latest() if isinstance(clock, CheckedClock) else clock()


class SetClock:
    """A clock that is set by hand, for replays and tests."""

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

    def wake(self, job: Job, within: timedelta = timedelta()) -> None:
        """Run a job sooner than it asked for, since what it waits for has changed."""
        self._due[job] = min(self._due[job], self._clock() + within)

    async def wake_all(self) -> None:
        """Run every job now. After a correction of the clock, their due times are meaningless."""
        self._due = dict.fromkeys(self._due, self._clock())

    @property
    def next_due(self) -> datetime:
        return min(self._due.values())

    async def run_due(self) -> None:
        for job, due in list(self._due.items()):
            if due <= (now := self._clock()):
                self._due[job] = NEVER
                try:
                    again = await job(now)
                except StorageUnavailable as error:
                    log.warning("A scheduled job must wait: %s", error)
                    again = now + _RETRY_STORAGE
                except Exception:
                    log.exception("A scheduled job failed, and will be tried again")
                    again = now + _RETRY
                self._due[job] = min(self._due[job], again)  # it may have been woken meanwhile

    async def follow_clock(self) -> None:
        while True:
            await self.run_due()
            await asyncio.sleep(1)
