"""Describes a window of rows whose first-pass links are known, for serving and training alike."""

from engine.compiled import Array, compiled
from engine.links.review import flow
from engine.links.review.features import OPTIONS, Features, empty_features
from engine.links.review.likeness import compare
from engine.links.review.soft_threads import describe_threads
from engine.links.review.turns import find_turns
from engine.links.rows import CERTAIN
from engine.links.settings import WINDOW


def describe(window: Array) -> Features:
    features, messages, pairs = empty_features(len(window))
    _describe(window, features, messages, pairs)
    return features


@compiled
def _describe(window: Array, features: Features, messages: Array, pairs: Array) -> None:
    _list_options(window, features)
    turns = find_turns(window, features.neighbours)
    likeness = compare(window, turns, messages)
    flow.describe_messages(messages, window, features, turns)
    flow.describe_pairs(pairs, window, features, turns, likeness)
    describe_threads(pairs, features, turns, likeness)


@compiled
def _list_options(window: Array, features: Features) -> None:
    for at in range(len(window)):
        row, left = window[at], CERTAIN
        for option in range(1, OPTIONS):
            back, chance = row.parents[option - 1], row.chances[option - 1]
            # Whether a row knows a distance beyond `WINDOW` depends on batching, so none is used.
            inside = 0 < back <= min(at, WINDOW)
            features.targets[at, option] = at - back if inside else -1
            features.present[at, option] = inside or chance > 0
            features.chances[at, option] = chance / CERTAIN
            left -= chance
        features.present[at, 0] = not row.given or left > 0
        features.chances[at, 0] = max(0, left) / CERTAIN
