"""One search from query to results, for `/find` and `unbraid find` alike."""

import math
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from engine.answers.index import Cosines
from engine.answers.matching import Asked
from engine.answers.phrases import gist
from engine.answers.questions import QuestionFinder
from engine.errors import UserError
from engine.i18n import _
from engine.patterns.hits import Hit
from engine.patterns.index import SearchIndex
from engine.patterns.pattern_search import search_pattern
from engine.patterns.plain_search import Candidates, find_candidates
from engine.patterns.query import Query
from engine.text.encoder import WIDTH, TokenTable
from engine.text.numbered import Rows
from engine.text.synonyms import Encode, Synonyms
from engine.text.vocabulary import Vectors

T = TypeVar("T")

READS_AS_QUESTION = 0.02  # the chance of a query, by its words alone
POOL_QUESTION = 0.15  # the same for a message
POOL = 300  # the best matches by wording, among which questions are sought
ENCODED, JUDGED = 20, 8  # of those questions
# A question's cosine with the query, plus half the share of the query's words that it holds.
LEAST_LIKENESS, BEHIND_BEST = 0.6, 0.3


class Archive(Protocol):
    """A chat's messages by number, in storage or in a file. Erased ones are left out."""

    async def texts(self, numbers: Collection[int]) -> Mapping[int, str]: ...

    async def vectors(self, numbers: Collection[int]) -> Mapping[int, Vectors]: ...

    async def question_cosines(self, vector: Vectors) -> Cosines:
        """From an index of questions, if there is one."""

    async def answers(self, numbers: Collection[int]) -> Mapping[int, Sequence[int]]:
        """For those that are answered questions: the best answer, then what completes it."""

    def compute(self, work: Callable[[], T]) -> Awaitable[T]: ...


class Found(NamedTuple):
    hits: list[Hit]
    unread: int = 0  # messages that a pattern had no time for
    asked: Asked | None = None  # a query of plain words, with its vector


@dataclass(frozen=True, slots=True)
class Search:
    index: SearchIndex
    archive: Archive
    table: TokenTable
    encode: Encode
    finder: QuestionFinder

    async def run(self, query: Query, rows: Rows, most: int, seconds: float = math.inf) -> Found:
        """Among `rows`, which are in the order sent. `seconds` limits a pattern."""
        if query.authors and not len(rows := self.index.said_by(rows, query.authors)):
            raise UserError(
                _("I found no message by that member; give the name as the chat shows it.")
            )
        times = self.index.facts["time"][rows]
        rows = rows[(query.since <= times) & (times < query.until)]
        if not query.words:
            return Found([Hit(row, ()) for row in rows[::-1][:most].tolist()])
        texts, compute = self.index.texts, self.archive.compute
        synonyms = await compute(lambda: Synonyms(texts.vocabulary, self.table, self.encode))
        if pattern := query.pattern:
            lanes = self.index.by_lane
            searched = await compute(
                lambda: search_pattern(pattern, texts, lanes(rows), synonyms, most, seconds)
            )
            return Found(*searched)
        candidates = await compute(lambda: find_candidates(query.words, texts, rows, synonyms))
        [vector] = await compute(lambda: self.encode([gist(query.words) or query.words]))
        asked = Asked(query.words, vector)
        first = await self._answered_questions(asked, candidates)
        others = await self._by_words(asked, candidates, most)
        hits = [*map(candidates.hit, first), *(hit for hit in others if hit.row not in first)]
        return Found(hits[:most], asked=asked)

    async def _by_words(self, query: Asked, candidates: Candidates, most: int) -> list[Hit]:
        numbers = self._numbers(candidates.shortlist)
        said, cosines = await self.archive.texts(numbers), await self._cosines(query, numbers)
        texts = [said.get(number, "") for number in numbers]
        return await self.archive.compute(lambda: candidates.hits(texts, cosines, most))

    async def _answered_questions(self, query: Asked, candidates: Candidates) -> list[int]:
        """The rows of those that are most like the query, if that is a question itself."""
        archive, chances = self.archive, self.finder.wording_chances
        [asks] = await archive.compute(lambda: chances([query.text]))
        if asks < READS_AS_QUESTION or not candidates.understood:
            return []
        pool = self._numbers(candidates.ranked[:POOL])
        said = await archive.texts(pool)
        asking = dict(
            zip(said, await archive.compute(lambda: chances([*said.values()])), strict=True)
        )
        worded = [number for number in pool if asking.get(number, 0) >= POOL_QUESTION][:ENCODED]
        wanted = [*worded, *await self._likest_indexed(query, candidates)]
        rows = candidates.ranked[np.isin(self.index.facts["number"][candidates.ranked], wanted)]
        likeness = await self._cosines(query, self._numbers(rows)) + candidates.shares[rows] / 2
        order = np.argsort(-likeness, kind="stable")[:JUDGED]
        order = order[likeness[order] >= LEAST_LIKENESS]
        numbers = self._numbers(rows[order])
        order = order[np.isin(numbers, list(await archive.answers(numbers)))]
        close = likeness[order] >= likeness[order].max(initial=0) - BEHIND_BEST
        return list(rows[order[close]].tolist())

    async def _likest_indexed(self, query: Asked, candidates: Candidates) -> list[int]:
        indexed, numbers = (
            await self.archive.question_cosines(query.vector),
            self.index.facts["number"],
        )
        rows = candidates.ranked[np.isin(numbers[candidates.ranked], indexed.numbers)]
        order = np.argsort(indexed.numbers)
        cosines = indexed.values[order[indexed.numbers[order].searchsorted(numbers[rows])]]
        likest = np.argsort(-cosines - candidates.shares[rows] / 2, kind="stable")[:ENCODED]
        return self._numbers(rows[likest])

    async def _cosines(self, query: Asked, numbers: Sequence[int]) -> Vectors:
        vectors, missing = await self.archive.vectors(numbers), np.zeros(WIDTH, np.float32)
        return np.array([vectors.get(n, missing) @ query.vector for n in numbers], np.float32)

    def _numbers(self, rows: Rows | list[int]) -> list[int]:
        return list(self.index.facts["number"][rows].tolist())
