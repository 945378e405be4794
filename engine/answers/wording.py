"""What a text's own words say about its part in an exchange, by a small convolution."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from engine.compiled import Floats
from engine.text.encoder import VOCABULARY, Tokens, TokenTable

OPENING, ENDING = 40, 24  # the tokens read of a long text; its question is usually at one end
_MOST_CHARACTERS = 4000
_REMEMBERED = 30_000  # texts; about 5 MB
_PART = 256  # texts
_SHORT_TEXT = 30  # added to a bag's squared length, so that one shared word is not a full match
_CODE = re.compile(r"```.*?(?:```|\Z)", re.S)
_ADDRESS = re.compile(r"https?://\S+")
_QUOTE = re.compile(r"^>.*", re.M)


class Role(IntEnum):
    """What the network scores. A text may be several of these."""

    QUESTION = 0
    ANSWER = 1
    OPENER = 2  # the first message of a conversation
    SMALL_TALK = 3
    CLOSING = 4  # the asker's reaction to an answer, which is mostly thanks
    HOLDING = 5  # a reply to a question that does not answer it
    WAITING = 6  # what the asker says while there is no answer
    SOLVED = 7  # the asker's word that the matter is settled
    FAILED = 8  # or that a proposal did not help


class WordingWeights(NamedTuple):
    narrow: Floats  # from a token's embedding to a few numbers
    window: Floats  # from a token and its two neighbours to the hidden units
    window_bias: Floats
    roles: Floats  # from the units' maximum and mean, and the text's shape, to the roles
    role_bias: Floats
    # All chat sounds alike to a mean of embeddings, until what it shares is taken out.
    centre: Floats
    whitening: Floats


class Wording(NamedTuple):
    """A row for each text."""

    roles: Floats  # log odds
    shape: Floats
    meaning: Floats  # unit vectors
    bags: csr_array


def read_wording(texts: Sequence[str], table: TokenTable, weights: WordingWeights) -> Wording:
    """A few texts at a time, as their tokens' embeddings take far more memory than the result."""
    parts = [
        _read_part(texts[at : at + _PART], table, weights) for at in range(0, len(texts), _PART)
    ]
    roles, shapes, meanings, bags = zip(*parts, strict=True)
    return Wording(np.vstack(roles), np.vstack(shapes), np.vstack(meanings), vstack(bags, "csr"))


def _read_part(texts: Sequence[str], table: TokenTable, weights: WordingWeights) -> Wording:
    tokens, shape = tokenize(texts, table)
    return Wording(score_roles(tokens, shape, weights), shape, *_content(tokens, weights))


def _content(tokens: Tokens, weights: WordingWeights) -> tuple[Floats, csr_array]:
    bags = token_bags(tokens)
    meaning = unit_rows((unit_rows(bags @ tokens.table) - weights.centre) @ weights.whitening)
    # A column for each of the vocabulary's tokens, so that bags from several calls fit together.
    columns = tokens.ids[bags.indices]
    return meaning, csr_array((bags.data, columns, bags.indptr), (len(meaning), VOCABULARY))


class WordingReader:
    """Remembers recent texts' roles, since a message is context for each question after it."""

    def __init__(self, table: TokenTable, weights: WordingWeights) -> None:
        self._table, self._weights = table, weights
        self._known: dict[int, bytes] = {}  # by a text's hash: its roles, and then its shape

    def roles(self, texts: Sequence[str]) -> tuple[Floats, Floats]:
        """Their roles and their shapes."""
        if len(self._known) > _REMEMBERED:
            self.forget()
        known, keys = self._known, list(map(hash, texts))
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            tokens, shape = tokenize(list(new.values()), self._table)
            rows = np.hstack([score_roles(tokens, shape, self._weights), shape], dtype=np.float32)
            known.update(zip(new, map(np.ndarray.tobytes, rows), strict=True))
        rows = np.frombuffer(b"".join(map(known.__getitem__, keys)), np.float32)
        rows = rows.reshape(len(texts), -1)
        return rows[:, : len(Role)], rows[:, len(Role) :]

    def read(self, texts: Sequence[str], compared: Sequence[int] | None = None) -> Wording:
        """With `compared`, only the texts at those places get a true meaning and bag."""
        if compared is None:
            return read_wording(texts, self._table, self._weights)
        tokens, _ = tokenize([texts[place] for place in compared], self._table)
        meaning, bags = _content(tokens, self._weights)
        rows = np.zeros(len(texts), np.intp)
        rows[compared] = np.arange(len(compared))
        return Wording(*self.roles(texts), meaning[rows], bags[rows])

    def forget(self) -> None:
        """A call that is under way on another thread goes on with the old dictionary."""
        self._known = {}


def tokenize(texts: Sequence[str], table: TokenTable) -> tuple[Tokens, Floats]:
    """The tokens of each text's own words, and its length and punctuation."""
    plain = [_plain(text) for text in texts]
    lists = table.tokenizer.tokenize([text or "." for text in plain])
    ends = [ids[:OPENING] + ids[OPENING:][-ENDING:] or [0] for ids in lists]
    shape = np.array([_shape(text) for text in plain], np.float32)
    shape[:, :2] = np.log1p(shape[:, :2]) / 2
    return table.read_rows(ends), shape


def _plain(text: str) -> str:
    text = _ADDRESS.sub(" http ", _CODE.sub(" ``` ", _QUOTE.sub(" ", text[:_MOST_CHARACTERS])))
    words = [
        word for word in text.lower().replace("？", "?").replace("؟", "?").split() if word[0] != "@"
    ]
    return " ".join(words[:OPENING] + words[OPENING:][-ENDING:])


def _shape(text: str) -> tuple[float, ...]:
    return (
        len(text.encode(errors="replace")) if text >= "\u2e80" else len(text),
        text.count("?"),
        text.endswith("?"),
        "http" in text,
        "`" in text,
        not text,
    )


def score_roles(tokens: Tokens, shape: Floats, weights: WordingWeights) -> Floats:
    narrow, lengths = tokens.table @ weights.narrow, np.diff(tokens.bounds)
    pooled = np.empty((len(lengths), 2 * len(weights.window_bias)), np.float32)
    for length in np.unique(lengths).tolist():  # texts of one length make a plain array
        rows = np.flatnonzero(lengths == length)
        padded = np.zeros((length + 2, len(rows), narrow.shape[1]), np.float32)
        padded[1:-1] = narrow[tokens.slots[tokens.bounds[rows] + np.arange(length)[:, None]]]
        windows = np.dstack([padded[:-2], padded[1:-1], padded[2:]]).reshape(length * len(rows), -1)
        hidden = (
            (windows @ weights.window + weights.window_bias).clip(0).reshape(length, len(rows), -1)
        )
        pooled[rows] = np.hstack([hidden.max(axis=0), hidden.mean(axis=0)])
    return np.asarray(np.hstack([pooled, shape]) @ weights.roles + weights.role_bias)


def token_bags(tokens: Tokens) -> csr_array:
    """A row of about unit length for each text, with a weight for each of its distinct tokens."""
    # Rarer tokens weigh more; the vocabulary's order stands in for counts in any language.
    rarity = np.log1p((tokens.ids + 2) / 200, dtype=np.float32)
    bags = csr_array((rarity[tokens.slots], tokens.slots, tokens.bounds), copy=True)
    bags.sum_duplicates()
    bags.data = rarity[bags.indices]
    lengths = np.sqrt(bags.power(2).sum(axis=1) + _SHORT_TEXT)
    bags.data /= np.repeat(lengths, np.diff(bags.indptr))
    return bags


def unit_rows(rows: Floats) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))
