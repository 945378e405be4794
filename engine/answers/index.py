"""One room's question vectors, searched exactly. A byte a number keeps 100,000 in 38 MB."""

import numpy as np
from numpy.typing import NDArray

from engine.text.encoder import WIDTH

_SCALE = 400  # a unit row's numbers stay under 127 / 400; rounding moves a cosine by about 0.001
_CHUNK = 512  # rows widened at a time, which stay in the processor's cache


def pack(vectors: NDArray[np.float32]) -> list[bytes]:
    rows = np.clip(np.rint(vectors * _SCALE), -127, 127).astype(np.int8)
    return [row.tobytes() for row in rows]


def unpack(packed: list[bytes]) -> NDArray[np.float32]:
    return np.divide(_rows(packed), _SCALE, dtype=np.float32)


def _rows(packed: list[bytes]) -> NDArray[np.int8]:
    return np.frombuffer(b"".join(packed), np.int8).reshape(-1, WIDTH)


class QuestionIndex:
    """Adding takes constant time on average; a search reads every row once."""

    def __init__(self) -> None:
        self._numbers = np.empty(0, np.int64)
        self._rows = np.empty((0, WIDTH), np.int8)
        self._count = 0

    @property
    def size(self) -> int:
        """In bytes."""
        return self._rows.nbytes + self._numbers.nbytes

    def add(self, numbers: list[int], packed: list[bytes]) -> None:
        start, end = self._count, self._count + len(numbers)
        if end > len(self._numbers):
            spare = end - len(self._numbers) + end // 4
            self._numbers = np.pad(self._numbers, (0, spare))
            self._rows = np.pad(self._rows, ((0, spare), (0, 0)))
        self._numbers[start:end], self._rows[start:end] = numbers, _rows(packed)
        self._count = end

    def nearest(
        self, vector: NDArray[np.float32], least: float, before: int
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The numbers under `before` whose cosine reaches `least`, and the cosines, best first."""
        count = self._count
        rows, numbers = self._rows[:count], self._numbers[:count]
        cosines = np.empty(count, np.float32)
        for start in range(0, count, _CHUNK):
            chunk = slice(start, start + _CHUNK)
            cosines[chunk] = rows[chunk].astype(np.float32) @ vector
        cosines /= _SCALE
        found = np.flatnonzero((cosines >= least) & (numbers < before))
        found = found[np.argsort(-cosines[found], kind="stable")]
        return numbers[found], cosines[found]
