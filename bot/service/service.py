"""The whole bot behind the `Host` that adapters see."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from bot.commands import voting
from bot.commands.dispatch import Dispatcher, erases
from bot.digests.publisher import Publisher
from bot.digests.read_ahead import ReadAhead
from bot.service import changes
from bot.service.context import Context
from bot.service.courier import Courier
from bot.service.duty import ATTEMPTS, Duty
from bot.service.eraser import open_eraser
from bot.service.fits import Fits
from bot.service.host import STOP_GRACE_SECONDS, HostBase
from bot.service.intake import take_messages
from bot.service.known_words import KnownWords
from bot.service.lanes import Lanes
from bot.service.platforms import Platforms
from bot.service.regrouping import Regrouper
from bot.service.schedule import DIGESTS, TIDYING, Clock, Schedule, wall_clock
from bot.service.search_indexes import SearchIndexes
from bot.service.tidying import tidy
from bot.service.vectors import MessageVectors
from bot.settings.policy import Policy
from bot.suggestions.suggester import Suggester
from engine.acts.tagger import ActTagger
from engine.events import ButtonPressed, Command, Edited, Event, Reacted
from engine.links.model import LinkModel
from engine.messages import Message
from engine.stream import Stream
from engine.text.backlog import Backlog
from engine.text.sentences import SentenceEncoder
from storage import rooms
from storage.database import Database, StorageUnavailable
from storage.messages import Arrival
from storage.session import Session


class Service(HostBase):
    def __init__(self, context: Context, arrival_time: Callable[[Message], datetime]) -> None:
        super().__init__(context.database)
        self.context = context
        self.schedule = context.schedule
        self.schedule.add(partial(tidy, context), TIDYING)
        self._dispatcher = Dispatcher(context)
        self.suggester = Suggester(context, arrival_time)
        self.publisher, self._read_ahead = Publisher(context), ReadAhead(context)
        self.schedule.add(self.publisher.look, DIGESTS)
        self._stream = Stream(partial(take_messages, context, self._follow), self._handle)

    async def submit(self, events: Sequence[Event]) -> None:
        with self.metrics.committing(len(events)):
            await self._stream.submit(events)

    async def settle(self) -> None:
        """Wait until everything submitted is handled, answered and sent."""
        await self._stream.drain()
        await self.context.regrouper.tasks.drain()
        await self.suggester.tasks.drain()
        await self.suggester.learner.refit()
        await self._read_ahead.tasks.drain()
        await self.publisher.tasks.drain()
        await self._dispatcher.tasks.drain()
        await self.context.searches.tasks.drain()
        await self.context.courier.tasks.drain()

    async def finish(self) -> None:
        """Give answers under way a moment to go out. The outbox keeps the rest."""
        with suppress(TimeoutError):
            async with asyncio.timeout(STOP_GRACE_SECONDS):
                await self.settle()
        await self.context.courier.finish()

    async def stop(self) -> None:
        await self._stream.close()
        await self.context.regrouper.tasks.cancel()
        await self.suggester.tasks.cancel()
        await self.suggester.chores.cancel()
        await self._read_ahead.tasks.cancel()
        await self.publisher.tasks.cancel()
        await self._dispatcher.tasks.cancel()
        await self.context.searches.tasks.cancel()
        await self.context.courier.tasks.cancel()
        await asyncio.to_thread(self.context.analyst.shutdown)

    def _follow(self, arrivals: Sequence[Arrival]) -> None:
        for follower in (self.suggester, self._read_ahead, self.publisher):
            follower.take(arrivals)

    async def _handle(self, event: Event, attempt: int = 1) -> None:
        try:
            if isinstance(event, Reacted):
                event = await voting.as_press(self.context, event) or event
            if isinstance(event, Command | ButtonPressed):
                await self._dispatcher.take(event)
            else:
                await changes.apply(self.context, event)
            if isinstance(event, Edited):
                await self.suggester.reread(event.room, event.id)
        except Exception as error:
            # Raising has the event sent again. An erasure is worth holding up its room for.
            if isinstance(error, StorageUnavailable) or erases(event):
                raise
            if attempt < ATTEMPTS:
                await self._handle(event, attempt + 1)
            else:
                await self.context.duty.give_up(event, error)


@asynccontextmanager
async def open_service(
    database: Database,
    key_file: Path,
    model: LinkModel,
    platforms: Platforms[Any],
    policy: Policy,
    clock: Clock = wall_clock,
    arrival_time: Callable[[Message], datetime] | None = None,
    duty: Duty | None = None,
) -> AsyncIterator[Service]:
    """The caller drives `Service.schedule`. Without a `duty`, the platforms also get the posts."""
    lanes = Lanes(model, policy.warm_lanes)
    encoder = SentenceEncoder(str(model.tokens.weights.parent))
    vectors, fits = (
        MessageVectors(database, Backlog(encoder.encode), policy.index_megabytes << 20),
        Fits(),
    )
    searches = SearchIndexes(database, model.tokens, policy.index_megabytes << 20)
    words = KnownWords(model.tokens.speller)
    eraser = await open_eraser(
        database, key_file, lanes, vectors, fits, searches, words, clock=clock
    )
    if duty is None:
        courier = Courier(database, platforms, clock)
        await courier.resume()
        duty = Duty(courier)

    async def forget(session: Session, scopes: Collection[str]) -> None:
        eraser.forget(set(await rooms.keys_within(session, scopes)))

    database.sequences.on_foreign_write.append(forget)
    context = Context(
        database, policy, clock, platforms, lanes, eraser, duty,
        model, ActTagger(model.tokens), vectors, fits,
        Schedule(clock), encoder, ThreadPoolExecutor(1), searches,
        Regrouper(database, policy, duty), words,
    )  # fmt: skip
    service = Service(context, arrival_time or (lambda _: clock()))
    try:
        await duty.courier.wake_all()
        yield service
    finally:
        await service.stop()
