"""The gateways as another process sees them: it wakes them, and asks the platforms through them."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic
from typing import Any

from aio_pika.abc import AbstractChannel, AbstractConnection, AbstractIncomingMessage

from adapters.catalog import ADAPTERS, platform_name
from adapters.platform import RetryLater, SendError
from adapters.threads import LaneName, NewLane, Obstacle
from bot.cluster.broker import DEAD_LETTERS, GATEWAYS, Broker, BrokerUnavailable
from bot.cluster.payloads import Answer, DeadLetter, Question, Wake
from bot.core.platforms import ByPrefix
from engine.events import Event
from engine.tasks import Tasks
from engine.views import MessageRef

ANSWER_SECONDS = 10.0
CHECK_SECONDS = 35.0  # the check for deleted messages waits for the platform's pace
SILENT_SECONDS = 5.0  # for which checks fail at once after one that no gateway answered


class Gateways:
    """Publishes on its own connection, apart from the one on which the worker consumes.

    A broker short of memory blocks connections that publish. On a shared one it would then miss the
    acknowledgements that free its memory.
    """

    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self.tasks = Tasks()
        self.platforms = ByPrefix(
            _Remote(self, name, adapter.traits.prefix) for name, adapter in ADAPTERS.items()
        )
        self.connected = asyncio.Event()
        self.submit: Callable[[Sequence[Event]], Awaitable[None]]  # the service's
        self._channel: AbstractChannel
        self._reply_to = ""
        self._asked: dict[str | None, asyncio.Future[Answer]] = {}

    @property
    def channel(self) -> AbstractChannel:
        if not self.connected.is_set():
            raise BrokerUnavailable("not connected to the broker")
        return self._channel

    async def run(self) -> None:
        await self._broker.stay_connected(self.use)

    def wake(self, room_id: str) -> None:
        self.tasks.start(self._wake(platform_name(room_id), room_id))

    async def wake_all(self) -> None:
        self.tasks.start(self._wake(GATEWAYS, None))

    async def finish(self) -> None:
        """Nothing to wait for, as the gateways go on delivering."""

    async def ask(self, question: Question, seconds: float = ANSWER_SECONDS) -> Any:
        name = secrets.token_hex(8)
        answered = self._asked[name] = asyncio.get_running_loop().create_future()
        key, address = platform_name(question.room), {"reply_to": self._reply_to}
        try:
            async with asyncio.timeout(seconds):
                await self._broker.tell(self.channel, key, question, correlation_id=name, **address)
                answer = await answered
        except (BrokerUnavailable, TimeoutError):
            raise RetryLater("no gateway answered") from None
        finally:
            del self._asked[name]
        if answer.failure is not None:
            raise SendError(answer.failure)
        if answer.edits:
            await self.submit(answer.edits)
        return answer.obstacle or answer.result

    async def add_dead_letter(self, letter: DeadLetter) -> None:
        await self._broker.store(self.channel, DEAD_LETTERS, [letter])

    async def _wake(self, key: str, room_id: str | None) -> None:
        with suppress(BrokerUnavailable):  # the gateways also poll the outbox
            await self._broker.tell(self.channel, key, Wake(room_id))

    async def use(self, _: AbstractConnection, channel: AbstractChannel) -> None:
        """Ask on this channel until cancelled."""
        self._reply_to = (await self._broker.listen(channel, [], self._hear)).name
        self._channel = channel
        self.connected.set()
        try:
            await asyncio.Event().wait()
        finally:
            self.connected.clear()

    async def _hear(self, answer: Answer, message: AbstractIncomingMessage) -> None:
        answered = self._asked.get(message.correlation_id)
        if answered and not answered.done():
            answered.set_result(answer)


@dataclass(slots=True)
class _Remote:
    gateways: Gateways
    name: str
    prefix: str
    silent_until: float = 0

    async def open_lane(self, new: NewLane) -> str | Obstacle:
        opened: str = await self.gateways.ask(Question("open_lane", new.room, new_lane=new))
        return opened

    async def rename_lane(self, wanted: LaneName) -> bool:
        return bool(await self.gateways.ask(Question("rename_lane", wanted.room, lane_name=wanted)))

    async def is_admin(self, room: str, member: str) -> bool:
        return bool(await self.gateways.ask(Question("is_admin", room, member)))

    async def can_read(self, room: str, member: str) -> bool:
        return bool(await self.gateways.ask(Question("can_read", room, member)))

    async def gone(self, messages: Sequence[MessageRef]) -> set[str]:
        """Without an answer it raises like storage, so that the post waits to be checked."""
        question = Question("gone", messages[0].room, messages=tuple(messages))
        # Or each digest for a platform without a gateway would hold up all the others.
        if monotonic() >= self.silent_until:
            with suppress(SendError):
                return set(await self.gateways.ask(question, CHECK_SECONDS))
            self.silent_until = monotonic() + SILENT_SECONDS
        raise BrokerUnavailable("no gateway checked for deleted messages")

    def parse_link(self, text: str) -> MessageRef | None:
        return None  # the gateway has put the links in the command
