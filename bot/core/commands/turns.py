"""A fair semaphore, so that no room or member can make the others wait behind its queue."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Turns:
    """Serves the waiting rooms round-robin, and likewise the members within a room."""

    def __init__(self, slots: int, per_room: int) -> None:
        self._slots, self._per_room = slots, per_room
        self._running: Counter[str] = Counter()
        # By room and then by member. Whoever was served moves to the back of each.
        self._waiting: dict[str, dict[str, deque[asyncio.Future[None]]]] = {}

    @asynccontextmanager
    async def take(self, room: str, member: str) -> AsyncIterator[None]:
        turn = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(room, {}).setdefault(member, deque()).append(turn)
        self._grant()
        try:
            await turn
            yield
        finally:
            if not turn.cancelled():
                self._running -= Counter([room])
                if room in self._waiting:
                    self._waiting[room] = self._waiting.pop(room)
                self._grant()

    def _grant(self) -> None:
        while self._running.total() < self._slots:
            room = next((r for r in self._waiting if self._running[r] < self._per_room), None)
            if room is None:
                return
            members = self._waiting.pop(room)
            turns = members.pop(member := next(iter(members)))
            if not (turn := turns.popleft()).cancelled():
                self._running[room] += 1
                turn.set_result(None)
            if turns:
                members[member] = turns
            if members:
                self._waiting[room] = members
