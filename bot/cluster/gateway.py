"""The gateway's role: holds the platforms' connections, queues their events, and posts."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from weakref import WeakValueDictionary

from aio_pika.abc import AbstractChannel, AbstractConnection, AbstractIncomingMessage
from aiormq.exceptions import ChannelLockedResource

from adapters.catalog import platform_name
from adapters.clock import clock
from adapters.platform import LivePlatform, PlatformQueries, SendError
from adapters.threads import LaneName, NewLane, Obstacle
from bot.app import COMMANDS
from bot.cluster.broker import GATEWAYS, RECONNECT_SECONDS, Broker, on_channel, private_queue
from bot.cluster.gateways import Gateways
from bot.cluster.payloads import Answer, Question, Wake
from bot.cluster.producer import Producer
from bot.cluster.shared_courier import Served, SharedCourier
from bot.core.commands.direct import DirectCalls
from bot.core.host import STOP_GRACE_SECONDS, HostBase
from bot.operating.connections import Connections
from bot.settings.policy import Policy
from engine.events import Command, Edited, Event, RoomRemoved, RoomSeen
from engine.views import MessageRef
from storage import rooms
from storage.database import Database

log = logging.getLogger(__name__)

_LINK_WORDS = 4  # of an argument; no command looks further for a link


@dataclass(frozen=True, slots=True)
class _Anywhere:
    """A direct chat can be about a room of another gateway, as with Discord's shards."""

    served: Served
    others: Gateways

    def __contains__(self, room_id: str) -> bool:
        return room_id in self.others.platforms

    def __getitem__(self, room_id: str) -> PlatformQueries:
        return self.served[room_id] if room_id in self.served else self.others.platforms[room_id]


