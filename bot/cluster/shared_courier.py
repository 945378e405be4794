"""Delivers one gateway's part of the outbox."""

import secrets
from collections.abc import Iterable
from datetime import timedelta

from adapters.clock import clock
from adapters.platform import LivePlatform
from bot.core.courier import Courier
from bot.core.platforms import ByPrefix
from storage import delivery
from storage.database import Database
from storage.delivery import Queue
from storage.outbox import Entry


class Served(ByPrefix[LivePlatform]):
    """The rooms that this gateway reaches now."""

    def __init__(self, platforms: Iterable[LivePlatform]) -> None:
        super().__init__(platforms)
        self.held: set[str] = set()  # the platforms whose lease it holds

    def __contains__(self, room_id: str) -> bool:
        if not super().__contains__(room_id):
            return False
        return self[room_id].name in self.held and self[room_id].serves(room_id)


class SharedCourier(Courier):
    """Takes a lease on each post, in case two gateways both believe that they serve its room."""

    def __init__(self, database: Database, served: Served, lease: timedelta) -> None:
        super().__init__(database, served, clock)
        self._lease = lease
        self._name = secrets.token_hex(8)

    async def _next(self, queue: Queue) -> Entry | None:
        if queue.room_id not in self._platforms:
            return None
        async with self._database.write() as session:
            now = self._clock()
            return await delivery.lease_next(session, queue, self._name, now, now + self._lease)
