"""Erases on request: first in the ledger, then in the database and in memory."""

import asyncio
from collections.abc import Collection
from dataclasses import replace
from typing import Protocol

from storage import erasing, rooms, values
from storage.database import StorageUnavailable
from storage.ledger import Erasure, Ledger
from storage.session import Session

# How much of the ledger this database has seen. In a restored backup, that is less than all.
_APPLIED = "erasures-applied"


class Memory(Protocol):
    """Holds something that was derived from rooms' messages."""

    def drop(self, room_keys: Collection[int]) -> None: ...


class Eraser:
    def __init__(self, ledger: Ledger, *memories: Memory) -> None:
        self._ledger = ledger
        self._memories = memories

    async def erase(self, session: Session, erasure: Erasure) -> int:
        """Return how many messages went. Wake the courier after the commit."""
        if not erasure.rooms:
            affected = await rooms.within(session, erasure.scope)
            erasure = replace(erasure, rooms=tuple(room.id for room in affected))
        try:
            await asyncio.to_thread(self._ledger.append, erasure)
        except OSError as error:
            raise StorageUnavailable(f"{self._ledger.path}: {error.strerror}") from error
        return await self.catch_up(session)

    async def catch_up(self, session: Session) -> int:
        start = int(await values.recall(session, _APPLIED) or 0)
        erasures, end = await asyncio.to_thread(self._ledger.read, start)
        total = 0
        for erasure in erasures:
            counts = await erasing.apply(session, erasure)
            for memory in self._memories:
                memory.drop({room for room, count in counts.items() if count})
            total += sum(counts.values())
        if end != start:
            await values.keep(session, _APPLIED, str(end))
        return total
