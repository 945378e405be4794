"""Decision trees as a few flat arrays, so that using them needs no scikit-learn and no pickle."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.compiled import Array, Floats

_WALKS_AT_ONCE = 1 << 14  # few enough to stay in the processor's cache
_LEAST_CHANCE = 1e-4


class Trees(NamedTuple):
    """All the trees' nodes in one row. A leaf is its own child, and its cut is infinite."""

    roots: Array
    feature: Array
    cut: Array
    child: Array  # where a value up to the cut leads; a greater one leads to the node after it
    chance: Array  # the share of training pairs at the node that were links

    @classmethod
    def of(cls, weights: Mapping[str, Array]) -> "Trees":
        roots, feature, cut, child, chance = (weights[name] for name in cls._fields)
        # Stored narrow; numpy would widen an index at every step.
        roots, feature, child = (each.astype(np.intp) for each in (roots, feature, child))
        return cls(roots, feature, cut, child, chance.astype(float))

    def log_odds(self, features: Floats, roots: Array) -> Array:
        """Of the mean chance in the leaves that each row of features reaches from `roots`."""
        chances = np.empty(len(features))
        step = _WALKS_AT_ONCE // len(roots)
        for start in range(0, len(features), step):
            leaves = self._walk(features[start : start + step], roots)
            chances[start : start + step] = self.chance.take(leaves).mean(axis=1)
        chances = chances.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
        return np.asarray(np.log(chances / (1 - chances)))

    def _walk(self, features: Floats, roots: Array) -> Array:
        starts = np.arange(len(features))[:, None] * features.shape[1]
        nodes = np.tile(roots, (len(features), 1))
        while True:
            values = features.take(starts + self.feature.take(nodes))
            below = self.child.take(nodes) + (values > self.cut.take(nodes))
            if not (below > nodes).any():
                return nodes
            nodes = below
