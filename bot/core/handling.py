"""Handles one event that is not a message, and decides what becomes of one that keeps failing."""

from datetime import datetime

from bot.core import changes
from bot.core.commands.dispatch import Dispatcher, erases
from bot.core.commands.recent_views import RecentViews
from bot.core.core import Core
from bot.core.feature import Component
from bot.core.linking.review import Reviews
from bot.core.node import ATTEMPTS
from bot.core.schedule import NEVER
from engine.backoff import Backoff
from engine.events import ButtonPressed, Command, Edited, Event
from engine.tasks import log_failure
from storage import inbox
from storage.database import StorageUnavailable

_BACKOFF = Backoff(first=0.1, longest=600)


async def handle(core: Core, event: Event) -> None:
    """Raises only if storage is unavailable, when the event is not at fault."""
    for attempt in range(1, ATTEMPTS + 1):
        try:
            return await _attempt(core, event)
        except StorageUnavailable:
            raise
        except Exception as error:
            if attempt == ATTEMPTS and erases(core, event):
                await core.get(FailedErasures).add(event)
            elif attempt == ATTEMPTS:
                await core.node.give_up(event, error)


async def _attempt(core: Core, event: Event) -> None:
    for component in core.components:
        event = await component.translate(event)
    if isinstance(event, Command | ButtonPressed):
        await core.get(Dispatcher).take(event)
    else:
        core.get(RecentViews).hear(event)
        if isinstance(event, (Edited, *changes.ERASING)):
            # Otherwise the links would depend on whether the review had run before the change.
            await core.get(Reviews).catch_up(event.room)
        await changes.apply(core, event)
    if isinstance(event, Edited):
        for component in core.components:
            await component.on_edit(event)


class FailedErasures(Component):
    """Retries them until they succeed. Their room goes on, but nothing in it is quoted."""

    async def add(self, event: Event) -> None:
        async with self.core.database.write(event.room) as session:
            [serial] = await inbox.add(session, [event], failed=True)
        self._retry_later(serial, event, failures=0)

    async def run_job(self, now: datetime) -> datetime:
        async with self.core.database.read() as session:
            for serial, event in await inbox.waiting(session, failed=True):
                self._retry_later(serial, event, failures=0)
        return NEVER

    def take_over(self) -> None:
        self.wake()

    def _retry_later(self, serial: int, event: Event, failures: int) -> None:
        def start() -> None:
            if self.core.node.owns(event.room):
                self.tasks.start(self._retry(serial, event, failures))

        self.tasks.call_later(str(serial), _BACKOFF.pause_after(failures), start)

    async def _retry(self, serial: int, event: Event, failures: int) -> None:
        try:
            await _attempt(self.core, event)
            async with self.core.database.write() as session:
                await inbox.remove(session, [serial])
        except Exception as error:
            log_failure(f"An erasure in {event.room}, which will be tried again,", error)
            self._retry_later(serial, event, failures + 1)
