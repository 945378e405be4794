"""Detects an outage so long that Telegram has dropped updates, which may include joins."""

from datetime import datetime, timedelta
from time import monotonic

from adapters.clock import clock
from adapters.platform import Host
from adapters.telegram.ids import NAME
from engine.events import JoinsMissed

KEY = f"{NAME}:last-listened"
UPDATES_KEPT = timedelta(hours=24)
NOTE_SECONDS = 600


class Outages:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._noted: float | None = None

    def interrupted(self) -> None:
        self._noted = None

    async def listening(self) -> None:
        """Call whenever Telegram is reached, before its updates are submitted."""
        if self._noted is not None and monotonic() - self._noted < NOTE_SECONDS:
            return
        now = clock.at_latest()
        last = await self._host.recall(KEY) if self._noted is None else None
        if last and now - datetime.fromisoformat(last) > UPDATES_KEPT:
            await self._host.submit([JoinsMissed(room) for room in await self._host.rooms(NAME)])
        await self._host.keep(KEY, now.isoformat())
        self._noted = monotonic()
