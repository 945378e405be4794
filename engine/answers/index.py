"""One room's questions by meaning and by words, searched exactly.

A byte a number keeps the vectors of 100,000 in 38 MB.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.acts.sentences import MAX_CHARACTERS
from engine.answers.terms import Rarity, Terms
from engine.text.encoder import WIDTH
from engine.text.numbered import cut_into_words, numbering
from engine.text.vocabulary import END, stems_of

_SCALE = 400  # a unit row's numbers stay under 127 / 400; rounding moves a cosine by about 0.001
_CHUNK = 512  # rows widened at a time, which stay in the processor's cache
_FACTS = np.dtype([("number", "i8"), ("time", "f8")])


def pack(vectors: NDArray[np.float32]) -> list[bytes]:
    rows = np.clip(np.rint(vectors * _SCALE), -127, 127).astype(np.int8)
    return [row.tobytes() for row in rows]


def unpack(packed: list[bytes]) -> NDArray[np.float32]:
    return np.divide(_rows(packed), _SCALE, dtype=np.float32)


def _rows(packed: list[bytes]) -> NDArray[np.int8]:
    return np.frombuffer(b"".join(packed), np.int8).reshape(-1, WIDTH)


class Cosines(NamedTuple):
    """Of a vector with each question."""

    numbers: NDArray[np.int64] = np.empty(0, np.int64)
    values: NDArray[np.float32] = np.empty(0, np.float32)


class QuestionIndex:
    """A search reads every row once. One thread may add while others search.

    Questions come with their vectors. Their texts take longer to read, and follow only when
    `nearest` is needed. Of a text it keeps only hashes of its stems.
    """

    def __init__(self) -> None:
        self._facts = np.empty(0, _FACTS)
        self._rows = np.empty((0, WIDTH), np.int8)
        self._count = 0
        self.rarity = Rarity()

    @property
    def size(self) -> int:
        """In bytes."""
        return self._rows.nbytes + self._facts.nbytes + self.rarity.postings.nbytes

    @property
    def unread(self) -> list[int]:
        """The numbers of the questions whose texts it lacks."""
        return list(self._facts["number"][self.rarity.questions : self._count].tolist())

    def add(self, numbers: Sequence[int], packed: list[bytes]) -> None:
        start, end = self._count, self._count + len(numbers)
        if end > len(self._facts):
            spare = end - len(self._facts) + end // 4
            self._facts = np.concatenate([self._facts, np.zeros(spare, _FACTS)])
            self._rows = np.pad(self._rows, ((0, spare), (0, 0)))
        self._facts["number"][start:end], self._rows[start:end] = numbers, _rows(packed)
        self._count = end

    def read(self, texts: Sequence[str], times: Sequence[float]) -> None:
        """Of the first so many `unread` questions."""
        start = self.rarity.questions
        self._facts["time"][start : start + len(times)] = times
        # Every word is indexed, since picking out the terms would take five times as long.
        ids = numbering({END: 0})
        tokens = cut_into_words([text[:MAX_CHARACTERS] for text in texts], ids)
        rows, is_word = np.cumsum(tokens == 0), tokens != 0
        stems = stems_of(list(ids))[tokens[is_word]]
        self.rarity = self.rarity.plus(len(texts), stems, rows[is_word])

    def nearest(
        self, vector: NDArray[np.float32], terms: Terms, since: float, before: int, most: int
    ) -> list[tuple[int, float]]:
        """The number and cosine of the likest questions from a time up to a number, best first.

        Likeness is the cosine plus half the share of the terms that a question holds.
        """
        rarity = self.rarity
        cosines, facts = self._cosines(vector, rarity.questions), self._facts[: rarity.questions]
        likeness, weights = cosines.copy(), rarity.of(terms)
        for stem, share in zip(terms.stems, weights / (weights.sum() or 1), strict=True):
            likeness[rarity.holders(stem)] += share / 2
        found = np.flatnonzero((facts["number"] < before) & (facts["time"] >= since))[::-1]
        best = found[np.argsort(-likeness[found], kind="stable")[:most]]
        return list(zip(facts["number"][best].tolist(), cosines[best].tolist(), strict=True))

    def cosines(self, vector: NDArray[np.float32]) -> Cosines:
        count = self._count
        return Cosines(self._facts["number"][:count], self._cosines(vector, count))

    def _cosines(self, vector: NDArray[np.float32], count: int) -> NDArray[np.float32]:
        rows, cosines = self._rows[:count], np.empty(count, np.float32)
        for start in range(0, count, _CHUNK):
            chunk = slice(start, start + _CHUNK)
            cosines[chunk] = rows[chunk].astype(np.float32) @ vector / _SCALE
        return cosines
