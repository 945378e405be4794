"""Sentence vectors for one analysis, within a limit on the encoder's work."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.answers.phrases import gist
from engine.messages import Message
from engine.text.encoder import WIDTH, TokenTable
from engine.text.sentences import SentenceEncoder

Vectors = NDArray[np.float32]

READ_CHARACTERS = 160  # a message shows its subject early


class Meanings:
    """Encodes at most `limit` messages of one room, beyond those that are `known` by id."""

    def __init__(
        self,
        encoder: SentenceEncoder,
        limit: int | None = None,
        known: Mapping[str, Vectors] | None = None,
        encode_messages: Callable[[Sequence[Message]], Vectors | None] | None = None,
    ) -> None:
        """`encode_messages` stands in for the encoder, and may decline with None."""
        self._encode_messages = encode_messages or self._encode_openings
        self._encoder = encoder
        self._limit = limit
        self._known = known or {}
        self._fresh: dict[str, Vectors] = {}

    @property
    def table(self) -> TokenTable:
        return self._encoder.table

    def of_messages(self, messages: Sequence[Message]) -> Vectors:
        """Give the most important first: those past the limit get a row of zeros."""
        missing = [m for m in messages if m.id not in self._known and m.id not in self._fresh]
        if self._limit is not None:
            del missing[self._limit - len(self._fresh) :]
        if missing and (encoded := self._encode_messages(missing)) is not None:
            self._fresh.update(zip((message.id for message in missing), encoded, strict=True))
        vectors = np.zeros((len(messages), WIDTH), np.float32)
        for row, message in enumerate(messages):
            vectors[row] = self._fresh.get(message.id, self._known.get(message.id, 0))
        return vectors

    def of_phrases(self, phrases: Sequence[str]) -> Vectors:
        return self._encoder.encode(phrases)

    def of_constants(self, texts: Sequence[str]) -> Vectors:
        """Remembered for later analyses, so never for members' words."""
        return _remembered(self._encoder, tuple(texts))

    def _encode_openings(self, messages: Sequence[Message]) -> Vectors:
        return self._encoder.encode([gist(each.text)[:READ_CHARACTERS] for each in messages])


@lru_cache(maxsize=256)
def _remembered(encoder: SentenceEncoder, texts: tuple[str, ...]) -> Vectors:
    return encoder.encode(texts)


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)
