"""Many texts as one array of word numbers, on which whole rooms can be searched and counted."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.text.encoder import TokenTable
from engine.text.languages import STEMMED, languages_of
from engine.text.vocabulary import END, TOKEN, Flags, Vectors, Vocabulary, fold

Rows = NDArray[np.intp]
_SAMPLE = 5000  # words, from which the languages are told
_BATCH = 500  # texts; the interpreter is held while a batch is cut into words


class Part(NamedTuple):
    """Texts that were numbered by a vocabulary of their own."""

    words: Sequence[str]
    pieces: csr_array
    tokens: NDArray[np.integer]


@dataclass(frozen=True, slots=True)
class NumberedTexts:
    """Text `i` is `tokens[bounds[i] : bounds[i + 1]]`, whose last token is always `END`."""

    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    tokens: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))
    bounds: Rows = field(default_factory=lambda: np.zeros(1, np.intp))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def size(self) -> int:
        """In bytes, roughly."""
        return self.tokens.nbytes + self.bounds.nbytes + 200 * len(self.vocabulary.ids)

    @property
    def owners(self) -> Rows:
        """The row of each token's text."""
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))

    def plus(
        self, texts: Sequence[str], table: TokenTable, ready: Sequence[Part] = ()
    ) -> "NumberedTexts":
        """The texts of the `ready` parts come first."""
        ids = numbering(self.vocabulary.ids)
        parts, pieces = [self.tokens], []
        for part in ready:
            first_new = len(ids)
            numbers = np.fromiter(map(ids.__getitem__, part.words), np.int32, len(part.words))
            parts.append(numbers[part.tokens])
            pieces.append(part.pieces[numbers >= first_new])
        tokens = np.concatenate([*parts, cut_into_words(texts, ids)])
        vocabulary = self.vocabulary.grown_to(
            dict(ids), _languages(list(ids), tokens), table, pieces
        )
        return _bounded(vocabulary, tokens)

    def highest(self, values: Vectors) -> Vectors:
        """For each text, the highest of its words' values."""
        if not len(self):
            return values[:0]
        return np.maximum.reduceat(values.take(self.tokens), self.bounds[:-1])

    def take(self, rows: Rows) -> "NumberedTexts":
        """Those texts, in that order, with the whole vocabulary."""
        lengths = self.bounds[rows + 1] - self.bounds[rows]
        bounds = np.concatenate([[0], np.cumsum(lengths)])
        places = np.arange(bounds[-1]) + np.repeat(self.bounds[rows] - bounds[:-1], lengths)
        return NumberedTexts(self.vocabulary, self.tokens[places], bounds)

    def only(self, kept: Flags) -> "NumberedTexts":
        """Without a trace of the other texts: the words that only they used are gone too."""
        tokens = self.tokens[np.repeat(kept, np.diff(self.bounds))]
        used = np.bincount(tokens, minlength=len(self.vocabulary.ids)) > 0
        used[0] = True
        renumbered = (np.cumsum(used) - 1).astype(np.int32)
        return _bounded(self.vocabulary.only(used), renumbered[tokens])


def numbering(known: dict[str, int]) -> dict[str, int]:
    """A copy that gives each new word the next number."""
    return defaultdict(count(len(known)).__next__, known)


def cut_into_words(texts: Sequence[str], ids: dict[str, int]) -> NDArray[np.int32]:
    """The numbers of their words in a `numbering`, with that of `END` after each text."""
    parts = [np.empty(0, np.int32)]
    for start in range(0, len(texts), _BATCH):
        words = TOKEN.findall(END.join(map(fold, texts[start : start + _BATCH])) + END)
        parts.append(np.fromiter(map(ids.__getitem__, words), np.int32, len(words)))
    return np.concatenate(parts)


def _languages(words: Sequence[str], tokens: NDArray[np.int32]) -> list[str]:
    sample = (words[n] for n in tokens[:: 1 + len(tokens) // _SAMPLE].tolist())
    return [each for each in languages_of(Counter(filter(str.isalpha, sample))) if each in STEMMED]


def _bounded(vocabulary: Vocabulary, tokens: NDArray[np.int32]) -> NumberedTexts:
    return NumberedTexts(vocabulary, tokens, np.concatenate([[0], np.flatnonzero(tokens == 0) + 1]))
