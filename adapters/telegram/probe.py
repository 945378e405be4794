"""Asks Telegram whether the bot can find one message, at a pace that Telegram bears.

The probe takes the bot's reaction off the message. It has none, so members see nothing.
Other methods look only at the Bot API server's cache, which can hold a deleted message for half
an hour; this one goes on to Telegram itself. There is no such call for several messages at once.
"""

import asyncio
from time import monotonic

from aiolimiter import AsyncLimiter
from cachetools import FIFOCache

from adapters.platform import RetryLater, SendError
from adapters.telegram.connection import Connection, Rejected
from adapters.telegram.ids import chat_of

# The first comes from the Bot API server, the second from Telegram when that server's cache is old.
_NOT_FOUND = ("message to react not found", "message_id_invalid")
# A burst covers the longest answer in one round trip. A chat's reactions share a queue with its
# edits, so the steady rate there is low.
BURST = 60
PER_SECOND_IN_A_CHAT = 5
PER_SECOND = 30
LONGEST_RETRY = 5  # seconds of "retry after" that an answer waits out
PAUSE = 10  # seconds without probes in a room after one failed twice


class Probe:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # Larger than one chat's burst, so that one chat cannot use it up.
        self._overall = AsyncLimiter(2 * BURST, 2 * BURST / PER_SECOND)
        self._chats: FIFOCache[str, AsyncLimiter] = FIFOCache(10_000)
        self._paused_until: FIFOCache[str, float] = FIFOCache(10_000)

    async def finds(self, room: str, message: int) -> bool | None:
        """None if Telegram did not say."""
        for retried in (False, True):
            if not await self._take_turn(room):
                return None
            try:
                await self._connection.call(
                    lambda bot: bot.set_message_reaction(chat_of(room), message)
                )
            except Rejected as refusal:
                if refusal.says(*_NOT_FOUND):
                    return False
                # Any other refusal, unless it is about the chat, means that the message was found.
                return None if refusal.says("not found", "forbidden") else True
            except SendError as failure:
                asked = failure.seconds if isinstance(failure, RetryLater) else None
                if retried or (asked or 0) > LONGEST_RETRY:
                    self._paused_until[room] = monotonic() + (asked or PAUSE)
                    return None
                await asyncio.sleep(asked or 0)
            else:
                return True
        return None

    async def _take_turn(self, room: str) -> bool:
        if self._is_paused(room):
            return False
        pace = self._chats.get(room) or AsyncLimiter(BURST, BURST / PER_SECOND_IN_A_CHAT)
        self._chats[room] = pace
        async with pace, self._overall:
            return not self._is_paused(room)

    def _is_paused(self, room: str) -> bool:
        return monotonic() < self._paused_until.get(room, 0)
