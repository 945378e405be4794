"""Finds out whether messages were deleted, which Telegram announces to no bot.

The check takes the bot's reaction off the message. It has none, so members see nothing.
Other methods look only at the Bot API server's cache, which can hold a deleted message for half
an hour; this one goes on to Telegram itself. There is no such call for several messages at once.
"""

import asyncio
from collections.abc import Callable, Sequence
from time import monotonic

from aiolimiter import AsyncLimiter

from adapters.platform import Host, RetryLater, SendError
from adapters.telegram.background import Background
from adapters.telegram.connection import Connection, Rejected
from adapters.telegram.ids import NAME, chat_of, is_number
from adapters.telegram.recent import Recent
from engine.events import Deleted, Event
from engine.views import MessageRef

# The first comes from the Bot API server, the second from Telegram when that server's cache is old.
_NOT_FOUND = ("message to react not found", "message_id_invalid")
MAX_PENDING = 200
AT_ONCE = 8
PER_SECOND = 30
PAUSE = 10  # seconds without checks in a room after one failed


class FirstMessages:
    """Where the bot's view of each room begins.

    Imported history from before then can be "not found" and yet be there, so it is never checked.
    """

    def __init__(self, host: Host) -> None:
        self._host = host
        self._ids: dict[str, int] = {}

    async def get(self, room: str) -> int | None:
        if room not in self._ids and (kept := await self._host.recall(_key(room))):
            self._ids[room] = int(kept)
        return self._ids.get(room)

    async def offer(self, room: str, message: int) -> None:
        if await self.get(room) is None:
            await self._host.keep(_key(room), str(message))
            self._ids[room] = message

    async def forget(self, room: str) -> None:
        await self._host.keep(_key(room), None)
        self._ids.pop(room, None)


def _key(room: str) -> str:
    return f"{NAME}:first-message:{room}"


class DeletionCheck:
    def __init__(
        self,
        connection: Connection,
        first_messages: FirstMessages,
        background: Background,
        report: Callable[[Event], None],
    ) -> None:
        self._connection = connection
        self._first_messages = first_messages
        self._background = background
        self._report = report
        self._pending: dict[tuple[str, str], asyncio.Task[bool]] = {}
        self._paused_until: Recent[str, float] = Recent(10_000)
        self._at_once = asyncio.Semaphore(AT_ONCE)
        self._per_second = AsyncLimiter(PER_SECOND, 1)

    async def gone(self, messages: Sequence[MessageRef], seconds: float) -> set[str]:
        """What is known after `seconds`. Slower checks go on, and report what they find."""
        checks = {message.id: task for message in messages if (task := self.start(message))}
        if not checks:
            return set()
        done, _ = await asyncio.wait(checks.values(), timeout=seconds)
        finished = {task for task in done if not task.cancelled() and not task.exception()}
        return {id_ for id_, task in checks.items() if task in finished and task.result()}

    def start(self, message: MessageRef) -> asyncio.Task[bool] | None:
        key = (message.room, message.id)
        if key not in self._pending and len(self._pending) < MAX_PENDING and is_number(message.id):
            self._pending[key] = self._background.start(self._check(message))
            self._pending[key].add_done_callback(lambda _: self._pending.pop(key))
        return self._pending.get(key)

    async def _check(self, message: MessageRef) -> bool:
        async with self._at_once:
            if not await self._may_ask(message):
                return False
            try:
                async with self._per_second:
                    await self._connection.call(
                        lambda bot: bot.set_message_reaction(chat_of(message.room), int(message.id))
                    )
            except Rejected as refusal:
                if refusal.says(*_NOT_FOUND):
                    self._report(Deleted(message.room, (message.id,)))
                    return True
            except SendError as failure:
                asked = failure.seconds if isinstance(failure, RetryLater) else None
                self._paused_until.put(message.room, monotonic() + (asked or PAUSE))
        return False

    async def _may_ask(self, message: MessageRef) -> bool:
        if monotonic() < (self._paused_until.get(message.room) or 0):
            return False
        first = await self._first_messages.get(message.room)
        return first is not None and first <= int(message.id)
