"""Synonyms from the embeddings: the fast vectors propose, and the full encoder decides."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.text.encoder import WIDTH, TokenTable
from engine.text.vocabulary import Flags, Vectors, Vocabulary, word_vectors

Encode = Callable[[Sequence[str]], Vectors]

SYNONYM = 0.8  # the full encoder's cosine from which two words count as synonyms
RELATED = 0.3  # the fast vectors' cosine from which the encoder is asked
_PROPOSED = 32
_LOOKALIKES = 8  # the fast vectors put "carl" nearer to "car" than "auto" is
_SECONDS_A_WORD = 0.002


class Synonyms:
    """For one search or analysis, since it remembers members' words."""

    def __init__(self, vocabulary: Vocabulary, table: TokenTable, encode: Encode) -> None:
        self.vocabulary, self._table, self._encode = vocabulary, table, encode
        self.words = list(vocabulary.ids)
        self._encoded: dict[str, Vectors] = {}

    @property
    def seconds(self) -> float:
        """About what the encoder has spent, on threads of its own."""
        return len(self._encoded) * _SECONDS_A_WORD

    def knows(self, word: str) -> bool:
        """The tokenizer spells an unknown word almost letter by letter, and its vector is noise."""
        return len(self._table.tokenizer.tokenize([word])[0]) <= 1 + (len(word) + 1) / 4

    def nearness(self, words: Sequence[str]) -> Vectors:
        """The fast cosines: a row for each of these words, a column for each in the vocabulary."""
        return self.vocabulary.cosines(word_vectors(words, self._table)).T

    def of(self, word: str, nearness: Vectors | None = None) -> Flags:
        """The word itself is one."""
        near = self.nearness([word])[0] if nearness is None else nearness
        related = np.flatnonzero(near >= RELATED)
        alike: list[int] = []
        others: list[int] = []
        for n in related[np.argsort(-near[related])].tolist():
            (alike if word[:3] in self.words[n] else others).append(n)
        proposed = alike[:_LOOKALIKES] + others[:_PROPOSED]
        found = np.zeros(len(self.words), bool)
        if proposed and self.knows(word):
            vectors = self.meanings([word, *(self.words[n] for n in proposed)])
            found[proposed] = vectors[1:] @ vectors[0] >= SYNONYM
        if word in self.vocabulary.ids:
            found[self.vocabulary.ids[word]] = True
        return found

    def between(self, some: NDArray[np.integer], others: NDArray[np.integer]) -> Flags:
        """Which of some words have a synonym among others."""
        near = self.vocabulary.vectors(some) @ self.vocabulary.vectors(others).T
        found = np.isin(some, others) & self.vocabulary.is_word[some]
        rows, columns = np.nonzero((near >= RELATED) & ~found[:, None])
        own, theirs = (
            self.meanings([self.words[n] for n in ids.tolist()])
            for ids in (some[rows], others[columns])
        )
        found[rows[np.einsum("ij,ij->i", own, theirs) >= SYNONYM]] = True
        return np.asarray(found)

    def meanings(self, words: Sequence[str]) -> Vectors:
        if new := [word for word in dict.fromkeys(words) if word not in self._encoded]:
            self._encoded.update(zip(new, self._encode(new), strict=True))
        return np.array([self._encoded[word] for word in words], np.float32).reshape(-1, WIDTH)
