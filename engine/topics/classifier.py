"""QiBERT's classifier: an SVM on the sentence vectors' features that beat a random probe."""

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.svm import SVC

from engine.topics.meanings import Vectors

Labels = NDArray[np.bool_]
Weights = NDArray[np.float64]


def boosted_trees(seed: int) -> GradientBoostingClassifier:
    """Stands where the paper has XGBoost."""
    return GradientBoostingClassifier(
        n_estimators=40, learning_rate=0.3, max_features=0.1, random_state=seed
    )


def useful_features(
    vectors: Vectors, labels: Labels, seed: int = 0, weights: Weights | None = None
) -> Labels:
    """Which features the trees find more important than a column of noise."""
    probed = np.column_stack([vectors, np.random.default_rng(seed).normal(size=len(vectors))])
    importance = boosted_trees(seed).fit(probed, labels, weights).feature_importances_
    useful: Labels = importance[:-1] > importance[-1]
    return useful if useful.any() else ~useful


class TopicClassifier:
    def __init__(self, vectors: Vectors, labels: Labels, weights: Weights) -> None:
        """Each class gets the same total weight, however many labels it has."""
        totals = np.where(labels, weights[labels].sum(), weights[~labels].sum())
        balanced = weights / totals * weights.sum() / 2
        self._features = useful_features(vectors, labels, weights=balanced)
        self._svm = SVC().fit(vectors[:, self._features], labels, balanced)

    def margins(self, vectors: Vectors) -> Vectors:
        """On the scale of the log odds without labels, so that one threshold serves both."""
        return np.asarray(3 * self._svm.decision_function(vectors[:, self._features]), np.float32)
