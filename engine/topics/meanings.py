"""Sentence vectors for one analysis, within a limit on the encoder's work."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.messages import Message
from engine.text.encoder import WIDTH
from engine.text.sentences import SentenceEncoder

Vectors = NDArray[np.float32]

# A message shows its subject early, and addresses cost many tokens while telling little.
_READ_CHARACTERS = 240
_NOISE = re.compile(r"\bhttps?://\S+|@\S+")


class Meanings:
    """Encodes at most `limit` messages of one room, beyond those that are `known` by id."""

    def __init__(
        self,
        encoder: SentenceEncoder,
        limit: int | None = None,
        known: Mapping[str, Vectors] | None = None,
    ) -> None:
        self._encoder = encoder
        self._limit = limit
        self._known = known or {}
        self.fresh: dict[str, Vectors] = {}

    def of_messages(self, messages: Sequence[Message]) -> Vectors:
        """Give the most important first: those past the limit get a row of zeros."""
        missing = [m for m in messages if m.id not in self._known and m.id not in self.fresh]
        if self._limit is not None:
            del missing[self._limit - len(self.fresh) :]
        encoded = self._encoder.encode([gist(message.text) for message in missing])
        self.fresh.update(zip((message.id for message in missing), encoded, strict=True))
        vectors = np.zeros((len(messages), WIDTH), np.float32)
        for row, message in enumerate(messages):
            vectors[row] = self.fresh.get(message.id, self._known.get(message.id, 0))
        return vectors

    def of_phrases(self, phrases: Sequence[str]) -> Vectors:
        return self._encoder.encode(phrases)

    def of_constants(self, texts: Sequence[str]) -> Vectors:
        """Remembered for later analyses, so never for members' words."""
        return _remembered(self._encoder, tuple(texts))


@lru_cache(maxsize=256)
def _remembered(encoder: SentenceEncoder, texts: tuple[str, ...]) -> Vectors:
    return encoder.encode(texts)


def gist(text: str) -> str:
    """The part of a message that is encoded."""
    return " ".join(_NOISE.sub(" ", text[: 10 * _READ_CHARACTERS]).split())[:_READ_CHARACTERS]


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)
