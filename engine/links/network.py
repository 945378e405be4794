"""Scores a message's options. `engine.training.network` is the same network in torch.

The first stage judges each option alone. The second sees, for each, what the first made of the
rest of its soft thread and of all the options.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.compiled import Array, Floats, compiled
from engine.links.rows import GIST
from engine.text.vectors import add_product, add_scaled, dot


class NetworkWeights(NamedTuple):
    """Matrices are inputs by outputs."""

    gist: Floats
    pair: Floats
    pair_gist: Floats
    message: Floats
    message_gist: Floats
    bias: Floats
    judgement: Floats
    judgement_bias: Floats
    first_score: Floats
    own: Floats
    thread: Floats
    standing: Floats
    field: Floats
    second_bias: Floats
    verdict: Floats
    verdict_bias: Floats
    second_score: Floats


@compiled
def probabilities(
    pairs: Floats, message: Floats, gists: Floats, together: Floats, weights: NetworkWeights
) -> Floats:
    judged = _first_stage(pairs, message, gists, weights)
    first = _softmax(judged, weights.first_score)
    return _softmax(_second_stage(judged, first, together, weights), weights.second_score)


@compiled
def gather_gists(window: Array, options: Array) -> Floats:
    """The options' gists, less their mean, so that a room's language matters little."""
    gists = np.zeros((len(options), 2 * GIST), np.float32)
    centre = np.zeros(2 * GIST, np.float32)
    for option in range(len(options)):
        add_scaled(gists[option], window[options[option]].gist, 1.0)
        add_scaled(centre, gists[option], 1 / (len(options) + 4))
    for option in range(len(options)):
        add_scaled(gists[option], centre, -1.0)
    return gists


@compiled
def _first_stage(pairs: Floats, message: Floats, gists: Floats, weights: NetworkWeights) -> Floats:
    shared = weights.bias.copy()
    for k in range(len(message)):
        add_scaled(shared, weights.message[k], message[k])
    add_product(shared, gists[0, :GIST], weights.message_gist)
    matched = np.empty((len(pairs), 2 * GIST), np.float32)
    for option in range(len(pairs)):
        for k in range(GIST):
            matched[option, k] = gists[option, GIST + k]
            matched[option, GIST + k] = gists[option, GIST + k] * gists[0, k]
    hidden = np.dot(pairs, weights.pair)
    add_scaled(hidden.ravel(), np.dot(matched, weights.pair_gist).ravel(), 1.0)
    return _activate(np.dot(_activate(hidden, shared), weights.judgement), weights.judgement_bias)


@compiled
def _second_stage(
    judged: Floats, first: Floats, together: Floats, weights: NetworkWeights
) -> Floats:
    count, width = judged.shape
    attention = np.empty((count, count), np.float32)
    standing = np.empty((count, 4), np.float32)
    field = np.zeros(2 * width, np.float32)
    for option in range(count):
        mass = dot(together[option, :count], first)
        scale = np.float32(1 / (mass + 0.01))
        for other in range(count):
            attention[option, other] = together[option, other] * first[other] * scale
        standing[option, 0], standing[option, 1] = first[option], mass
        standing[option, 2] = math.log(first[option] + 1e-4) / 4
        standing[option, 3] = math.log(mass + 1e-4) / 4
        add_scaled(field[:width], judged[option], first[option])
    add_scaled(field[width:], judged[0], 1.0)
    shared = weights.second_bias.copy()
    add_product(shared, field, weights.field)
    hidden = np.dot(judged, weights.own)
    add_scaled(hidden.ravel(), np.dot(np.dot(attention, judged), weights.thread).ravel(), 1.0)
    add_scaled(hidden.ravel(), np.dot(standing, weights.standing).ravel(), 1.0)
    return _activate(np.dot(_activate(hidden, shared), weights.verdict), weights.verdict_bias)


@compiled
def _activate(values: Floats, bias: Floats) -> Floats:
    for row in range(len(values)):
        for k in range(len(bias)):
            values[row, k] = max(values[row, k] + bias[k], np.float32(0))
    return values


@compiled
def _softmax(hidden: Floats, score: Floats) -> Floats:
    chances = np.empty(len(hidden), np.float32)
    best, total = -1e30, 0.0
    for option in range(len(hidden)):
        chances[option] = dot(hidden[option], score)
        best = max(best, chances[option])
    for option in range(len(hidden)):
        # The floor keeps tiny chances from turning into denormal numbers, which are very slow.
        chances[option] = math.exp(max(chances[option] - best, -20.0))
        total += chances[option]
    for option in range(len(hidden)):
        chances[option] /= total
    return chances
