"""Trains `kernel-forest` and `decision-tree` with scikit-learn, and keeps only their arrays."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from engine.compiled import Array
from engine.links.published.decision_tree import DecisionTree, act_pair_cells, attributes
from engine.links.published.kernel_forest import KernelForest
from engine.links.published.linker import ACTS
from engine.links.published.supervised import Supervised
from engine.training.pair_examples import PairExamples, best_threshold, calibrate

FOREST_TREES, FOREST_LEAVES, FOREST_DEPTH = 24, 200, 12
PAIRS_PER_TREE = 100_000
RULES = 24  # in each of the two trees: few enough to read
LEAST_IN_LEAF = 5
ACT_PAIR_PRIOR = 30  # pairs' worth of the overall rate, which steadies the rare pairs of acts
HELD_FOLDS = (2, 7)  # kept from the trees, for the threshold and the calibration

_Method = TypeVar("_Method", bound=Supervised)


def train_kernel_forest(examples: PairExamples, seed: int) -> KernelForest:
    features, links = examples.where(~np.isin(examples.folds, HELD_FOLDS)).flat()
    forest = RandomForestClassifier(
        FOREST_TREES,
        max_depth=FOREST_DEPTH,
        max_leaf_nodes=FOREST_LEAVES,
        min_samples_leaf=LEAST_IN_LEAF,
        max_features=0.3,
        max_samples=min(len(links), PAIRS_PER_TREE),
        random_state=seed % 2**32,
    ).fit(features, links)
    weights = flatten(forest.estimators_) | {"importances": forest.feature_importances_}
    return _finished(KernelForest, weights, examples)


def train_decision_tree(examples: PairExamples, seed: int) -> DecisionTree:
    features, links = examples.where(~np.isin(examples.folds, HELD_FOLDS)).flat()
    seen, linked = np.zeros((2, 2, len(ACTS), len(ACTS)))
    np.add.at(seen, act_pair_cells(features), 1)
    np.add.at(linked, act_pair_cells(features), links)
    overall = linked.sum((1, 2), keepdims=True) / seen.sum((1, 2), keepdims=True)
    act_pairs = ((linked + ACT_PAIR_PRIOR * overall) / (seen + ACT_PAIR_PRIOR)).astype(np.float32)
    values = attributes(features, act_pairs)
    trees = [
        DecisionTreeClassifier(
            criterion="entropy",
            max_leaf_nodes=RULES,
            min_samples_leaf=LEAST_IN_LEAF,
            random_state=seed % 2**32,
        ).fit(values[chosen], links[chosen])
        for chosen in (features[:, 0] == 0, features[:, 0] == 1)
    ]
    return _finished(DecisionTree, flatten(trees) | {"act_pairs": act_pairs}, examples)


def _finished(kind: type[_Method], weights: dict[str, Array], examples: PairExamples) -> _Method:
    held = examples.where(np.isin(examples.folds, HELD_FOLDS))
    scores = kind(weights).scores(held.pairs)
    threshold = np.array([best_threshold(scores, held)])
    return kind(weights | {"threshold": threshold, "calibration": calibrate(scores, held)})


def flatten(classifiers: Sequence[DecisionTreeClassifier]) -> dict[str, Array]:
    """The arrays of `Trees`. With `max_leaf_nodes`, a node's two children lie side by side."""
    parts, roots = [], [0]
    for classifier in classifiers:
        tree = classifier.tree_
        leaf = tree.children_left < 0
        parts.append(
            {
                "feature": np.where(leaf, 0, tree.feature).astype(np.uint8),
                "cut": np.where(leaf, np.inf, tree.threshold).astype(np.float32),
                "child": roots[-1] + np.where(leaf, np.arange(len(leaf)), tree.children_left),
                "chance": (tree.value[:, 0] @ classifier.classes_).astype(np.float16),
            }
        )
        roots.append(roots[-1] + len(leaf))
    arrays = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    narrow = np.min_scalar_type(roots[-1])
    return arrays | {"child": arrays["child"].astype(narrow), "roots": np.array(roots[:-1], narrow)}
