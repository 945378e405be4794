"""The rooms' search indexes: in memory only, and checked against storage at each use."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache

from bot.core.compute import allow_model_work, compute
from bot.core.core import Core
from bot.core.feature import Component
from engine.patterns.index import SearchIndex
from storage import searching
from storage.rooms import Room

MOST_MESSAGES, MOST_BYTES = 250_000, 64_000_000  # of a room; the latest count


@dataclass(frozen=True, slots=True)
class Warm:
    room: Room
    index: SearchIndex
    whole: bool  # false if the room is larger than an index may be


class SearchIndexes(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        budget = core.policy.index_megabytes << 20
        # An index larger than the whole budget is kept alone.
        self._warm: LRUCache[int, Warm] = LRUCache(budget, lambda w: min(w.index.size, budget))
        self._doubted: set[int] = set()
        self._updating = asyncio.Lock()

    async def of(self, room: Room) -> Warm:
        allow_model_work()
        async with self._updating:
            warm = self._warm[room.key] = await self._updated(room, adding=True)
        return warm

    def forget(self, room_keys: Collection[int]) -> None:
        """An index is slow to build, so only the erased words go, once the transaction ends."""
        if not self._doubted:
            self.tasks.start(self._sweep())
        self._doubted.update(room_keys)

    def release(self, room_keys: Collection[int]) -> None:
        for key in room_keys:
            self._warm.pop(key, None)

    async def _sweep(self) -> None:
        await self.core.database.committed()
        doubted, self._doubted = self._doubted, set()
        # An index that is being built from before the erasure holds this lock until it is listed.
        async with self._updating:
            for key in doubted:
                if warm := self._warm.get(key):
                    try:
                        self._warm[key] = await self._updated(warm.room, adding=False)
                    except BaseException:
                        self._warm.clear()  # rather than keep erased words
                        raise

    async def _updated(self, room: Room, adding: bool) -> Warm:
        index = self._warm[room.key].index if room.key in self._warm else SearchIndex()
        # The command's own snapshot may be older than an erasure that was already swept.
        async with self.core.database.read() as session:
            census = await searching.census(session, room, MOST_MESSAGES + 1)
            index, missing, whole = await compute(_compare, index, census)
            rows = await searching.sealed(session, room, missing if adding else [])

        def add() -> SearchIndex:
            opened = searching.unseal(self.core.database.cipher, room, rows)
            return index.plus(list(opened), self.core.models.linker.tokens)

        return Warm(room, await compute(add), whole)


def _compare(index: SearchIndex, census: list[str]) -> tuple[SearchIndex, list[int], bool]:
    """The index without what was erased or edited, what it then lacks, and whether all fit."""
    numbers, versions, sizes = (np.fromstring(each, np.int64, sep=",") for each in census)
    order = np.argsort(-numbers)
    fitting = order[np.cumsum(sizes[order]) <= MOST_BYTES][:MOST_MESSAGES][::-1]
    whole, numbers, versions = len(fitting) == len(order), numbers[fitting], versions[fitting]
    _, here, there = np.intersect1d(index.facts["number"], numbers, True, return_indices=True)
    same = index.facts["version"][here] == versions[there]
    kept = np.zeros(len(index.facts), bool)
    kept[here[same]] = True
    return index.only(kept), np.delete(numbers, there[same]).tolist(), whole
