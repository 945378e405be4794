"""Features of each message from the others that mean and say much the same.

The messages that are clearly on and off a topic describe it better than any admin.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit

from engine.topics.likeness import COSINE, KEYWORD, NAMED, Description
from engine.topics.meanings import Vectors, unit
from engine.topics.terms import term_matrix

NEIGHBOURS, SHARED_TERMS = 15, 0.5


class Neighbours:
    """A few hundred messages that all have a vector. Arrays are [messages, topics]."""

    def __init__(
        self,
        vectors: Vectors,
        terms: Sequence[Sequence[str]],
        weights: Vectors,
        topics: Sequence[Description],
        centre: Vectors,
    ) -> None:
        self.alone = np.stack([each.features(vectors, terms, weights) for each in topics], axis=1)
        self._vectors, self._weights, self._centre = vectors, weights[:, None], centre
        matrix, centred = term_matrix(terms), unit(vectors - centre / np.float32(2))
        meaning, wording = centred @ centred.T, (matrix @ matrix.T).toarray()
        # Kernel ridge regression, in the closed form that predicts each message from the others.
        inverse = np.linalg.inv(meaning + meaning**2 + wording + np.diag(1 / weights))
        self._ridge = -inverse / np.diag(inverse)[:, None]
        for each in (self._ridge, meaning, wording):
            np.fill_diagonal(each, 0)
        likeness = (meaning + SHARED_TERMS * wording).clip(0, 1)
        least = np.sort(likeness, axis=1)[:, -min(NEIGHBOURS, len(vectors)), None]
        self._nearest = sparse.csr_array(likeness**4 * (likeness >= least))
        self._closeness = self._nearest.sum(axis=1)[:, None] + 0.05
        self._wording = sparse.csr_array(wording**2)

    def features(self, first: Vectors, odds: Vectors) -> Vectors:
        """From the log odds of each message by itself, and the latest ones."""
        chances, weights, vectors = expit(odds), self._weights, self._vectors
        on, off = chances * weights, (1 - chances) * weights
        share, near = on.sum(axis=0) / (weights.sum() + 5), self._around(chances)
        outside = (off.T @ vectors + 10 * self._centre) / (off.sum(axis=0)[:, None] + 10)
        cosine, keyword, named = (self.alone[..., each] for each in (COSINE, KEYWORD, NAMED))
        columns: list[ArrayLike] = [
            first / 2,
            odds / 2,
            3 * near,
            3 * self._around(near),
            self._around(first) / 2,
            3 * (self._ridge @ (chances - share) + share),
            (self._ridge @ (odds - odds.mean(axis=0)) + odds.mean(axis=0)) / 2,
            3 * (self._wording @ chances + 0.02 * chances) / (self._wording.sum(1)[:, None] + 0.02),
            8 * (vectors @ (vectors.T @ on) - on) / (on.sum(axis=0) - on + 2),
            8 * vectors @ outside.T,
            3 * share,
            np.log(share + 0.01) / 2,
            np.log(self._closeness) / 2,
            weights,
            # These keep a topic tied to its description, however alike a room's messages are.
            keyword,
            3 * np.sqrt(self._around(named)),
            cosine,
            self._around(cosine),
            cosine - (weights * cosine).sum(axis=0) / weights.sum(),
            3 * np.sqrt((on * expit(first)).sum(axis=0) / (on.sum(axis=0) + 2)),
        ]
        return np.stack(np.broadcast_arrays(*columns), axis=2).astype(np.float32)

    def _around(self, values: Vectors) -> Vectors:
        return np.asarray((self._nearest @ values + 0.05 * values) / self._closeness)
