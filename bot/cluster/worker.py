"""The worker's role: runs the service on the partitions that the broker hands to it."""

import asyncio
import logging
import random
import secrets
from collections.abc import Collection
from contextlib import suppress
from functools import partial

from aio_pika.abc import AbstractChannel, AbstractConnection, AbstractIncomingMessage

from adapters.clock import machine_time
from bot.cluster import partitions
from bot.cluster.broker import (
    WORKERS,
    Broker,
    BrokerUnavailable,
    broker_errors,
    consumers_of,
    count_workers,
    on_channel,
    partition_queue,
    queue_name,
)
from bot.cluster.gateways import Gateways
from bot.cluster.partitions import partition_of
from bot.cluster.payloads import DeadLetter, MakeWay
from bot.cluster.subscription import Subscription
from bot.core.host import STOP_GRACE_SECONDS
from bot.core.node import Node
from bot.core.service import Service
from engine.events import Command, Edited, Event
from engine.messages import Message
from engine.tasks import Tasks
from storage import rooms
from storage.database import StorageUnavailable
from storage.session import Session

log = logging.getLogger(__name__)

STANDBY_SECONDS = 2.0  # to twice that; so workers that start together get a part each
KNOCK_SECONDS = 5.0


class Worker(Node):
    def __init__(self, broker: Broker, share: str) -> None:
        self.gateways = Gateways(broker)
        super().__init__(self.gateways)
        self.subscribed = asyncio.Event()
        self._broker, self._share = broker, share
        self._name = secrets.token_hex(8)
        self._service: Service
        self._subscriptions: dict[int, Subscription] = {}
        self._following = Tasks()

    def owns(self, room_id: str) -> bool:
        subscription = self._subscriptions.get(partition_of(room_id))
        return subscription is not None and subscription.active

    async def give_up(self, event: Event, error: Exception) -> None:
        # The id of a press that stands for a reaction names its member.
        kind = type(event).__name__
        name = event.id if isinstance(event, Message | Edited | Command) else ""
        cause = type(error).__name__
        await self.gateways.add_dead_letter(
            DeadLetter(kind, event.room, name, cause, machine_time())
        )
        await super().give_up(event, error)

    async def run(self, service: Service) -> None:
        """Until cancelled. It then finishes and acknowledges the events that are under way."""
        self._service = service
        self.gateways.submit = service.submit
        service.core.database.sequences.on_foreign_write.insert(0, self._fence)
        service.metrics.partitions.set_function(
            lambda: sum(each.active for each in self._subscriptions.values())
        )
        await self._broker.stay_connected(self._on_connection)

    async def _fence(self, _: Session, scopes: Collection[str]) -> None:
        """Someone else has written to these rooms, perhaps a worker that took them over.

        They are locked now. So if the broker still has us in line, nobody is ahead of us.
        """
        for number in set(map(partition_of, scopes)):
            if subscription := self._subscriptions.get(number):
                try:
                    await subscription.confirm()
                except BrokerUnavailable:
                    subscription.end()
                    raise StorageUnavailable(f"partition {number} has been lost") from None

    async def _on_connection(
        self, connection: AbstractConnection, channel: AbstractChannel
    ) -> None:
        await self.gateways.connected.wait()
        await self._broker.listen(channel, [WORKERS], self._make_way)
        stopping = asyncio.Event()
        try:
            with self._service.metrics.while_running("broker"):
                await self._join_the_lines(connection, channel, stopping)
                self.subscribed.set()
                await self._knock()
        finally:
            stopping.set()
            for subscription in self._subscriptions.values():
                subscription.end()
            await self._following.drain()

    async def _join_the_lines(
        self, connection: AbstractConnection, channel: AbstractChannel, stopping: asyncio.Event
    ) -> None:
        async def join(number: int, at_once: bool) -> None:
            first = await self._subscribe(connection, number) if at_once else None
            self._following.start(self._follow(connection, number, first, stopping))

        others = await count_workers(channel)
        # Workers that start in the same moment find each other in this line.
        await join(0, at_once=True)
        others = max(others, consumers_of(await partition_queue(channel, 0)) - 1)
        preferred = partitions.preferred(self._share, others)
        for number in range(1, partitions.COUNT):
            await join(number, at_once=number in preferred)
        if others or self._share:
            wish = MakeWay(self._name, tuple(preferred))
            await self._broker.tell(self.gateways.channel, WORKERS, wish)

    async def _subscribe(self, connection: AbstractConnection, number: int) -> Subscription:
        with broker_errors():
            channel = await connection.channel()
            subscription = Subscription(number, channel, self._broker, self._service.hurry)
        self._subscriptions[number] = subscription
        await subscription.open()
        return subscription

    async def _follow(
        self,
        connection: AbstractConnection,
        number: int,
        subscription: Subscription | None,
        stopping: asyncio.Event,
    ) -> None:
        while True:
            if subscription:
                if stopping.is_set():
                    subscription.end()
                await subscription.work(self._service.submit, partial(self._take_over, number))
                await self._leave(subscription)
            with suppress(TimeoutError):
                await asyncio.wait_for(stopping.wait(), STANDBY_SECONDS * random.uniform(1, 2))
                return
            try:
                subscription = await self._subscribe(connection, number)
            except BrokerUnavailable:
                subscription = None

    async def _take_over(self, partition: int) -> None:
        await self._service.inbox.resume(lambda room: partition_of(room) == partition)
        for component in self._service.core.components:
            component.take_over()

    async def _leave(self, subscription: Subscription) -> None:
        # While it is still listed, so that the fence stops these writes if the partition is lost.
        await self._service.inbox.release(
            lambda room: partition_of(room) == subscription.partition, STOP_GRACE_SECONDS
        )
        del self._subscriptions[subscription.partition]
        await subscription.close()
        if not subscription.active:
            return
        # This process will not hear of these rooms' erasures any more.
        core = self._service.core
        with suppress(StorageUnavailable):
            async with core.database.read() as session:
                ids = await rooms.ids_by_key(session)
            left = {key for key, id_ in ids.items() if partition_of(id_) == subscription.partition}
            core.models.forget_words()
            for component in core.components:
                component.release(left)

    async def _make_way(self, wish: MakeWay, _: AbstractIncomingMessage) -> None:
        """Go to the back of the line, or a worker that comes back would stay without work."""
        if wish.sender != self._name:
            for number in self._subscriptions.keys() & wish.partitions:
                self._subscriptions[number].end()

    async def _knock(self) -> None:
        """An empty delivery tells a quiet partition's worker that its digests are its job."""
        while True:
            for number, subscription in list(self._subscriptions.items()):
                if not subscription.active:
                    with suppress(BrokerUnavailable):
                        channel, knock = self.gateways.channel, self._broker.message([])
                        publish = channel.default_exchange.publish
                        await on_channel(channel, publish(knock, queue_name(number)))
            await asyncio.sleep(KNOCK_SECONDS)
