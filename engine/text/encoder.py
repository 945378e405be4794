"""The pretrained encoder's tokenizer and input embedding table, which is all that linking needs."""

import json
import os
import threading
from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.text.encoder_files import locate
from engine.text.settings import DEFAULT_ENCODER
from engine.text.tokenizer import CachedTokenizer

WIDTH = 384
VOCABULARY = 250_002  # tokens
MAX_TOKENS = 64
_TABLE = "embeddings.word_embeddings.weight"
_LOADING = threading.Lock()
# It is large, so the linker and the sentence encoder share one.
_load_tokenizer = cache(CachedTokenizer)


class Tokens(NamedTuple):
    """Text `i` is the rows `table[slots[bounds[i] : bounds[i + 1]]]`."""

    table: NDArray[np.float32]  # one row for each distinct token
    ids: NDArray[np.int64]  # the vocabulary's id of each row; rarer tokens have higher ones
    slots: NDArray[np.int64]
    bounds: NDArray[np.int64]


class TokenTable:
    def __init__(self, encoder: str = DEFAULT_ENCODER) -> None:
        """`encoder` is a folder, or a name on the Hugging Face hub."""
        self.weights = locate(encoder, "model.safetensors")
        self._start = _table_start(self.weights)
        with _LOADING:
            self.tokenizer = _load_tokenizer(locate(encoder, "tokenizer.json"))

    def look_up(self, texts: Sequence[str]) -> Tokens:
        return self.read_rows([ids[:MAX_TOKENS] for ids in self.tokenizer.tokenize(texts)])

    def read_rows(self, lists: Sequence[Sequence[int]]) -> Tokens:
        ids, slots = np.unique(np.fromiter(chain(*lists), np.int64), return_inverse=True)
        return Tokens(self.embeddings(ids), ids, slots, np.cumsum([0, *map(len, lists)]))

    def embeddings(self, ids: NDArray[np.integer]) -> NDArray[np.float32]:
        rows = np.empty((len(ids), WIDTH), np.float32)
        offsets = self._start + ids.astype(np.int64) * WIDTH * rows.itemsize
        # Reading rows as they are needed keeps the 380 MB table out of the process's memory.
        with self.weights.open("rb", buffering=0) as file:
            for row, offset in zip(rows, offsets.tolist(), strict=True):
                os.preadv(file.fileno(), [row.data], offset)
        return rows


def _table_start(weights: Path) -> int:
    """Where the table lies in a safetensors file: after a length and a JSON header."""
    with weights.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        return 8 + length + int(json.loads(file.read(length))[_TABLE]["data_offsets"][0])
