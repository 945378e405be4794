"""The pretrained encoder's tokenizer and input embedding table, which is all that linking needs."""

import json
import threading
from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.text.settings import DEFAULT_ENCODER
from engine.text.tokenizer import CachedTokenizer

WIDTH = 384
MAX_TOKENS = 64
_TABLE = "embeddings.word_embeddings.weight"
_LOADING = threading.Lock()
_load_speller = cache(
    CachedTokenizer
)  # it is large, so the linker and the sentence encoder share one


class Tokens(NamedTuple):
    """Text `i` is the rows `table[slots[bounds[i] : bounds[i + 1]]]`."""

    table: NDArray[np.float32]  # one row for each distinct token
    ids: NDArray[np.int64]  # the vocabulary's id of each row; rarer tokens have higher ones
    slots: NDArray[np.int64]
    bounds: NDArray[np.int64]


class TokenTable:
    def __init__(self, encoder: str = DEFAULT_ENCODER) -> None:
        """`encoder` is a folder, or a name on the Hugging Face hub."""
        self.weights = _locate(encoder, "model.safetensors")
        self._start = _table_start(self.weights)
        with _LOADING:
            self.tokenizer = _load_speller(_locate(encoder, "tokenizer.json"))

    def look_up(self, texts: Sequence[str]) -> Tokens:
        return self.read_rows([ids[:MAX_TOKENS] for ids in self.tokenizer.tokenize(texts)])

    def read_rows(self, lists: Sequence[Sequence[int]]) -> Tokens:
        ids, slots = np.unique(np.fromiter(chain(*lists), np.int64), return_inverse=True)
        table = np.empty((len(ids), WIDTH), np.float32)
        # Reading rows as they are needed keeps the 380 MB table out of the process's memory.
        with self.weights.open("rb", buffering=0) as file:
            for row, token in zip(table, ids.tolist(), strict=True):
                file.seek(self._start + token * row.nbytes)
                file.readinto(row.data)
        return Tokens(table, ids, slots, np.cumsum([0, *map(len, lists)]))


def _locate(encoder: str, name: str) -> Path:
    if Path(encoder).is_dir():
        if not (path := Path(encoder, name)).is_file():
            raise UserError(f"{encoder} has no {name}; give a copy of {DEFAULT_ENCODER}")
        return path
    import huggingface_hub as hub

    try:
        # A cached file is used without asking the hub, so that a start needs no network.
        cached = hub.try_to_load_from_cache(encoder, name)
        return Path(cached if isinstance(cached, str) else hub.hf_hub_download(encoder, name))
    except Exception as error:
        raise UserError(
            f"cannot download the encoder {encoder} ({type(error).__name__}); connect to "
            "huggingface.co once, or set UNBRAID_ENCODER to a folder that holds it"
        ) from error


def _table_start(weights: Path) -> int:
    """Where the table lies in a safetensors file: after a length and a JSON header."""
    with weights.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        try:
            entry = json.loads(file.read(min(length, 1 << 20)))[_TABLE]
        except (KeyError, ValueError):
            entry = None
    if not entry or entry["dtype"] != "F32" or entry["shape"][1] != WIDTH:
        raise UserError(f"{weights} is another model; give a copy of {DEFAULT_ENCODER}")
    first, last = (8 + length + int(offset) for offset in entry["data_offsets"])
    if weights.stat().st_size < last:
        raise UserError(f"{weights} is cut short; download it again")
    return first
