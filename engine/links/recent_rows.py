"""The rows that a lane's linker holds, which spare a review most of its encoding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.compiled import Array
from engine.links.model import LinkModel
from engine.links.rows import ROW
from engine.messages import Message

# What linking writes into a row, and the values that `encode` leaves there.
_UNLINKED = {
    "addressee": -1,
    "address_level": 0,
    "given": False,
    "parents": 0,
    "chances": 0,
    "start_chance": 0,
}


def fingerprint(message: Message) -> int:
    """It changes with an edit."""
    return hash((message.id, message.text, message.mentions))


class RecentRows(NamedTuple):
    """Never changes, so another thread may read it while its linker goes on."""

    fingerprints: Sequence[int] = ()
    rows: Array = np.zeros(0, ROW)

    def encode(self, model: LinkModel, messages: Sequence[Message]) -> Array:
        """The same as `model.encode`."""
        known = dict(zip(self.fingerprints, _as_bytes(self.rows), strict=True))
        keys = list(map(fingerprint, messages))
        new = {key: each for key, each in zip(keys, messages, strict=True) if key not in known}
        known.update(zip(new, _as_bytes(model.encode(list(new.values()))), strict=True))
        rows = np.array([known[key] for key in keys], np.uint8).reshape(-1).view(ROW)
        for field, value in _UNLINKED.items():
            rows[field] = value
        return rows


def _as_bytes(rows: Array) -> Array:
    """numpy would copy records field by field."""
    return rows.view(np.uint8).reshape(-1, ROW.itemsize)
