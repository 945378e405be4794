"""What differs between the service as the only process, and as one worker among several."""

import logging
from typing import Protocol

from bot.service.tasks import Tasks
from engine.events import Event

log = logging.getLogger(__name__)

ATTEMPTS = 3  # at an event that fails by its own fault


class Outlet(Protocol):
    """Whoever sees to it that the outbox is delivered. Call it after the commit."""

    tasks: Tasks

    def wake(self, room_id: str) -> None: ...

    async def wake_all(self) -> None: ...

    async def finish(self) -> None: ...


class Duty:
    """That of the only process."""

    def __init__(self, courier: Outlet) -> None:
        self.courier = courier

    def covers(self, room_id: str) -> bool:
        """Whether the room's scheduled work is this process's."""
        return True

    async def give_up(self, event: Event, error: Exception) -> None:
        """After the last attempt. If this raises, the event comes again."""
        log.error("Left out a %s event of %s", type(event).__name__, event.room, exc_info=error)
