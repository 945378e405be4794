"""Stores a large room's search index in segments, so that its first search need not build it."""

import asyncio
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from bot.core.compute import compute
from bot.core.core import Core
from bot.core.feature import Component
from bot.features.search.indexes import MOST_MESSAGES
from engine.patterns.segments import pack_segment
from engine.text.encoder import TokenTable
from storage import rooms, searching, segments
from storage.database import Database
from storage.messages import Arrival
from storage.rooms import Room

LARGEST = 8_000_000  # bytes of messages in a segment; real ones hold about a tenth of that
_AFTER_ERASURE = timedelta(minutes=1)  # more erasures are likely to follow the first


class Segmenter(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._building = asyncio.Lock()

    def on_messages(self, arrivals: Sequence[Arrival]) -> None:
        if due := {each.room.id for each in arrivals if each.place.number % segments.LENGTH == 0}:
            self.tasks.start(self._work(due))

    def forget(self, room_keys: Collection[int]) -> None:
        self.wake(_AFTER_ERASURE)

    async def run_job(self, now: datetime) -> datetime:
        if not self.tasks:
            async with self.core.database.read() as session:
                large = await segments.large_rooms(session)
            self.tasks.start(self._work(large))
        return now + self.core.policy.expire_every

    async def _work(self, room_ids: Collection[str]) -> None:
        core = self.core
        for room_id in filter(core.node.owns, room_ids):
            async with self._building:
                await store_segments(core.database, core.models.linker.tokens, room_id)


async def store_segments(database: Database, table: TokenTable, room_id: str) -> None:
    """Those that the room lacks, among the complete ones that a search would read."""
    async with database.read() as session:
        if (room := await rooms.find(session, room_id)) is None:
            return
        complete = (await segments.span(session, room))[:-1]
        stored = await segments.listed(session, room)
    for segment in complete[-MOST_MESSAGES // segments.LENGTH :]:
        if segment not in stored:
            await _store(database, table, room, segment)


async def _store(database: Database, table: TokenTable, room: Room, segment: int) -> None:
    stretch = segments.stretch(segment)
    async with database.read() as session:
        census = await searching.census(session, room, stretch)
        size = sum(each.size for each in census)
        numbers = [each.number for each in census] if size <= LARGEST else []
        rows = await searching.sealed(session, room, numbers)
    content = await compute(
        lambda: pack_segment(list(searching.unseal(database.cipher, room, rows)), table)
    )
    async with database.write(room.id) as session:
        # Something may have been erased or edited meanwhile.
        unchanged = await searching.census(session, room, stretch) == census
        if unchanged and await rooms.by_key(session, room.key):
            await segments.keep(session, room, segment, content, len(rows), size)
