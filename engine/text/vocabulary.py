"""The distinct words of a chat, each with its stem and a fast vector."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from engine.text.encoder import WIDTH, TokenTable
from engine.text.languages import stemmer

Flags = NDArray[np.bool_]
Vectors = NDArray[np.float32]

END = "\x00"  # stands after each text, and is word 0 of every vocabulary
LONGEST_WORD = 40  # letters; a longer run is a key or a hash, and means nothing
PIECES = 1 << 20  # more than the encoder has tokens
_CHUNK = 2048  # words at a time, so that neither memory nor the interpreter is held for long

# `\w` lacks the combining marks of many scripts. Chinese and Japanese go by the character.
_LETTERS = r"(?:[^\W_\u2e80-\u9fff]+|[\u0300-\u036f\u0900-\u0dff]+)++"
TOKEN = re.compile(rf"{_LETTERS}(?:'{_LETTERS})?|\S")


def fold(text: str) -> str:
    """Lower case, with every character where it was."""
    return text.replace("İ", "i").lower().replace("’", "'").replace("ё", "е").replace(END, " ")


def tokens_of(text: str) -> list[str]:
    """Words, and single marks such as `?`."""
    return TOKEN.findall(fold(text))


def stems_of(words: Sequence[str], language: str = "en") -> NDArray[np.int64]:
    """A hash of each word's Snowball stem.

    Topics cut words to five letters, which in a search would confuse "convert" and "converge".
    """
    return np.fromiter(map(hash, map(stemmer(language), words)), np.int64, len(words))


def word_vectors(words: Sequence[str], table: TokenTable) -> Vectors:
    """Unit rows: the mean of each word's token embeddings. Marks and numbers get zeros."""
    return _pieces_and_vectors(words, table)[1]


def _pieces_and_vectors(words: Sequence[str], table: TokenTable) -> tuple[csr_array, Vectors]:
    wordlike = np.array([len(w) <= LONGEST_WORD and w[0].isalpha() for w in words], bool)
    if not wordlike.any():
        return _no_pieces(len(words)), np.zeros((len(words), WIDTH), np.float32)
    tokens, counts = table.look_up(list(compress(words, wordlike))), np.zeros(len(words), int)
    counts[wordlike] = np.diff(tokens.bounds)
    ids, bounds = tokens.ids[tokens.slots], np.cumsum([0, *counts.tolist()])
    # Rarer tokens have higher ids, and say more than an ending does.
    weights = np.log(ids + 20, dtype=np.float32)
    vectors = (
        csr_array((weights, tokens.slots, bounds), (len(words), len(tokens.ids))) @ tokens.table
    )
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1e-9)
    pieces = csr_array((weights / np.repeat(lengths, counts), ids, bounds), (len(words), PIECES))
    return pieces, vectors / lengths[:, None]


def _no_pieces(words: int) -> csr_array:
    return csr_array((words, PIECES), dtype=np.float32)


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """Never changes, so one search can read it while the next one extends a copy."""

    ids: dict[str, int] = field(default_factory=lambda: {END: 0})  # in the order of the ids
    # For each of the chat's languages, the most used first.
    stems_in: dict[str, NDArray[np.int64]] = field(default_factory=lambda: {"en": stems_of([END])})
    is_word: Flags = field(default_factory=lambda: np.zeros(1, bool))  # rather than a mark
    # A word's vector is the sum of its tokens' embeddings, each times its weight in this row.
    # The vectors themselves would take twenty times the memory.
    pieces: csr_array = field(default_factory=lambda: _no_pieces(1))
    table: TokenTable | None = None  # until it has a word

    @property
    def stems(self) -> NDArray[np.int64]:
        """In the chat's main language."""
        return next(iter(self.stems_in.values()))

    def grown_to(
        self,
        ids: dict[str, int],
        languages: Sequence[str],
        table: TokenTable,
        ready: Sequence[csr_array] = (),
    ) -> "Vocabulary":
        """`ids` starts with this vocabulary's words, followed by those of the `ready` pieces."""
        words, stems_in = list(ids), {}
        for language in languages:
            known = self.stems_in.get(language, np.empty(0, np.int64))
            stems_in[language] = np.append(known, stems_of(words[len(known) :], language))
        new = words[len(self.ids) :]
        if not new:
            return replace(self, stems_in=stems_in)
        rest = new[sum(each.shape[0] for each in ready) :]
        parts = (rest[start : start + _CHUNK] for start in range(0, len(rest), _CHUNK))
        pieces = [self.pieces, *ready, *(_pieces_and_vectors(part, table)[0] for part in parts)]
        is_word = np.concatenate([self.is_word, [word[0].isalnum() for word in new]])
        return Vocabulary(ids, stems_in, is_word, vstack(pieces, "csr"), table)

    def only(self, kept: Flags) -> "Vocabulary":
        ids = {word: n for n, word in enumerate(compress(self.ids, kept.tolist()))}
        stems_in = {language: stems[kept] for language, stems in self.stems_in.items()}
        return Vocabulary(ids, stems_in, self.is_word[kept], self.pieces[kept], self.table)

    def vectors(self, ids: NDArray[np.integer]) -> Vectors:
        return self._sums(self.pieces[ids], lambda embeddings: embeddings)

    def cosines(self, others: Vectors) -> Vectors:
        """A row for each word here, and a column for each of the others."""
        return self._sums(self.pieces, lambda embeddings: embeddings @ others.T)

    def _sums(self, pieces: csr_array, value: Callable[[Vectors], Vectors]) -> Vectors:
        """For each row of pieces, the weighted sum of a value of its tokens' embeddings."""
        ids, slots = np.unique(pieces.indices, return_inverse=True)
        values = [value(np.empty((0, WIDTH), np.float32))]
        for start in range(0, len(ids), _CHUNK):
            assert self.table
            values.append(value(self.table.embeddings(ids[start : start + _CHUNK])))
        weights = csr_array((pieces.data, slots, pieces.indptr), (pieces.shape[0], len(ids)))
        return np.asarray(weights @ np.concatenate(values))

    def same_stem(self, word: str) -> Flags:
        """In any of the chat's languages, since a word does not say which it is in."""
        same = [stems == stems_of([word], each)[0] for each, stems in self.stems_in.items()]
        return np.asarray(np.any(same, axis=0))
