"""The whole bot behind the `Host` that adapters see."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial

from bot.core import changes
from bot.core.admission import Approvals
from bot.core.analysis import Analyses
from bot.core.commands.dispatch import Dispatcher, erases
from bot.core.core import Core
from bot.core.courier import Courier
from bot.core.expiry import Expiry
from bot.core.feature import Feature
from bot.core.host import STOP_GRACE_SECONDS, HostBase
from bot.core.ingest import take_messages
from bot.core.linking.linking import Linking
from bot.core.linking.tuning import Tunings
from bot.core.node import ATTEMPTS
from bot.core.schedule import POLL_EVERY
from bot.core.vectors import MessageVectors
from engine.events import ButtonPressed, Command, Edited, Event
from engine.stream import Stream
from engine.tasks import Tasks
from storage import rooms
from storage.database import StorageUnavailable
from storage.session import Session

CORE = Feature(
    components=(Linking, Tunings, MessageVectors, Analyses, Approvals, Expiry, Dispatcher)
)


class Service(HostBase):
    def __init__(self, core: Core) -> None:
        super().__init__(core.database, core.commands)
        self.core = core
        self._stream = Stream(partial(take_messages, core), self._handle)

    async def start(self) -> None:
        await self.core.eraser.start()
        self.core.database.sequences.on_foreign_write.append(self._forget)
        await self.core.courier.wake_all()

    async def run(self) -> None:
        """Run the scheduled work until cancelled. A replay drives the schedule itself."""
        self.core.schedule.add(self.poll)
        await self.core.schedule.follow_clock()

    async def poll(self, now: datetime) -> datetime:
        """Other processes approve groups, erase and queue posts too, and word of it can be lost."""
        core = self.core
        await core.eraser.catch_up()
        for component in core.components:
            await component.poll()
        if core.database.shared and isinstance(core.courier, Courier):
            await core.courier.wake_all()
        return now + POLL_EVERY

    async def follow_clock_change(self) -> None:
        for component in self.core.components:
            await component.on_clock_change()
        await self.core.schedule.wake_all()

    async def submit(self, events: Sequence[Event]) -> None:
        with self.metrics.committing(len(events)):
            await self._stream.submit(events)

    async def settle(self) -> None:
        """Wait until everything submitted is handled, answered and sent."""
        await self._stream.drain()
        while busy := next(filter(None, self._tasks()), None):
            await busy.drain()

    async def finish(self) -> None:
        """Give answers under way a moment to go out. The outbox keeps the rest."""
        with suppress(TimeoutError):
            async with asyncio.timeout(STOP_GRACE_SECONDS):
                await self.settle()
        await self.core.courier.finish()

    async def stop(self) -> None:
        await self._stream.close()
        for tasks in self._tasks():
            await tasks.cancel()

    def _tasks(self) -> list[Tasks]:
        return [*(each.tasks for each in self.core.components), self.core.courier.tasks]

    async def _forget(self, session: Session, scopes: Collection[str]) -> None:
        """Another process has written to these rooms, so the caches may be out of date."""
        self.core.forget(set(await rooms.keys_within(session, scopes)))

    async def _handle(self, event: Event, attempt: int = 1) -> None:
        core, dispatcher = self.core, self.core.get(Dispatcher)
        try:
            for component in core.components:
                event = await component.translate(event)
            if isinstance(event, Command | ButtonPressed):
                await dispatcher.take(event)
            else:
                await changes.apply(core, event)
            if isinstance(event, Edited):
                for component in core.components:
                    await component.on_edit(event)
        except Exception as error:
            if isinstance(error, StorageUnavailable) or erases(core, event):
                raise
            if attempt < ATTEMPTS:
                await self._handle(event, attempt + 1)
            else:
                await core.node.give_up(event, error)
