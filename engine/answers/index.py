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


class Indexed(NamedTuple):
    number: int
    time: float
    text: str
    packed: bytes


class QuestionIndex:
    """A search reads every row once.

    Of a text it keeps only hashes of its stems. One thread may add while others search.
    """

    def __init__(self) -> None:
        self._facts = np.empty(0, _FACTS)
        self._rows = np.empty((0, WIDTH), np.int8)
        self.rarity = Rarity()

    @property
    def size(self) -> int:
        """In bytes."""
        return self._rows.nbytes + self._facts.nbytes + self.rarity.postings.nbytes

    def add(self, questions: Sequence[Indexed]) -> None:
        start, end = self.rarity.questions, self.rarity.questions + len(questions)
        if end > len(self._facts):
            spare = end - len(self._facts) + end // 4
            self._facts = np.concatenate([self._facts, np.zeros(spare, _FACTS)])
            self._rows = np.pad(self._rows, ((0, spare), (0, 0)))
        self._facts[start:end] = [(each.number, each.time) for each in questions]
        self._rows[start:end] = _rows([each.packed for each in questions])
        # Every word is indexed, since picking out the terms would take five times as long.
        ids = numbering({END: 0})
        tokens = cut_into_words([each.text[:MAX_CHARACTERS] for each in questions], ids)
        rows, is_word = np.cumsum(tokens == 0), tokens != 0
        stems = stems_of(list(ids))[tokens[is_word]]
        self.rarity = self.rarity.plus(len(questions), stems, rows[is_word])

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

    def highest_cosine(self, vector: NDArray[np.float32], before: int) -> float:
        cosines = self._cosines(vector, self.rarity.questions)
        return float(cosines[self._facts["number"][: len(cosines)] < before].max(initial=0))

    def _cosines(self, vector: NDArray[np.float32], count: int) -> NDArray[np.float32]:
        rows, cosines = self._rows[:count], np.empty(count, np.float32)
        for start in range(0, count, _CHUNK):
            chunk = slice(start, start + _CHUNK)
            cosines[chunk] = rows[chunk].astype(np.float32) @ vector / _SCALE
        return cosines
