"""Masala et al. 2021, section 2.3: a random forest says whether one message replies to another."""

from functools import cached_property

from engine.compiled import Array, Floats
from engine.links.published.pairs import KERNEL_NAMES, Pairs, kernel_pairs
from engine.links.published.supervised import Supervised
from engine.links.published.trees import Trees

GROUPS = {
    "conversation": (
        "time",
        "distance",
        "same author",
        "names the parent's author",
        "named by the parent",
    ),
    "semantic": ("reply LSTM", "word vectors"),
    "lexical": KERNEL_NAMES,
}


class KernelForest(Supervised):
    name = "kernel-forest"
    feature_names = tuple(name for group in GROUPS.values() for name in group)

    @classmethod
    def pairs(cls, rows: Array, acts: Array, places: Array) -> Pairs:
        return kernel_pairs(rows, acts, places, cls.feature_names)

    def score(self, features: Floats) -> Array:
        return self._trees.log_odds(features, self._trees.roots)

    def importances(self) -> dict[str, float]:
        """Each feature's Gini importance. They add up to one."""
        return dict(zip(self.feature_names, self.weights["importances"].tolist(), strict=True))

    @cached_property
    def _trees(self) -> Trees:
        return Trees.of(self.weights)
