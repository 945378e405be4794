"""The distinct words of a chat, each with its stem and a fast vector."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from engine.text.encoder import WIDTH, TokenTable
from engine.text.languages import stemmer

Flags = NDArray[np.bool_]
Vectors = NDArray[np.float32]

END = "\x00"  # stands after each text, and is word 0 of every vocabulary
LONGEST_WORD = 40  # letters; a longer run is a key or a hash, and means nothing
_SCALE = 400  # a unit row's numbers stay under 127 / 400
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
    wordlike = [len(w) <= LONGEST_WORD and w[0].isalpha() for w in words]
    vectors = np.zeros((len(words), WIDTH), np.float32)
    if any(wordlike):
        tokens = table.look_up(list(compress(words, wordlike)))
        # Rarer tokens have higher ids, and say more than an ending does.
        weights = np.log(tokens.ids[tokens.slots] + 20, dtype=np.float32)
        vectors[wordlike] = sparse.csr_array((weights, tokens.slots, tokens.bounds)) @ tokens.table
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-9)[:, None], np.float32)


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """Never changes, so one search can read it while the next one extends a copy."""

    ids: dict[str, int] = field(default_factory=lambda: {END: 0})  # in the order of the ids
    # For each of the chat's languages, the most used first.
    stems_in: dict[str, NDArray[np.int64]] = field(default_factory=lambda: {"en": stems_of([END])})
    is_word: Flags = field(default_factory=lambda: np.zeros(1, bool))  # rather than a mark
    packed: NDArray[np.int8] = field(default_factory=lambda: np.zeros((1, WIDTH), np.int8))

    @property
    def stems(self) -> NDArray[np.int64]:
        """In the chat's main language."""
        return next(iter(self.stems_in.values()))

    def grown_to(
        self, ids: dict[str, int], languages: Sequence[str], table: TokenTable
    ) -> "Vocabulary":
        """`ids` starts with this vocabulary's words."""
        words, stems_in = list(ids), {}
        for language in languages:
            known = self.stems_in.get(language, np.empty(0, np.int64))
            stems_in[language] = np.append(known, stems_of(words[len(known) :], language))
        new = words[len(self.ids) :]
        if not new:
            return replace(self, stems_in=stems_in)
        parts = [new[start : start + _CHUNK] for start in range(0, len(new), _CHUNK)]
        packed = (np.clip(word_vectors(part, table) * _SCALE, -127, 127) for part in parts)
        return Vocabulary(
            ids,
            stems_in,
            np.concatenate([self.is_word, [word[0].isalnum() for word in new]]),
            np.concatenate([self.packed, *(np.rint(rows).astype(np.int8) for rows in packed)]),
        )

    def only(self, kept: Flags) -> "Vocabulary":
        ids = {word: n for n, word in enumerate(compress(self.ids, kept.tolist()))}
        stems_in = {language: stems[kept] for language, stems in self.stems_in.items()}
        return Vocabulary(ids, stems_in, self.is_word[kept], self.packed[kept])

    def vectors(self, ids: NDArray[np.integer] | slice) -> Vectors:
        return np.divide(self.packed[ids], _SCALE, dtype=np.float32)

    def cosines(self, others: Vectors) -> Vectors:
        """A row for each word here, and a column for each of the others."""
        starts = range(0, len(self.ids), _CHUNK)
        return np.concatenate([self.vectors(slice(at, at + _CHUNK)) @ others.T for at in starts])

    def same_stem(self, word: str) -> Flags:
        """In any of the chat's languages, since a word does not say which it is in."""
        same = [stems == stems_of([word], each)[0] for each, stems in self.stems_in.items()]
        return np.asarray(np.any(same, axis=0))
