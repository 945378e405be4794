"""Masala et al. 2021, section 2.2: a small network over string kernels ranks the candidates."""

import numpy as np

from engine.compiled import Array, Floats
from engine.links.published.pairs import KERNEL_NAMES, Pairs, kernel_pairs
from engine.links.published.supervised import Supervised


class KernelMlp(Supervised):
    name = "kernel-mlp"
    feature_names = (
        *KERNEL_NAMES,
        "time",
        "distance",
        "same author",
        "parent is a question",
        "names the parent's author",
        "named by the parent",
        "word vectors",
    )
    reads_acts = True

    @classmethod
    def pairs(cls, rows: Array, acts: Array, places: Array) -> Pairs:
        return kernel_pairs(rows, acts, places, cls.feature_names)

    def score(self, features: Floats) -> Array:
        # In double precision, so that the batch's size cannot show in the rounded chances.
        hidden = features.astype(float) @ self.weights["hidden"] + self.weights["hidden_bias"]
        return np.asarray(np.maximum(hidden, 0) @ self.weights["output"])