class Gateway(HostBase):
    def __init__(
        self, database: Database, broker: Broker, platforms: Sequence[LivePlatform], policy: Policy
    ) -> None:
        super().__init__(database, COMMANDS, policy)
        self._broker, self._platforms = broker, platforms
        self._producer = Producer(broker)
        self._served = Served(platforms)
        self._others = Gateways(broker)
        anywhere = _Anywhere(self._served, self._others)
        self._direct = DirectCalls(database, COMMANDS, anywhere, clock, self.submit)
        lease = timedelta(seconds=broker.server.timeout)
        self.courier = SharedCourier(database, self._served, lease)
        self.connections = Connections(self, self.metrics, len(platforms))
        self._stood_by: set[str] = set()
        self._unstored: dict[str, str] = {}  # the groups of rooms that were seen just now
        self._checks: dict[object, list[Edited]] = {}  # under way, with the edits heard meanwhile
        self._lane_turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def submit(self, events: Sequence[Event]) -> None:
        with self.metrics.committing(len(events)):
            await self._producer.send([self._with_links(event) for event in events])
        for event in events:
            if isinstance(event, Edited):
                for edits in self._checks.values():
                    edits.append(event)
            elif isinstance(event, RoomSeen):
                self._unstored[event.room] = event.group
            elif isinstance(event, RoomRemoved):
                kept = self._unstored.items()
                self._unstored = {room: g for room, g in kept if event.room not in (room, g)}

    async def rooms(self, platform: str) -> list[str]:
        """Includes rooms that a worker is about to admit, or their first messages are lost."""
        stored = await super().rooms(platform)
        for room in stored:
            self._unstored.pop(room, None)
        new = {room: g for room, g in self._unstored.items() if platform_name(room) == platform}
        async with self._database.read() as session:
            admitted = await rooms.admitted_groups(session, set(new.values()))
        return stored + [room for room, g in new.items() if self._policy.open or g in admitted]

    async def run(self) -> None:
        """Run until cancelled. The platforms stay connected during an outage of the broker."""
        try:
            await self._broker.stay_connected(self._on_connection)
        finally:
            await self.connections.close()
            await self.courier.tasks.cancel()
            await self._producer.tasks.cancel()

    async def finish(self) -> None:
        """Give waiting posts a moment to go out. The outbox keeps the rest."""
        await self.courier.tasks.drain_for(STOP_GRACE_SECONDS)
        await self.courier.finish()

    def _with_links(self, event: Event) -> Event:
        if not isinstance(event, Command):
            return event
        parse = self._served[event.room].parse_link
        words = event.argument.split()[:_LINK_WORDS]
        return replace(event, links=tuple((word, ref) for word in words if (ref := parse(word))))

    async def _on_connection(
        self, connection: AbstractConnection, channel: AbstractChannel
    ) -> None:
        keys = [GATEWAYS, *(platform.name for platform in self._platforms)]
        await self._broker.listen(channel, keys, partial(self._hear, channel))
        held = self._served.held
        # Renew the leases before sending anything: a standby may have taken them during the outage.
        for platform in self._platforms:
            if platform.name in held and not await _take_lease(connection, platform):
                held.remove(platform.name)
                await self.connections.stop(platform)
        with self.metrics.while_running("broker"):
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._producer.use(channel))
                tasks.create_task(self._others.use(connection, channel))
                for platform in self._platforms:
                    if platform.name not in held:
                        tasks.create_task(self._take(connection, platform))

    async def _take(self, connection: AbstractConnection, platform: LivePlatform) -> None:
        if platform.name in self._stood_by:
            await asyncio.sleep(5 * RECONNECT_SECONDS)  # let the last holder renew its lease first
        if not await _take_lease(connection, platform):
            log.warning("Another gateway holds %s; standing by", ", ".join(platform.connections))
            self._stood_by.add(platform.name)
            while not await _take_lease(connection, platform):  # noqa: ASYNC110
                await asyncio.sleep(RECONNECT_SECONDS)
        self._served.held.add(platform.name)
        self.connections.start(platform)

    async def _hear(
        self, channel: AbstractChannel, note: Wake | Question, message: AbstractIncomingMessage
    ) -> None:
        if note.room is None:
            await self.courier.wake_all()
        elif note.room not in self._served:
            return
        elif isinstance(note, Wake):
            self.courier.wake(note.room)
        elif message.reply_to:
            answer = [await self._answer(note)]
            reply = self._broker.message(answer, correlation_id=message.correlation_id)
            publish = channel.default_exchange.publish
            await on_channel(channel, publish(reply, message.reply_to, mandatory=False))

    async def _answer(self, question: Question) -> Answer:
        platform = self._served[question.room]
        try:
            if question.method == "gone":
                return await self._check(platform, question.messages)
            if change := question.new_lane or question.lane_name:
                return await self._change_lane(platform, change)
            ask = platform.is_admin if question.method == "is_admin" else platform.can_read
            return Answer(await ask(question.room, question.member))
        except SendError as error:
            return Answer(failure=str(error))

    async def _change_lane(self, platform: LivePlatform, change: NewLane | LaneName) -> Answer:
        """In turn, or an attempt that the worker has given up on could restore an erased name."""
        async with self._lane_turns.setdefault(change.room, asyncio.Lock()):
            if isinstance(change, LaneName):
                return Answer(await platform.rename_lane(change))
            opened = await platform.open_lane(change)
        return Answer(obstacle=opened) if isinstance(opened, Obstacle) else Answer(opened)

    async def _check(self, platform: LivePlatform, messages: Sequence[MessageRef]) -> Answer:
        """The edits that turn up go with the answer too, which can overtake the room's queue."""
        check = object()
        self._checks[check] = []
        try:
            gone = await platform.gone(messages)
        finally:
            edits = self._checks.pop(check)
        asked = {(each.room, each.id) for each in messages}
        return Answer(tuple(gone), edits=tuple(e for e in edits if (e.room, e.id) in asked))


async def _take_lease(connection: AbstractConnection, platform: LivePlatform) -> bool:
    """Take the platform's lease: an exclusive queue, which RabbitMQ frees when its holder goes."""
    try:
        # A refusal closes the channel, so each attempt has its own.
        async with connection.channel() as channel:
            for name in sorted(platform.connections):
                await private_queue(channel, f"unbraid.gateway.{name}")
    except ChannelLockedResource:
        return False
    return True
