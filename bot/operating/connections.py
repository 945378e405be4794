"""Keeps the platforms connected, each apart from the others."""

import asyncio
import logging
import time

from adapters.platform import Host, Platform
from bot.core.metrics import Metrics
from engine.backoff import Backoff
from engine.errors import UserError, describe

log = logging.getLogger(__name__)

FIRST_PAUSE = 1.0
# Discord resets the token of a bot that logs in more than 1,000 times a day.
LONGEST_PAUSE = 300.0


class Connections:
    def __init__(self, host: Host, metrics: Metrics, platforms: int) -> None:
        self._host, self._metrics, self._platforms = host, metrics, platforms
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._failures: list[str] = []
        self._all_failed = asyncio.Event()

    def start(self, platform: Platform) -> None:
        if platform.name not in self._tasks:
            self._tasks[platform.name] = asyncio.create_task(self._run(platform))

    async def stop(self, platform: Platform) -> None:
        task = self._tasks.get(platform.name)
        if task and task.cancel():
            await asyncio.wait([self._tasks.pop(platform.name)])
            self._metrics.running.pop(platform.name, None)

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def watch(self) -> None:
        """Raises `UserError` once no platform can go on without the operator."""
        await self._all_failed.wait()
        raise UserError(" ".join(self._failures))

    async def _run(self, platform: Platform) -> None:
        self._failures.append(await self._keep_running(platform))
        if len(self._failures) == self._platforms:
            self._all_failed.set()
        else:
            log.error("Stopped serving %s: %s", platform.name, self._failures[-1])

    async def _keep_running(self, platform: Platform) -> str:
        """Reconnect with backoff. Return only for a failure that the operator must mend."""
        backoff = Backoff(FIRST_PAUSE, LONGEST_PAUSE)
        while True:
            started = time.monotonic()
            log.info("Connecting to %s", platform.name)
            try:
                with self._metrics.while_running(platform.name):
                    await platform.run(self._host)
                cause = "the connection ended"
            except UserError as error:
                return str(error)
            except Exception as error:
                cause = describe(error)
            if time.monotonic() - started > LONGEST_PAUSE:
                backoff.reset()
            pause = backoff.next_pause()
            log.warning("%s failed (%s); trying again in %.0f s", platform.name, cause, pause)
            await asyncio.sleep(pause)
