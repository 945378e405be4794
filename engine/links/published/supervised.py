"""What the three trained methods share: weights, and the step from pair scores to links."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

import numpy as np
from safetensors.numpy import save_file

from engine.compiled import Array, Floats
from engine.links.published.linker import Ranking
from engine.links.published.pairs import Pairs


class Supervised(ABC):
    """Scores each pair alone, and links to the best if it reaches the weights' `threshold`.

    The papers give no confidence. A fitted softmax over the scores supplies one, so that a room's
    `link_threshold` means the same with every linker.
    """

    name: ClassVar[str]
    feature_names: ClassVar[tuple[str, ...]]
    reads_acts = False

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights
        content = b"".join(weights[key].tobytes() for key in sorted(weights))
        self.version = hashlib.sha256(content).hexdigest()[:12]

    @classmethod
    @abstractmethod
    def pairs(cls, rows: Array, acts: Array, places: Array) -> Pairs: ...

    @abstractmethod
    def score(self, features: Floats) -> Array:
        """A score for each pair. No pair's depends on another's."""

    def scores(self, pairs: Pairs) -> Array:
        scores, present = np.full(pairs.distances.shape, -np.inf), pairs.distances > 0
        scores[present] = self.score(pairs.features[present])
        return scores

    def rank(self, rows: Array, acts: Array, places: Array) -> Ranking:
        pairs = self.pairs(rows, acts, places)
        scores = self.scores(pairs)
        order = np.argsort(-scores, axis=1, kind="stable")  # of equals, the latest comes first
        scores = np.take_along_axis(scores, order, axis=1)
        return Ranking(
            np.take_along_axis(pairs.distances, order, axis=1),
            chances(scores, *self.weights["calibration"]),
            scores[:, 0] >= self.weights["threshold"],
        )

    def save(self, path: Path) -> None:
        arrays = {key: np.ascontiguousarray(array) for key, array in self.weights.items()}
        save_file(arrays, path, {"linker": self.name})


def chances(scores: Array, sharpness: float, new_thread: float) -> Array:
    """A softmax over each message's candidates and "a new thread", which takes what is left."""
    odds = np.exp(np.minimum(sharpness * scores - new_thread, 50))
    return np.asarray(odds / (1 + odds.sum(axis=1, keepdims=True)))
