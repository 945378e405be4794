"""The indexes of the rooms' questions, in memory, within one budget for all rooms."""

import asyncio
import math
import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from cachetools import LRUCache

from bot.core.compute import compute
from bot.core.core import Core
from bot.core.feature import Component
from engine.answers.index import QuestionIndex
from storage import searching, vectors
from storage.keys import Cipher
from storage.rooms import Room
from storage.session import Session

_ERASED = "", -math.inf  # a text and a time that no search finds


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

    async def of(self, session: Session, room: Room, with_texts: bool) -> QuestionIndex:
        warm, cipher = self._warm.setdefault(room.key, _Warm()), session.cipher
        async with warm.filling:
            if rows := await vectors.questions_after(session, room, warm.serial):
                await compute(_add, warm, cipher, room, rows)
            if with_texts and (unread := warm.index.unread):
                # The caller's snapshot may be older than a question that another has added.
                async with self.core.database.read() as latest:
                    texts = await searching.sealed(latest, room, unread)
                await compute(_read, warm, cipher, room, set(unread), texts)
        if self._warm.get(room.key) is warm:  # unless it was forgotten meanwhile
            self._warm[room.key] = warm  # so that its new size counts
        return warm.index

    def forget(self, room_keys: Collection[int]) -> None:
        for key in room_keys:
            self._warm.pop(key, None)


def _add(warm: _Warm, cipher: Cipher, room: Room, rows: Sequence[vectors.Sealed]) -> None:
    with warm.adding:
        if rows := [row for row in rows if row.serial > warm.serial]:
            warm.index.add([row.number for row in rows], vectors.unseal(cipher, room, rows))
            warm.serial = rows[-1].serial


def _read(warm: _Warm, cipher: Cipher, room: Room, asked: set[int], texts: Sequence[Any]) -> None:
    found = {each.number: (each.text, each.time) for each in searching.unseal(cipher, room, texts)}
    with warm.adding:
        unread = takewhile(asked.__contains__, warm.index.unread)
        said = [found.get(number, _ERASED) for number in unread]
        warm.index.read([text for text, _ in said], [time for _, time in said])
