"""What a search reads of a live room. What it then shows goes through the reader."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field
from typing import TypeVar

from bot.core.compute import compute
from bot.core.core import Core
from bot.core.vectors import MessageVectors
from bot.core.views.reader import Reader
from bot.features.answers.history import exchanges
from bot.features.answers.indexes import QuestionIndexes
from engine.answers.index import Cosines
from engine.answers.reuse import LEAST_WORDING
from engine.text.backlog import Urgency, Vectors
from storage import messages

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class RoomArchive:
    core: Core
    reader: Reader
    _answers: dict[int, list[int]] = field(default_factory=dict)  # empty where there is none

    async def texts(self, numbers: Collection[int]) -> dict[int, str]:
        stored = await messages.numbered(self.reader.session, self.reader.room, numbers)
        return {each.number: each.message.text for each in stored}

    async def vectors(self, numbers: Collection[int]) -> dict[int, Vectors]:
        stored = await messages.numbered(self.reader.session, self.reader.room, numbers)
        rows = await self.core.get(MessageVectors).of(self.reader.room, stored, Urgency.COMMAND)
        return {} if rows is None else {s.number: row for s, row in zip(stored, rows, strict=True)}

    async def question_cosines(self, vector: Vectors) -> Cosines:
        session, room = self.reader.session, self.reader.room
        index = await self.core.get(QuestionIndexes).of(session, room, with_texts=False)
        return await compute(index.cosines, vector)

    async def answers(self, numbers: Collection[int]) -> dict[int, list[int]]:
        known, reader = self._answers, self.reader
        texts = await self.texts([number for number in numbers if number not in known])
        chances = await compute(self.core.models.finder.wording_chances, [*texts.values()])
        worded = [n for n, chance in zip(texts, chances, strict=True) if chance >= LEAST_WORDING]
        known.update((number, []) for number in texts)
        for question, lines, *_ in await exchanges(self.core, reader.session, reader.room, worded):
            known[question.number] = [each.number for each in lines]
        return {number: known[number] for number in numbers if known.get(number)}

    def compute(self, work: Callable[[], T]) -> Awaitable[T]:
        return compute(work)
