"""What differs between running as the only process and as one worker among several."""

import logging
from typing import Protocol

from engine.events import Event
from engine.tasks import Tasks

log = logging.getLogger(__name__)

ATTEMPTS = 3  # for an event that fails while storage is working


class OutboxSender(Protocol):
    """Delivers the outbox, or tells the gateways to. Wake it after the commit."""

    tasks: Tasks

    def wake(self, room_id: str) -> None: ...

    async def wake_all(self) -> None: ...

    async def finish(self) -> None: ...


class Node:
    """The only process: it owns every room. `cluster.worker` overrides that."""

    def __init__(self, courier: OutboxSender) -> None:
        self.courier = courier

    def owns(self, room_id: str) -> bool:
        """Whether this process handles the room's events and scheduled work."""
        return True

    async def give_up(self, event: Event, error: Exception) -> None:
        """Called after the last attempt fails. If this raises, the event is delivered again."""
        log.error("Left out a %s event of %s", type(event).__name__, event.room, exc_info=error)
