"""Scores a window's options again. `engine.training.review_network` is the same network in torch.

Each message gets a state, and then revises it from its neighbours' states, the replies below it,
the thread above it and the links at both of its ends. An option is judged with both ends' states.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.compiled import Floats, compiled
from engine.links.network import activate, softmax, write
from engine.links.review.features import NEIGHBOURS, OPTIONS, Features
from engine.text.vectors import add_scaled, dot

FIRST_PASS_WEIGHT = 0.7  # of its log-chances, to which the network adds
CHANCE_FLOOR = 3e-4


class ReviewWeights(NamedTuple):
    """Matrices are inputs by outputs."""

    message: Floats
    message_bias: Floats
    pair: Floats
    pair_bias: Floats
    context: Floats
    context_bias: Floats
    revision: Floats
    as_reply: Floats
    as_parent: Floats
    as_opener: Floats
    verdict: Floats
    verdict_bias: Floats
    score: Floats


@compiled
def rescore(features: Features, weights: ReviewWeights) -> Floats:
    """Each option's chance. Those of a given link stay as they are."""
    size = len(features.targets)
    states = activate(np.dot(features.message_matrix, weights.message), weights.message_bias)
    pairs = np.dot(features.pair_matrix.reshape(size * OPTIONS, -1), weights.pair)
    context = _context(features, states, pairs, weights)
    revision = activate(np.dot(context, weights.context), weights.context_bias)
    add_scaled(states.ravel(), np.dot(revision, weights.revision).ravel(), 1.0)
    as_reply, as_parent = np.dot(states, weights.as_reply), np.dot(states, weights.as_parent)
    as_opener = np.dot(states, weights.as_opener)
    for at in range(size):
        add_scaled(pairs[at * OPTIONS], as_opener[at], 1.0)
        for option in range(OPTIONS):
            add_scaled(pairs[at * OPTIONS + option], as_reply[at], 1.0)
            other = features.targets[at, option]
            if other >= 0:
                add_scaled(pairs[at * OPTIONS + option], as_parent[other], 1.0)
    hidden = activate(pairs, weights.pair_bias)
    verdicts = activate(np.dot(hidden, weights.verdict), weights.verdict_bias)
    chances = np.zeros((size, OPTIONS), np.float32)
    for at in range(size):
        for option in range(OPTIONS):
            first = FIRST_PASS_WEIGHT * math.log(features.chances[at, option] + CHANCE_FLOOR)
            score = first + dot(verdicts[at * OPTIONS + option], weights.score)
            chances[at, option] = score if features.present[at, option] else -1e4
        softmax(chances[at])
        for option in range(OPTIONS):
            chances[at, option] *= features.present[at, option]
    return chances


@compiled
def _context(features: Features, states: Floats, pairs: Floats, weights: ReviewWeights) -> Floats:
    size, width = states.shape
    upward = np.zeros((size, pairs.shape[1]), np.float32)  # a row's own links
    downward, replies = np.zeros_like(upward), np.ones(size)  # and those of its replies
    judged = activate(pairs.copy(), weights.pair_bias)
    for at in range(size):
        for option in range(OPTIONS):
            chance, other = features.chances[at, option], features.targets[at, option]
            add_scaled(upward[at], judged[at * OPTIONS + option], chance)
            if other >= 0:
                add_scaled(downward[other], judged[at * OPTIONS + option], chance)
                replies[other] += chance
    below, above = np.dot(features.below, states), np.dot(features.above, states)
    context = np.zeros((size, len(weights.context)), np.float32)
    for at in range(size):
        rest = write(context[at], states[at], 1.0)
        for side in range(NEIGHBOURS):
            other = features.neighbours[at, side]
            rest = write(rest, states[other], 1.0) if other >= 0 else rest[width:]
        rest = write(rest, below[at], 1.0)
        rest = write(rest, above[at], 1.0)
        rest = write(rest, upward[at], 1.0)
        write(rest, downward[at], 1 / math.sqrt(replies[at]))
    return context
