"""The indexes of the rooms' questions, in memory, within one budget for all rooms."""

import asyncio
import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache

from bot.core.compute import compute
from bot.core.core import Core
from bot.core.feature import Component
from engine.answers.index import Indexed, QuestionIndex
from storage import searching, vectors
from storage.keys import Cipher
from storage.rooms import Room
from storage.session import Session


@dataclass(slots=True)
class _Warm:
    index: QuestionIndex = field(default_factory=QuestionIndex)
    serial: int = 0  # of the latest row that it holds
    filling: asyncio.Lock = field(default_factory=asyncio.Lock)
    adding: threading.Lock = field(default_factory=threading.Lock)  # outlasts a cancelled caller


class QuestionIndexes(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        budget = core.policy.index_megabytes << 20
        # An index larger than the whole budget is kept alone.
        self._warm: LRUCache[int, _Warm] = LRUCache(budget, lambda w: min(w.index.size, budget))

    async def of(self, session: Session, room: Room) -> QuestionIndex:
        warm = self._warm.setdefault(room.key, _Warm())
        async with warm.filling:
            if rows := await vectors.questions_after(session, room, warm.serial):
                texts = await searching.sealed(session, room, [row.number for row in rows])
                await compute(_fill, warm, session.cipher, room, rows, texts)
        if self._warm.get(room.key) is warm:  # unless it was forgotten meanwhile
            self._warm[room.key] = warm  # so that its new size counts
        return warm.index

    def forget(self, room_keys: Collection[int]) -> None:
        for key in room_keys:
            self._warm.pop(key, None)


def _fill(
    warm: _Warm, cipher: Cipher, room: Room, rows: Sequence[vectors.Sealed], texts: Sequence[Any]
) -> None:
    with warm.adding:
        rows = [row for row in rows if row.serial > warm.serial]
        numbers = [row.number for row in rows]
        packed = dict(zip(numbers, vectors.unseal(cipher, room, rows), strict=True))
        opened = [each for each in searching.unseal(cipher, room, texts) if each.number in packed]
        warm.index.add([Indexed(e.number, e.time, e.text, packed[e.number]) for e in opened])
        warm.serial = max((row.serial for row in rows), default=warm.serial)
