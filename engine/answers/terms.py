"""The words that say what a question is about, and how many of them two texts share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.answers.phrases import subject_words
from engine.compiled import Floats
from engine.text.encoder import TokenTable
from engine.text.synonyms import RELATED
from engine.text.vocabulary import stems_of, tokens_of, word_vectors

_YOUNG_ROOM = 50  # questions that every room is taken to have, so that a new one has rare words too
_ROW = (1 << 24) - 1  # the bits of a posting that hold the row
_DOUBT = 5  # about one rare word's weight; a text of a word or two proves little by being covered


class Terms(NamedTuple):
    words: list[str]
    stems: list[int]


def terms_of(text: str) -> Terms:
    words = [word for word in tokens_of(" ".join(subject_words(text))) if word[0].isalnum()]
    by_stem = dict(zip(stems_of(words).tolist(), words, strict=True))
    return Terms(list(by_stem.values()), list(by_stem))


class Rarity(NamedTuple):
    """An inverted index of a room's questions, and the inverse document frequencies in it."""

    questions: int = 0
    # Sorted, one for each stem of each question: most of the stem's hash, then the question's row.
    postings: NDArray[np.int64] = np.empty(0, np.int64)

    @classmethod
    def among(cls, texts: Sequence[Terms]) -> "Rarity":
        stems = np.array([stem for terms in texts for stem in terms.stems], np.int64)
        rows = np.repeat(np.arange(len(texts)), [len(terms.stems) for terms in texts])
        return cls().plus(len(texts), stems, rows)

    def plus(self, questions: int, stems: NDArray[np.int64], rows: NDArray[np.intp]) -> "Rarity":
        """With more questions, among which `rows` count from 0."""
        new = np.sort((stems & ~_ROW) | (rows + self.questions))
        new = new[np.diff(new, prepend=new[:1] - 1) != 0]
        postings = np.insert(self.postings, self.postings.searchsorted(new), new)
        return Rarity(self.questions + questions, postings)

    def holders(self, stem: int) -> NDArray[np.int64]:
        start, end = self.postings.searchsorted([stem & ~_ROW, stem | _ROW])
        return self.postings[start:end] & _ROW

    def of(self, terms: Terms) -> Floats:
        uses = np.array([len(self.holders(stem)) for stem in terms.stems], np.float32)
        return np.asarray(np.log((self.questions + _YOUNG_ROOM) / (uses + 0.5)), np.float32)


def coverage(
    one: Terms, other: Terms, rarity: Rarity, table: TokenTable, doubt: float = _DOUBT
) -> tuple[float, float]:
    """How much of each text the other holds. A related word, or a translation, counts in part."""
    if not one.words or not other.words:
        return 0.0, 0.0
    cosines = word_vectors(one.words, table) @ word_vectors(other.words, table).T
    worth = ((cosines - RELATED) / (1 - RELATED)).clip(0)
    worth[np.equal.outer(one.stems, other.stems)] = 1
    ours, theirs = rarity.of(one), rarity.of(other)
    return (
        float(ours @ worth.max(axis=1) / (ours.sum() + doubt)),
        float(theirs @ worth.max(axis=0) / (theirs.sum() + doubt)),
    )
