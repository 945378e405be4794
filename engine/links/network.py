"""Scores a message's options. `engine.training.network` is the same network in torch.

The first stage judges each option alone. The second looks again at the likeliest. For each it sees
what the first made of its neighbours, its soft thread, its author's messages and all the options.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.compiled import Array, Floats, compiled
from engine.links.features import SHORTLIST, Features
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
    second: Floats
    field: Floats
    second_bias: Floats
    verdict: Floats
    verdict_bias: Floats
    second_score: Floats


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
def first_stage(
    pairs: Floats, message: Floats, gists: Floats, weights: NetworkWeights
) -> tuple[Floats, Floats]:
    """A judgement of each option, and its chance."""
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
    judged = activate(np.dot(activate(hidden, shared), weights.judgement), weights.judgement_bias)
    return judged, _chances(judged, weights.first_score)


@compiled
def shortlist(chances: Floats) -> Array:
    """The options that deserve a second look. "Starts a new thread" always does, and is first."""
    listed = np.zeros(min(SHORTLIST, len(chances)), np.int64)
    for option in range(1, len(chances)):
        rank = 1
        for other in range(1, len(chances)):  # of two alike, the later message goes first
            rank += (chances[other] > chances[option]) | (
                (chances[other] == chances[option]) & (other < option)
            )
        if rank < len(listed):
            listed[rank] = option
    return listed


@compiled
def second_stage(
    features: Features, slot: int, judged: Floats, first: Floats, weights: NetworkWeights
) -> Floats:
    """The chance of each option in the slot's shortlist."""
    count, width = judged.shape
    listed = features.shortlist[slot, :count]
    together, speakers = features.together[slot], features.speakers[slot]
    seen = np.zeros((len(listed), len(weights.second)), np.float32)
    thread = np.empty((len(listed), count), np.float32)
    person = np.empty((len(listed), count), np.float32)
    for place, option in enumerate(listed):
        for other in range(count):
            thread[place, other] = together[option, other] * first[other]
            person[place, other] = (speakers[option] == speakers[other]) * first[other]
    in_thread, by_person = np.dot(thread, judged), np.dot(person, judged)
    for place, option in enumerate(listed):
        masses = (first[option], thread[place].sum(), person[place].sum())
        rest = write(seen[place], judged[option], 1.0)
        rest = write(rest, judged[max(option - 1, 0)], 1.0)
        rest = write(rest, judged[min(option + 1, count - 1)], 1.0)
        rest = write(rest, in_thread[place], 1 / (masses[1] + 0.01))
        rest = write(rest, by_person[place], 1 / (masses[2] + 0.01))
        rest = write(rest, features.pair_matrix[slot, option], 1.0)
        rest = write(rest, features.kernels[slot, place], 1.0)
        for k in range(3):
            rest[k], rest[3 + k] = masses[k], math.log(masses[k] + 1e-4) / 4
    field = np.zeros(2 * width, np.float32)
    for option in range(count):
        add_scaled(field[:width], judged[option], first[option])
    add_scaled(field[width:], judged[0], 1.0)
    shared = weights.second_bias.copy()
    add_product(shared, field, weights.field)
    hidden = activate(np.dot(seen, weights.second), shared)
    verdict = activate(np.dot(hidden, weights.verdict), weights.verdict_bias)
    return _chances(verdict, weights.second_score)


@compiled
def write(out: Floats, values: Floats, scale: float) -> Floats:
    """Write at the start of `out`, and return what is left of it."""
    add_scaled(out[: len(values)], values, scale)
    return out[len(values) :]


@compiled
def activate(values: Floats, bias: Floats) -> Floats:
    for row in range(len(values)):
        for k in range(len(bias)):
            values[row, k] = max(values[row, k] + bias[k], np.float32(0))
    return values


@compiled
def _chances(hidden: Floats, score: Floats) -> Floats:
    chances = np.empty(len(hidden), np.float32)
    for option in range(len(hidden)):
        chances[option] = dot(hidden[option], score)
    softmax(chances)
    return chances


@compiled
def softmax(scores: Floats) -> None:
    """Turn scores into chances, in place."""
    best, total = -1e30, 0.0
    for option in range(len(scores)):
        best = max(best, scores[option])
    for option in range(len(scores)):
        # The floor keeps tiny chances from turning into denormal numbers, which are very slow.
        scores[option] = math.exp(max(scores[option] - best, -20.0))
        total += scores[option]
    for option in range(len(scores)):
        scores[option] /= total
