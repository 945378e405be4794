"""The QiBERT paper's experiments: seven classifiers, and the effect of the training size."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from engine.topics.classifier import Labels, boosted_trees, useful_features
from engine.topics.meanings import Vectors

RUNS = 10
USUAL_SHARE = 0.66
TRAINING_SHARES = (0.05, 0.1, 0.2, 0.35, 0.5, 0.8, 0.95)
MOST_OF_A_CLASS = 650  # in one run, as in the paper's larger set


class Result(NamedTuple):
    """Means over the runs, in percent."""

    classifier: str
    features: str
    training: float
    dropped: float
    accuracy: float
    precision: float
    recall: float
    f1: float
    f1_deviation: float


def compare_classifiers(vectors: Vectors, labels: Labels) -> list[Result]:
    runs = defaultdict(list)
    for seed, (train, test) in enumerate(_splits(labels, USUAL_SHARE)):
        selected = useful_features(vectors[train], labels[train], seed)
        for features, kept in (("all", np.ones_like(selected)), ("selected", selected)):
            for name, model in _classifiers(seed).items():
                runs[name, features].append(_run(model, vectors, labels, kept, train, test))
    return [_result(*key, USUAL_SHARE, scores) for key, scores in runs.items()]


def compare_training_sizes(vectors: Vectors, labels: Labels) -> list[Result]:
    results = []
    for share in TRAINING_SHARES:
        runs = []
        for seed, (train, test) in enumerate(_splits(labels, share)):
            kept = useful_features(vectors[train], labels[train], seed)
            runs.append(_run(SVC(), vectors, labels, kept, train, test))
        if runs:
            results.append(_result("SVM", "selected", share, runs))
    return results


def _classifiers(seed: int) -> dict[str, Any]:
    return {
        "SVM": SVC(),
        "logistic regression": LogisticRegression(C=10),  # unit vectors have small features
        "MLP": MLPClassifier(learning_rate_init=0.01, max_iter=40, random_state=seed),
        "boosted trees": boosted_trees(seed),
        "nearest neighbours": KNeighborsClassifier(),
        "Gaussian Bayes": GaussianNB(),
        "Bernoulli Bayes": BernoulliNB(),
    }


def _splits(labels: Labels, share: float) -> Iterator[tuple[Any, Any]]:
    """Each run draws as many of one class as of the other. None if a side would be too small."""
    classes = np.flatnonzero(labels), np.flatnonzero(~labels)
    size = min(*map(len, classes), MOST_OF_A_CLASS)
    if min(share, 1 - share) * size < 2:
        return
    for seed in range(RUNS):
        random = np.random.default_rng(seed)
        rows = np.concatenate([random.choice(each, size, replace=False) for each in classes])
        yield train_test_split(rows, train_size=share, stratify=labels[rows], random_state=seed)


def _run(
    model: Any, vectors: Vectors, labels: Labels, kept: Labels, train: Any, test: Any
) -> list[float]:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        found = model.fit(vectors[train][:, kept], labels[train]).predict(vectors[test][:, kept])
    scores = precision_recall_fscore_support(labels[test], found, average="binary", zero_division=0)
    return [1 - float(kept.mean()), accuracy_score(labels[test], found), *scores[:3]]


def _result(classifier: str, features: str, share: float, runs: list[list[float]]) -> Result:
    percent = 100 * np.array(runs)
    means = percent.mean(axis=0).tolist()
    return Result._make([classifier, features, 100 * share, *means, float(percent[:, -1].std())])
