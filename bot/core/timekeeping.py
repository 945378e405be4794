"""Carries the checked time over restarts and to the workers, and reports a wrong clock."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime, timedelta
from time import monotonic

from adapters.catalog import ADAPTERS
from adapters.clock import TOLERANCE, CheckedClock
from bot.core.views.text import counted
from storage import messages, values
from storage.database import Database, StorageUnavailable

log = logging.getLogger(__name__)

CLOCK_FIX = "have the wrong clock set by NTP, as with `timedatectl set-ntp true`"
SAVE_SECONDS = 30.0
_LOOK_SECONDS = 0.5
_FRESH_SECONDS = 10.0
_WORKER_WAIT_SECONDS = 5.0


def describe_error(platform: str, seconds: float) -> str | None:
    """None if the machine's clock is right, as far as can be told."""
    if abs(seconds) <= TOLERANCE:
        return None
    units = (("day", 86400), ("hour", 3600), ("minute", 60))
    unit, length = next((each for each in units if abs(seconds) >= 2 * each[1]), units[-1])
    size = counted(round(abs(seconds) / length), unit)
    side = "ahead of" if seconds > 0 else "behind"
    return f"this machine's clock is {size} {side} {platform.title()}'s"


class Timekeeper:
    def __init__(self, database: Database, clock: CheckedClock) -> None:
        self._database, self._clock = database, clock
        # Called once the time is first confirmed, and whenever it is corrected.
        self.on_change: list[Callable[[], Awaitable[None]]] = []
        self._stored: dict[str, datetime] = {}
        self._stored_at = self._saved_at = float("-inf")  # on the monotonic clock
        self._wrong: set[str] = set()
        self._announced: tuple[bool, float] | None = None

    async def start(self) -> None:
        """Start the clock from the last time known to have passed, whatever the machine says."""
        await self._load()
        known = max(self._stored.values(), default=None)
        async with self._database.read() as session:
            known = known or await messages.newest_time(session)
        self._clock.reset(known)

    async def lead(self, save_seconds: float) -> None:
        """Keep saving the checked time. Run by a process that is connected to platforms."""

        async def save() -> None:
            if self._clock.sources and monotonic() - self._saved_at >= save_seconds:
                now, sources = self._clock().isoformat(), self._clock.sources
                async with self._database.write() as session:
                    for platform in sources:
                        await values.keep(session, _key(platform), now)
                self._saved_at = monotonic()

        await self._repeat(save)

    async def follow(self) -> None:
        """Keep reading the time that the gateways save. Run by a worker."""
        await self._repeat(self._listen)

    async def wait_for_a_gateway(self) -> None:
        """Wait briefly if this clock may be fast, as it would take new commands for stale."""
        deadline = monotonic() + _WORKER_WAIT_SECONDS
        while monotonic() < deadline:
            if self._clock.at_latest() - self._clock() <= timedelta(seconds=TOLERANCE):
                return
            await asyncio.sleep(_LOOK_SECONDS)

    async def _repeat(self, exchange: Callable[[], Awaitable[None]]) -> None:
        while True:
            self._report()
            with suppress(StorageUnavailable):
                await exchange()
                await self._announce()
            await asyncio.sleep(_LOOK_SECONDS)

    async def _load(self) -> None:
        started = monotonic()
        async with self._database.read() as session:
            texts = {name: await values.recall(session, _key(name)) for name in ADAPTERS}
        self._stored = {name: datetime.fromisoformat(text) for name, text in texts.items() if text}
        self._stored_at = started

    async def _listen(self) -> None:
        """Trust a stored time only if it was written since the previous, recent, read."""
        before, looked = self._stored, self._stored_at
        await self._load()
        if monotonic() - looked < _FRESH_SECONDS:
            for platform, now in self._stored.items():
                if now != before.get(platform):
                    self._clock.confirm(platform, now)

    async def _announce(self) -> None:
        confirmed, offset = bool(self._clock.sources), self._clock().timestamp() - monotonic()
        was = self._announced
        if was is None or was[0] != confirmed or abs(was[1] - offset) > TOLERANCE:
            for listener in self.on_change:
                await listener()
            self._announced = confirmed, offset

    def _report(self) -> None:
        for platform, seconds in self._clock.errors().items():
            error = describe_error(platform, seconds)
            if error and platform not in self._wrong:
                self._wrong.add(platform)
                now = f"{self._clock():%Y-%m-%d %H:%M} UTC"
                log.warning("Taking the time to be %s, as %s; %s", now, error, CLOCK_FIX)
            elif platform in self._wrong and abs(seconds) < TOLERANCE / 2:
                self._wrong.remove(platform)
                log.info("This machine's clock agrees with %s's again", platform.title())


def _key(platform: str) -> str:
    return f"clock:{platform}"
