"""The words that say what a question is about, and how many of them two texts share."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from engine.answers.phrases import subject_words
from engine.compiled import Floats
from engine.text.encoder import TokenTable
from engine.text.synonyms import RELATED
from engine.text.vocabulary import stems_of, tokens_of, word_vectors

_YOUNG_ROOM = 50  # questions that every room is taken to have, so that a new one has rare words too
_DOUBT = 5  # about one rare word's weight; a text of a word or two proves little by being covered


class Terms(NamedTuple):
    words: list[str]
    stems: list[int]


def terms_of(text: str) -> Terms:
    words = [word for word in tokens_of(" ".join(subject_words(text))) if word[0].isalnum()]
    by_stem = dict(zip(stems_of(words).tolist(), words, strict=True))
    return Terms(list(by_stem.values()), list(by_stem))


class Rarity(NamedTuple):
    """Inverse document frequency among a room's questions."""

    questions: int
    uses: Mapping[int, Sequence[int]]  # by stem: the questions that have it

    @classmethod
    def among(cls, texts: Sequence[Terms]) -> "Rarity":
        uses = defaultdict(list)
        for row, terms in enumerate(texts):
            for stem in terms.stems:
                uses[stem].append(row)
        return cls(len(texts), uses)

    def of(self, terms: Terms) -> Floats:
        uses = np.array([len(self.uses.get(stem, ())) for stem in terms.stems], np.float32)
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
