"""The service's way to the full encoder: a backlog, a cache in storage, and the rooms' indexes."""

import asyncio
from collections import OrderedDict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from engine.answers.index import QuestionIndex, pack, unpack
from engine.answers.phrases import gist
from engine.text.backlog import Backlog, Urgency, Vectors
from storage import messages, vectors
from storage.database import Database
from storage.messages import Stored
from storage.rooms import Room
from storage.session import Session


@dataclass(slots=True)
class _Warm:
    index: QuestionIndex = field(default_factory=QuestionIndex)
    serial: int = 0  # of the latest row that it holds
    filling: asyncio.Lock = field(default_factory=asyncio.Lock)


class MessageVectors:
    def __init__(self, database: Database, backlog: Backlog, budget: int) -> None:
        """`budget` is in bytes, for all rooms' indexes together."""
        self._database = database
        self.backlog = backlog
        self._budget = budget
        self._warm: OrderedDict[int, _Warm] = OrderedDict()

    async def of(
        self, room: Room, wanted: Sequence[Stored], urgency: Urgency, questions: bool = False
    ) -> Vectors | None:
        """A unit row for each message, or None if the backlog is full: then use the fast vectors.

        It commits to the cache, so it must not be called inside a write transaction.
        """
        if not wanted:
            return unpack([])
        async with self._database.read() as session:
            packed = await vectors.load(session, room, [each.number for each in wanted])
        missing = [each for each in wanted if each.number not in packed]
        encoded = await self.backlog.encode([gist(each.message.text) for each in missing], urgency)
        if encoded is None:
            return None
        packed.update(zip((each.number for each in missing), pack(encoded), strict=True))
        if new := {each.number: each.message.text for each in (wanted if questions else missing)}:
            async with self._database.write(room.id) as session:
                # A message may have been erased or edited while it waited.
                now = await messages.numbered(session, room, new)
                same = [each.number for each in now if each.message.text == new[each.number]]
                await vectors.keep(session, room, {n: packed[n] for n in same}, questions)
        return unpack([packed[each.number] for each in wanted])

    async def index(self, session: Session, room: Room) -> QuestionIndex:
        """The room's questions. The indexes used longest ago give way to it."""
        warm = self._warm[room.key] = self._warm.pop(room.key, _Warm())
        async with warm.filling:
            if rows := await vectors.questions_after(session, room, warm.serial):
                packed = await asyncio.to_thread(vectors.unseal, session.cipher, room, rows)
                warm.index.add([row.number for row in rows], packed)
                warm.serial = max(row.serial for row in rows)
        while len(self._warm) > 1 and self.size > self._budget:
            self._warm.popitem(last=False)
        return warm.index

    @property
    def size(self) -> int:
        return sum(warm.index.size for warm in self._warm.values())

    def drop(self, room_keys: Collection[int]) -> None:
        for key in room_keys:
            self._warm.pop(key, None)
