"""In rooms that have topics, encodes messages as they come, so that a digest finds them ready."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from bot.service.context import Context
from bot.service.tasks import Tasks
from engine.text.backlog import Urgency
from engine.topics.terms import message_terms
from storage import messages, rooms, topics
from storage.messages import Arrival

LEAST = 32  # fewer are not worth a commit; the digest encodes them itself
MOST = 256  # of a flood, the others are judged by their words and threads


class ReadAhead:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.tasks = Tasks()
        self._unread: Counter[int] = Counter()  # by room key
        self._ready: dict[int, int] = {}

    def take(self, arrivals: Sequence[Arrival]) -> None:
        """Call after the commit. It returns at once."""
        self._unread.update(arrival.room.key for arrival in arrivals)
        for key in {arrival.room.key for arrival in arrivals}:
            if self._unread[key] >= LEAST and key not in self._ready:
                if not self._ready:
                    self.tasks.start(self._work())
                self._ready[key] = min(self._unread.pop(key), MOST)

    async def _work(self) -> None:
        try:
            while turn := dict(self._ready):
                async with self._context.database.read() as session:
                    wanted = await topics.rooms_with_any(session, turn)
                for key in wanted:
                    await self._encode(key, turn[key])
                for key in turn:
                    del self._ready[key]
        finally:
            self._ready.clear()

    async def _encode(self, key: int, count: int) -> None:
        async with self._context.database.read() as session:
            if (room := await rooms.by_key(session, key)) is None:
                return
            chat = await messages.latest(session, room, min(count + self._unread.pop(key, 0), MOST))
        terms = await asyncio.to_thread(message_terms, [each.message for each in chat])
        telling = [each for each, found in zip(chat, terms, strict=True) if found]
        await self._context.vectors.of(room, telling, Urgency.REST)
