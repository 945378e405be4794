"""The rooms' search indexes: in memory only, and checked against storage at each use."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from bot.service.tasks import Tasks
from engine.errors import UserError
from engine.patterns.index import Entry, SearchIndex
from engine.text.encoder import TokenTable
from storage import searching
from storage.database import Database
from storage.rooms import Room

T = TypeVar("T")

MOST_MESSAGES, MOST_BYTES = 250_000, 64_000_000  # of a room; the latest count
AT_ONCE = 5  # searches that run or wait, so that other commands always find a place


@dataclass(frozen=True, slots=True)
class Warm:
    room: Room
    index: SearchIndex
    whole: bool  # false if the room is larger than an index may be


class SearchIndexes:
    def __init__(self, database: Database, table: TokenTable, budget: int) -> None:
        """`budget` is in bytes, for all rooms together."""
        self._database, self._table, self._budget = database, table, budget
        self._warm: OrderedDict[int, Warm] = OrderedDict()
        self._doubted: set[int] = set()
        self._updating = asyncio.Lock()
        self._searching = 0
        self._thread = ThreadPoolExecutor(1, "search")  # so searches never take the linker's core
        self.tasks = Tasks()

    @asynccontextmanager
    async def of(self, room: Room) -> AsyncIterator[Warm]:
        if self._searching >= AT_ONCE:
            raise UserError("I am busy with other searches; please try again in a moment.")
        self._searching += 1
        try:
            async with self._updating:
                warm = await self._updated(room, adding=True)
                self._warm[room.key] = warm
                self._warm.move_to_end(room.key)
                while len(self._warm) > 1 and self.size > self._budget:
                    self._warm.popitem(last=False)
            yield warm
        finally:
            self._searching -= 1

    async def off_loop(self, work: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    @property
    def size(self) -> int:
        return sum(warm.index.size for warm in self._warm.values())

    def drop(self, room_keys: Collection[int]) -> None:
        """Call in the transaction that erases or edits. The words go once that has ended."""
        if room_keys and not self._doubted:
            self.tasks.start(self._sweep())
        self._doubted.update(room_keys)

    def evict(self, room_keys: Collection[int]) -> None:
        """For rooms that have passed to another process."""
        for key in room_keys:
            self._warm.pop(key, None)

    async def _sweep(self) -> None:
        await self._database.committed()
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
        async with self._database.read() as session:
            census = await searching.census(session, room, MOST_MESSAGES + 1)
            index, missing, whole = await self.off_loop(_compare, index, census)
            rows = await searching.sealed(session, room, missing if adding else [])

        def add() -> SearchIndex:
            opened = searching.unseal(self._database.cipher, room, rows)
            return index.plus(list(map(Entry._make, opened)), self._table)

        return Warm(room, await self.off_loop(add), whole)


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
