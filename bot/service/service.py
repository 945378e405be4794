"""The whole bot behind the `Host` that adapters see."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from adapters.platform import CommandInfo
from bot.commands import voting
from bot.commands.catalog import COMMANDS
from bot.commands.dispatch import Dispatcher
from bot.digests.publisher import Publisher
from bot.digests.read_ahead import ReadAhead
from bot.service import changes
from bot.service.context import Context
from bot.service.courier import Courier
from bot.service.eraser import Eraser
from bot.service.fits import Fits
from bot.service.intake import take_messages
from bot.service.lanes import Lanes
from bot.service.metrics import Metrics
from bot.service.platforms import Platforms
from bot.service.schedule import DIGESTS, Clock, Schedule, wall_clock
from bot.service.search_indexes import SearchIndexes
from bot.service.tidying import tidy
from bot.service.vectors import MessageVectors
from bot.settings.policy import Policy, platform_name
from bot.suggestions.suggester import Suggester
from engine.acts.tagger import ActTagger
from engine.errors import UserError
from engine.events import ButtonPressed, Command, Edited, Event, Reacted
from engine.links.model import LinkModel
from engine.messages import Message
from engine.stream import Stream
from engine.text.backlog import Backlog
from engine.text.sentences import SentenceEncoder
from storage import messages, rooms, values
from storage.database import Database, StorageUnavailable
from storage.ledger import Ledger
from storage.messages import Arrival

log = logging.getLogger(__name__)

STOP_GRACE_SECONDS = 3.0
MAX_COMPLETIONS = 25


class Service:
    def __init__(self, context: Context, arrival_time: Callable[[Message], datetime]) -> None:
        self.context = context
        self.metrics = Metrics()
        self.schedule = context.schedule
        self.schedule.add(partial(tidy, context))
        self._dispatcher = Dispatcher(context)
        self.suggester = Suggester(context, arrival_time)
        self.publisher, self._read_ahead = Publisher(context), ReadAhead(context)
        self.schedule.add(self.publisher.look, DIGESTS)
        self._stream = Stream(partial(take_messages, context, self._follow), self._handle)

    @property
    def commands(self) -> Sequence[CommandInfo]:
        return [spec.info for spec in COMMANDS.values()]

    def complete(self, command: str, typed: str) -> list[str]:
        spec = COMMANDS.get(command)
        return spec.complete(typed)[:MAX_COMPLETIONS] if spec and spec.complete else []

    async def submit(self, events: Sequence[Event]) -> None:
        with self.metrics.committing(len(events)):
            await self._stream.submit(events)

    async def recall(self, key: str) -> str | None:
        async with self.context.database.read() as session:
            return await values.recall(session, key)

    async def keep(self, key: str, value: str | None) -> None:
        async with self.context.database.write() as session:
            await values.keep(session, key, value)

    async def rooms(self, platform: str) -> list[str]:
        async with self.context.database.read() as session:
            admitted = await rooms.admitted_ids(session)
        return [room_id for room_id in admitted if platform_name(room_id) == platform]

    async def latest_ids(self, room: str) -> Mapping[str, str]:
        async with self.context.database.read() as session:
            found = await rooms.find(session, room)
            return await messages.latest_ids(session, found) if found else {}

    async def settle(self) -> None:
        """Wait until everything submitted is handled, answered and sent."""
        await self._stream.drain()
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

    async def stop(self) -> None:
        await self._stream.close()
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

    async def _handle(self, event: Event) -> None:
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
            if isinstance(error, StorageUnavailable) or isinstance(event, changes.ERASING):
                raise
            log.exception("Left out a %s event of %s", type(event).__name__, event.room)


@asynccontextmanager
async def open_service(
    database: Database,
    key_file: Path,
    model: LinkModel,
    platforms: Platforms,
    policy: Policy,
    clock: Clock = wall_clock,
    arrival_time: Callable[[Message], datetime] | None = None,
) -> AsyncIterator[Service]:
    """The caller drives `Service.schedule`."""
    ledger = Ledger(key_file)
    try:
        ledger.create()
    except OSError as error:
        cause = f"cannot write {ledger.path}, the record of erasures: {error.strerror}"
        raise UserError(f"{cause}; make the key's folder writable") from None
    lanes = Lanes(model, policy.warm_lanes)
    encoder = SentenceEncoder(str(model.tokens.weights.parent))
    vectors, fits = (
        MessageVectors(database, Backlog(encoder.encode), policy.index_megabytes << 20),
        Fits(),
    )
    searches = SearchIndexes(database, model.tokens, policy.index_megabytes << 20)
    eraser = Eraser(ledger, lanes, vectors, fits, searches)
    courier = Courier(database, platforms, clock)
    async with database.write() as session:
        await eraser.catch_up(session)
    context = Context(
        database, policy, clock, platforms, lanes, eraser, courier,
        model, ActTagger(model.tokens), vectors, fits,
        Schedule(clock), encoder, ThreadPoolExecutor(1), searches,
    )  # fmt: skip
    service = Service(context, arrival_time or (lambda _: clock()))
    try:
        await courier.wake_all()
        yield service
    finally:
        await service.stop()
