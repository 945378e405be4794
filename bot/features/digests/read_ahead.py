"""In rooms that have topics, encodes messages as they come, so that a digest finds them ready."""

from collections import Counter
from collections.abc import Sequence

from bot.core.compute import compute
from bot.core.core import Core
from bot.core.feature import Component
from bot.core.vectors import MessageVectors
from engine.text.backlog import Urgency
from engine.topics.terms import message_terms
from storage import messages, rooms, topics
from storage.messages import Arrival

LEAST = 32  # fewer are not worth a commit; the digest encodes them itself
MOST = 256  # of a flood, the others are judged by their words and threads


class ReadAhead(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._unread: Counter[int] = Counter()  # by room key
        self._ready: dict[int, int] = {}

    def on_messages(self, arrivals: Sequence[Arrival]) -> None:
        self._unread.update(arrival.room.key for arrival in arrivals)
        for key in {arrival.room.key for arrival in arrivals}:
            if self._unread[key] >= LEAST and key not in self._ready:
                if not self._ready:
                    self.tasks.start(self._work())
                self._ready[key] = min(self._unread.pop(key), MOST)

    async def _work(self) -> None:
        try:
            while turn := dict(self._ready):
                async with self.core.database.read() as session:
                    wanted = await topics.rooms_with_any(session, turn)
                for key in wanted:
                    await self._encode(key, turn[key])
                for key in turn:
                    del self._ready[key]
        finally:
            self._ready.clear()

    async def _encode(self, key: int, count: int) -> None:
        async with self.core.database.read() as session:
            if (room := await rooms.by_key(session, key)) is None:
                return
            chat = await messages.latest(session, room, min(count + self._unread.pop(key, 0), MOST))
        terms = await compute(message_terms, [each.message for each in chat])
        telling = [each for each, found in zip(chat, terms, strict=True) if found]
        await self.core.get(MessageVectors).of(room, telling, Urgency.REST)
