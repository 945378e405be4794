"""The rooms' search indexes in memory, which are checked against storage at each use."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache

from bot.core.compute import allow_model_work, compute
from bot.core.core import Core
from bot.core.feature import Component
from engine.patterns.index import SearchIndex
from engine.patterns.segments import unpack_segment
from storage import searching, segments
from storage.rooms import Room
from storage.session import Session

MOST_MESSAGES, MOST_BYTES = 250_000, 64_000_000  # of a room; the latest count


@dataclass(frozen=True, slots=True)
class Warm:
    room: Room
    index: SearchIndex
    stamps: dict[int, int]  # of the stored segments that it holds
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
        old = self._warm.get(room.key) or Warm(room, SearchIndex(), {}, whole=True)
        # The command's own snapshot may be older than an erasure that was already swept.
        async with self.core.database.read() as session:
            stamps, versions, whole = await _contents(session, room)
            same = {n: stamp for n, stamp in stamps.items() if old.stamps.get(n) == stamp}
            index, missing = await compute(_compare, old.index, same, versions)
            if not adding:
                return Warm(room, index, same, whole)
            bodies = await segments.sealed(session, room, stamps.keys() - same.keys())
            rows = await searching.sealed(session, room, missing)

        def add() -> SearchIndex:
            cipher, table = self.core.database.cipher, self.core.models.linker.tokens
            contents = (segments.unseal(cipher, room, *each) for each in sorted(bodies.items()))
            ready = list(map(unpack_segment, contents))
            return index.plus(list(searching.unseal(cipher, room, rows)), table, ready)

        return Warm(room, await compute(add), stamps, whole)


async def _contents(session: Session, room: Room) -> tuple[dict[int, int], dict[int, int], bool]:
    """What the index is to hold: segments' stamps, other messages' versions, and if that is all."""
    stored = await segments.listed(session, room)
    stamps: dict[int, int] = {}
    versions: dict[int, int] = {}
    count = size = 0
    for number in reversed(await segments.span(session, room)):
        if (segment := stored.get(number)) and segment.messages:
            count, size = count + segment.messages, size + segment.size
            if count > MOST_MESSAGES or size > MOST_BYTES:
                return stamps, versions, False
            stamps[number] = segment.stamp
            continue
        for message in reversed(await searching.census(session, room, segments.stretch(number))):
            count, size = count + 1, size + message.size
            if count > MOST_MESSAGES or size > MOST_BYTES:
                return stamps, versions, False
            versions[message.number] = message.version
    return stamps, versions, True


def _compare(
    index: SearchIndex, same: Collection[int], versions: dict[int, int]
) -> tuple[SearchIndex, list[int]]:
    """The index with only these segments and versions, and the messages that it then lacks."""
    kept = np.isin(index.facts["number"] // segments.LENGTH, list(same))
    others = index.facts[~kept]
    held = dict(zip(others["number"].tolist(), others["version"].tolist(), strict=True))
    kept[~kept] = [versions.get(number) == version for number, version in held.items()]
    missing = [number for number, version in versions.items() if held.get(number) != version]
    return index.only(kept), sorted(missing)
