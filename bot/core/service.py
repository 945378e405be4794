"""The whole bot behind the `Host` that adapters see."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial

from bot.core.admission import Approvals
from bot.core.analysis import Analyses
from bot.core.commands.direct import DirectCalls
from bot.core.commands.dispatch import Dispatcher
from bot.core.commands.recent_views import RecentViews
from bot.core.core import Core
from bot.core.courier import Courier
from bot.core.expiry import Expiry
from bot.core.feature import Feature
from bot.core.handling import FailedErasures, handle
from bot.core.host import STOP_GRACE_SECONDS, HostBase
from bot.core.inbox import Inbox
from bot.core.ingest import take_messages
from bot.core.linking.linking import Linking
from bot.core.linking.review import Reviews
from bot.core.linking.tuning import Tunings
from bot.core.schedule import POLL_EVERY
from bot.core.vectors import MessageVectors
from engine.events import Event
from engine.stream import Stream
from engine.tasks import Tasks
from storage import rooms
from storage.session import Session

CORE = Feature(
    components=(
        Linking,
        Reviews,
        Tunings,
        MessageVectors,
        Analyses,
        Approvals,
        Expiry,
        Dispatcher,
        RecentViews,
        FailedErasures,
    )
)


class Service(HostBase):
    def __init__(self, core: Core) -> None:
        super().__init__(core.database, core.commands, core.policy)
        self._direct = DirectCalls(
            core.database, core.commands, core.platforms, core.clock, self.submit
        )
        self.core = core
        self._stream = Stream(partial(take_messages, core), partial(handle, core))
        self.inbox = Inbox(core, self._stream)
        core.wait_for_changes = self.inbox.wait_for_changes

    async def start(self) -> None:
        await self.core.eraser.start()
        self.core.database.sequences.on_foreign_write.append(self._forget)
        await self.inbox.resume(self.core.node.owns)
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
            await self.inbox.accept(events)

    def hurry(self) -> None:
        self._stream.hurry()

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
        await self.inbox.tasks.cancel()
        await self._stream.close()
        for tasks in self._tasks():
            await tasks.cancel()

    def _tasks(self) -> list[Tasks]:
        components = (each.tasks for each in self.core.components)
        return [self.inbox.tasks, *components, self.core.courier.tasks]

    async def _forget(self, session: Session, scopes: Collection[str]) -> None:
        """Another process has written to these rooms, so the caches may be out of date."""
        self.core.forget(set(await rooms.keys_within(session, scopes)))
