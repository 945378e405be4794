"""The connection to RabbitMQ, and the queues that Unbraid keeps there."""

import asyncio
import logging
import shlex
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, TypeVar

import aio_pika
from aio_pika.abc import AbstractChannel, AbstractConnection, AbstractIncomingMessage, AbstractQueue
from aio_pika.exceptions import CONNECTION_EXCEPTIONS
from aiormq.exceptions import InvalidFrameError, ProbableAuthenticationError
from yarl import URL

from bot.cluster import partitions
from bot.cluster.payloads import Payload, pack, unpack
from engine.errors import UserError, describe
from storage.database import Server, StorageUnavailable
from storage.keys import Cipher

log = logging.getLogger(__name__)

# The exchange for transient notifications. Its routing keys are these two and the platforms' names.
NOTES, GATEWAYS, WORKERS = "unbraid.notes", "gateways", "workers"
DEAD_LETTERS = "unbraid.dead-letters"
RECONNECT_SECONDS = 1.0
_CONNECT_SECONDS = 10

# A classic queue requeues a lost consumer's unacknowledged deliveries in order, and drops none.
_PARTITION: dict[str, Any] = {
    "x-queue-type": "classic",
    "x-single-active-consumer": True,
    "x-max-length": 1_000_000,
    "x-overflow": "reject-publish",
}
_DEAD_LETTERS: dict[str, Any] = {"x-queue-type": "classic", "x-max-length": 10_000}

# The library's names for these say little to an operator.
_REFUSALS: dict[type, str] = {
    ProbableAuthenticationError: "it refused the user or the password",
    InvalidFrameError: "it has no such virtual host for this user, or is not RabbitMQ",
}

T = TypeVar("T")
Listener = Callable[[Any, AbstractIncomingMessage], Awaitable[None]]


class BrokerUnavailable(StorageUnavailable):
    """The broker could not be reached. The failed call may or may not have taken effect."""


def queue_name(partition: int) -> str:
    return f"unbraid.events.{partition}"


@contextmanager
def broker_errors() -> Iterator[None]:
    try:
        yield
    except CONNECTION_EXCEPTIONS as error:
        raise BrokerUnavailable(f"the broker failed ({describe(error)})") from error
    except asyncio.CancelledError:
        # The library cancels the calls on a closing channel, though nobody cancelled the caller.
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        raise BrokerUnavailable("the broker's connection was closed") from None


class Broker:
    """Opens a new connection after each failure, as aio-pika's recovery would hide a lost queue."""

    def __init__(self, server: Server, cipher: Cipher) -> None:
        # aiormq logs every failed attempt to connect, and we log the outage once ourselves.
        logging.getLogger("aiormq").setLevel(logging.CRITICAL)
        self.server = server
        self.cipher = cipher

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[AbstractConnection]:
        # RabbitMQ closes a connection after two to three silent periods.
        url = URL(self.server.url).update_query(heartbeat=max(1, self.server.timeout // 3))
        connection = aio_pika.Connection(url)
        try:
            with broker_errors():
                await connection.connect(_CONNECT_SECONDS)
                yield connection
        finally:
            with suppress(BrokerUnavailable), broker_errors():
                await connection.close()

    async def check(self) -> None:
        try:
            async with self.connected() as connection:
                await declare(await connection.channel())
        except BrokerUnavailable as error:
            reason = error.__cause__ or error
            words = _REFUSALS.get(type(reason), describe(reason))
            cause = f"cannot use {self.server.name}: {words}"
            raise UserError(f"{cause}; check the server and UNBRAID_BROKER_URL") from None

    def control(self, command: str) -> str:
        """What an operator types to run a command on this virtual host."""
        host = URL(self.server.url).path[1:] or "/"
        return f"`rabbitmqctl -p {shlex.quote(host)} {command}`"

    async def stay_connected(
        self, work: Callable[[AbstractConnection, AbstractChannel], Awaitable[None]]
    ) -> None:
        """Run the endless `work` on each new connection, and cancel it when its channel closes."""
        reported = False
        while True:
            try:
                async with self.connected() as connection:
                    channel = await connection.channel(on_return_raises=True)
                    await declare(channel)
                    if reported:
                        log.info("The broker is back")
                    reported = False
                    await on_channel(channel, work(connection, channel))
            except Exception as error:
                if not reported:
                    log.warning("Lost the broker, and will reconnect: %s", describe(error))
                reported = True
            await asyncio.sleep(RECONNECT_SECONDS)

    def message(self, payloads: Sequence[Payload], **properties: Any) -> aio_pika.Message:
        return aio_pika.Message(pack(self.cipher, payloads), **properties)

    async def store(
        self, channel: AbstractChannel, queue: str, payloads: Sequence[Payload]
    ) -> None:
        """Return once the broker has them on its disk."""
        message = self.message(payloads, delivery_mode=aio_pika.DeliveryMode.PERSISTENT)
        await on_channel(channel, channel.default_exchange.publish(message, queue))

    async def tell(
        self, channel: AbstractChannel, key: str, note: Payload, **properties: Any
    ) -> None:
        """Send a notification. With no listener it is dropped, or fails if it expects a reply."""
        with broker_errors():
            exchange = await channel.get_exchange(NOTES, ensure=False)
        message = self.message([note], **properties)
        await on_channel(channel, exchange.publish(message, key, mandatory=bool(message.reply_to)))

    async def listen(
        self, channel: AbstractChannel, keys: Sequence[str], listener: Listener
    ) -> AbstractQueue:
        """Pass the listener each notification with these keys, or sent to the returned queue."""

        async def hear(message: AbstractIncomingMessage) -> None:
            try:
                for note in unpack(self.cipher, message.body):
                    await listener(note, message)
            except Exception as error:
                log.warning("Dropped a note from another process: %s", describe(error))

        queue = await private_queue(channel)
        for key in keys:
            await queue.bind(NOTES, key)
        await queue.consume(hear, no_ack=True)
        return queue


async def declare(channel: AbstractChannel) -> None:
    await channel.declare_exchange(NOTES, durable=True)
    await dead_letters(channel)
    await partition_queues(channel)


async def private_queue(channel: AbstractChannel, name: str | None = None) -> AbstractQueue:
    return await channel.declare_queue(name, exclusive=True, arguments={"x-queue-type": "classic"})


async def dead_letters(channel: AbstractChannel) -> AbstractQueue:
    return await channel.declare_queue(DEAD_LETTERS, durable=True, arguments=_DEAD_LETTERS)


async def partition_queues(channel: AbstractChannel) -> list[AbstractQueue]:
    return [await partition_queue(channel, number) for number in range(partitions.COUNT)]


async def partition_queue(channel: AbstractChannel, number: int) -> AbstractQueue:
    return await channel.declare_queue(queue_name(number), durable=True, arguments=_PARTITION)


async def count_workers(channel: AbstractChannel) -> int:
    """Every worker subscribes to every partition, so any queue's consumers tell their number."""
    return max(map(consumers_of, await partition_queues(channel)))


def consumers_of(queue: AbstractQueue) -> int:
    return queue.declaration_result.consumer_count or 0


async def on_channel(channel: AbstractChannel, call: Awaitable[T]) -> T:
    """Await the call, or raise `BrokerUnavailable` if the channel closes, as it might then hang."""
    calling, closed = asyncio.ensure_future(call), asyncio.ensure_future(channel.closed())
    try:
        await asyncio.wait([calling, closed], return_when=asyncio.FIRST_COMPLETED)
    finally:
        closed.cancel()
        if calling.cancel():
            await asyncio.gather(calling, return_exceptions=True)
    with broker_errors():
        return calling.result()
