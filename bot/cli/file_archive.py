"""What `unbraid find` searches: a whole conversation in memory, where a number is a row."""

import asyncio
from collections.abc import Callable, Collection
from functools import cached_property
from typing import TypeVar

import numpy as np

from bot.report.conversation import Conversation
from engine.answers.index import Cosines
from engine.answers.phrases import gist
from engine.answers.questions import QuestionFinder
from engine.answers.reuse import whole_answer
from engine.messages import Kind
from engine.patterns.entry import Entry
from engine.patterns.hits import Hit
from engine.patterns.index import SearchIndex
from engine.patterns.query import Query
from engine.patterns.search import Search
from engine.text.vocabulary import Vectors

T = TypeVar("T")


class FileArchive:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.placed = [each for each in conversation.placed if each.message.kind is not Kind.SYSTEM]
        self._finder = QuestionFinder(conversation.model.tokens)

    def search(self, query: Query, most: int) -> list[Hit]:
        table, encode = self.conversation.model.tokens, self.conversation.sentences.encode
        entries = [
            Entry(row, 0, said.lane, said.time.timestamp(), said.text, said.author, said.name)
            for row, (said, _, _) in enumerate(self.placed)
        ]
        search = Search(SearchIndex().plus(entries, table), self, table, encode, self._finder)
        # A file's order is the order sent, whatever its times say.
        return asyncio.run(search.run(query, np.arange(len(entries)), most)).hits

    @cached_property
    def answered(self) -> dict[int, list[int]]:
        rows = {each.message.id: row for row, each in enumerate(self.placed)}
        return {
            rows[each.message.id]: [rows[line.id] for line in whole_answer(each.answers)]
            for each in self._finder.find(self.conversation.linked)
            if each.answer
        }

    async def texts(self, numbers: Collection[int]) -> dict[int, str]:
        return {row: self.placed[row].message.text for row in numbers}

    async def vectors(self, numbers: Collection[int]) -> dict[int, Vectors]:
        texts = [gist(self.placed[row].message.text) for row in numbers]
        return dict(zip(numbers, self.conversation.sentences.encode(texts), strict=True))

    async def question_cosines(self, vector: Vectors) -> Cosines:
        """A file has no index of questions, since encoding them all would take too long."""
        return Cosines()

    async def answers(self, numbers: Collection[int]) -> dict[int, list[int]]:
        return {row: self.answered[row] for row in numbers if row in self.answered}

    async def compute(self, work: Callable[[], T]) -> T:
        return work()
