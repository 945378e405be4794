"""Whole-sentence vectors from the full encoder."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from engine.text.encoder import WIDTH, TokenTable
from engine.text.settings import DEFAULT_ENCODER

if TYPE_CHECKING:
    from engine.text.transformer import Transformer

ALL_CORES = min(os.cpu_count() or 1, 8)  # for a command that has nothing else to do
_OPENING, _CLOSING = 0, 2  # the tokens that mark a text's two ends
_BATCH_TOKENS = 256  # a batch of this size stays in the processor's cache
_MAX_CHARACTERS = 2000  # more than the encoder reads, so tokenizing the rest would be wasted


class SentenceEncoder:
    """Loads on first use, and may be called from several threads at once."""

    def __init__(self, encoder: str = DEFAULT_ENCODER, *, threads: int = 1) -> None:
        self._encoder = encoder
        self.threads = threads
        self._lock = threading.Lock()
        self._loaded: tuple[TokenTable, Transformer] | None = None

    @property
    def table(self) -> TokenTable:
        return self._load()[0]

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit row for each text, whatever else is in the call."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        vectors = np.empty((len(rows), WIDTH), np.float32)
        if not rows:
            return vectors
        table, transformer = self._load()
        lists = table.tokenizer.tokenize([text[:_MAX_CHARACTERS] for text in rows])
        tokens = table.read_rows([[_OPENING, *ids, _CLOSING] for ids in lists])

        def encode_batch(batch: list[int]) -> None:
            slots = [tokens.slots[tokens.bounds[row] : tokens.bounds[row + 1]] for row in batch]
            vectors[batch] = transformer.run([tokens.table[each] for each in slots])

        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(encode_batch, _batches(lists)))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors[[rows[text] for text in texts]]

    def _load(self) -> "tuple[TokenTable, Transformer]":
        with self._lock:
            if self._loaded is None:
                from engine.text.transformer import Transformer

                table = TokenTable(self._encoder)
                self._loaded = table, Transformer(table.weights)
            return self._loaded


def _batches(lists: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Rows, the shortest first, in batches of at most `_BATCH_TOKENS`."""
    batch: list[int] = []
    size = 0
    for length, row in sorted((len(ids) + 2, row) for row, ids in enumerate(lists)):
        if size + length > _BATCH_TOKENS:
            yield batch
            batch, size = [], 0
        batch.append(row)
        size += length
    yield batch
