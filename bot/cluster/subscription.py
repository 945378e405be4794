"""One worker's subscription to a partition: a standby, until it becomes the active consumer."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from aio_pika.abc import AbstractChannel, AbstractIncomingMessage
from cryptography.exceptions import InvalidTag

from bot.cluster.broker import Broker, BrokerUnavailable, broker_errors, on_channel, partition_queue
from bot.cluster.payloads import unpack
from engine.backoff import Backoff
from engine.errors import describe
from engine.events import Event

log = logging.getLogger(__name__)

PREFETCH = 64  # deliveries
LONGEST_PAUSE = 5.0

Submit = Callable[[Sequence[Event]], Awaitable[None]]


class Subscription:
    """Has its own channel. Closing it passes all unacknowledged deliveries to the next standby."""

    def __init__(
        self, partition: int, channel: AbstractChannel, broker: Broker, hurry: Callable[[], None]
    ) -> None:
        self.partition = partition
        self.active = False  # a standby learns that its turn has come only by a delivery
        self._channel = channel
        self._broker = broker
        self._hurry = hurry
        self._deliveries: list[AbstractIncomingMessage] = []
        self._ended = False
        self._news = asyncio.Event()

    async def open(self) -> None:
        """If this fails, the subscription has ended."""
        self._channel.close_callbacks.add(lambda *_: self.end())
        try:
            await on_channel(self._channel, self._subscribe())
        except BrokerUnavailable:
            self.end()

    def end(self) -> None:
        """Stop after the events that are under way."""
        self._ended = True
        self._news.set()

    async def close(self) -> None:
        with suppress(BrokerUnavailable), broker_errors():
            await self._channel.close()

    async def confirm(self) -> None:
        """Raises `BrokerUnavailable` unless this worker is still subscribed."""
        await on_channel(self._channel, self._channel.set_qos(PREFETCH))

    async def work(self, submit: Submit, on_active: Callable[[], Awaitable[None]]) -> None:
        """Returns when it has ended, and none of its events is under way any more."""
        backoff, waited, resumed = Backoff(longest=LONGEST_PAUSE), 0.0, False
        while not self._ended:
            if not self._deliveries:
                self._news.clear()
                await self._news.wait()
                continue
            self.active = True
            try:
                if not resumed:
                    await on_active()
                    resumed = True
                await self._take(self._deliveries[:], submit)
                backoff.reset()
                waited = 0.0
            except Exception as error:
                if not waited:
                    log.warning("Partition %d must wait: %s", self.partition, describe(error))
                # Giving single deliveries back could change their order, so they are kept.
                await self._rest(pause := backoff.next_pause())
                waited += pause
                if waited > self._broker.server.timeout:
                    self.end()  # the trouble may be this worker's own, so let the next one try

    async def _subscribe(self) -> None:
        underlay = await self._channel.get_underlay_channel()
        underlay.on_consumer_cancel_callbacks.add(lambda *_: self.end())  # the queue was deleted
        await self._channel.set_qos(PREFETCH)
        queue = await partition_queue(self._channel, self.partition)
        await queue.consume(self._receive)

    async def _receive(self, delivery: AbstractIncomingMessage) -> None:
        if self._deliveries:  # this one may be a command, which must wait for their commit
            self._hurry()
        self._deliveries.append(delivery)
        self._news.set()

    async def _take(self, deliveries: Sequence[AbstractIncomingMessage], submit: Submit) -> None:
        await submit([event for each in deliveries for event in self._events(each)])
        del self._deliveries[: len(deliveries)]
        with suppress(BrokerUnavailable):  # they come again, and are idempotent
            await on_channel(self._channel, deliveries[-1].ack(multiple=True))

    def _events(self, delivery: AbstractIncomingMessage) -> list[Event]:
        """An event of a newer release raises, and so waits for a worker that knows it."""
        try:
            return unpack(self._broker.cipher, delivery.body)
        except InvalidTag:
            log.error("Dropped a delivery that was not sealed with this installation's key")
            return []

    async def _rest(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not self._ended:
                    self._news.clear()
                    await self._news.wait()
