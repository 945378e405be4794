"""Features of whole threads: a message with the replies below it, against each candidate's thread.

The threads are soft. Every link counts by its chance, so one doubtful link decides nothing.
"""

import math

import numpy as np

from engine.compiled import Array, Floats, compiled
from engine.links.review.features import LIKENESSES, OPTIONS, SAME_AUTHOR, Features
from engine.links.review.turns import Turns
from engine.text.vectors import add_scaled, dot

REPLY_DECAY = 0.85  # a reply's weight, against that of the message which it answers
_NEGLIGIBLE = 0.002


@compiled
def same_thread(targets: Array, chances: Floats) -> Floats:
    """The chance that two rows are in one thread, if each picks its option independently."""
    size = len(targets)
    together = np.zeros((size, size), np.float32)
    for at in range(size):
        for option in range(1, OPTIONS):
            if targets[at, option] >= 0 and chances[at, option] > _NEGLIGIBLE:
                add_scaled(together[at], together[targets[at, option]], chances[at, option])
        for other in range(at):
            together[at, other] *= together[at, other] > 1e-6  # denormal numbers are very slow
            together[other, at] = together[at, other]
        together[at, at] = 1
    return together


@compiled
def describe_threads(pairs: Array, features: Features, turns: Turns, likeness: Floats) -> None:
    size, ones = len(pairs), np.ones(len(pairs), np.float32)
    together = same_thread(features.targets, features.chances)
    of_replies = _gather_replies(features, likeness)
    answering, answering_speaker = _answers(features, turns)
    near_likeness = np.zeros((LIKENESSES, size), np.float32)
    near_replies = np.zeros_like(near_likeness)
    for at in range(size):
        earlier, own_later, others_later, own = _nearness(at, likeness[SAME_AUTHOR, at])
        for kind in range(LIKENESSES):
            for other in range(at):
                near_likeness[kind, other] = earlier[other] * likeness[kind, at, other]
                near_replies[kind, other] = earlier[other] * of_replies[kind, at, other]
        total = dot(earlier, together[at])
        for other in range(at):
            features.above[at, other] = earlier[other] * together[at, other] / (total + 0.5)
        for option in range(1, OPTIONS):
            pair, other = pairs[at, option], features.targets[at, option]
            if other < 0:
                continue
            thread = together[other]
            weight = dot(earlier, thread)
            pair.thread_weight, pair.together = math.log1p(weight), thread[at]
            for kind in range(LIKENESSES):
                alike = dot(near_likeness[kind], thread)
                pair.thread_likeness[kind] = alike / (weight + 0.3)
                pair.thread_likeness_sum[kind] = alike / (1 + abs(alike) / 3)
                alike = dot(near_replies[kind], thread)
                pair.replies_thread_likeness[kind] = alike / (weight + 0.3)
                pair.replies_likeness[kind] = of_replies[kind, at, other]
            pair.thread_goes_on[0] = dot(own_later, thread)
            pair.thread_goes_on[1] = dot(others_later, thread)
            pair.answered[0] = min(2.0, dot(own, answering[other]))
            pair.answered[1] = min(2.0, dot(others_later, answering[other]))
            pair.answered[2] = min(2.0, dot(ones[:at], answering[other]))
            pair.answered[3] = min(2.0, dot(ones[at + 1 :], answering[other, at + 1 :]))
            pair.i_answer_them = min(2.0, dot(own, answering_speaker[turns.speaker[other]]))
            pair.they_answer_me = min(2.0, dot(answering[at], likeness[SAME_AUTHOR, other]))


@compiled
def _answers(features: Features, turns: Turns) -> tuple[Floats, Floats]:
    """For each row, and for each speaker: the chance that each row answers them."""
    size = len(features.targets)
    answering = np.zeros((size, size), np.float32)
    answering_speaker = np.zeros((turns.named.shape[1], size), np.float32)
    for at in range(size):
        for option in range(1, OPTIONS):
            other = features.targets[at, option]
            if other >= 0:
                answering[other, at] += features.chances[at, option]
                answering_speaker[turns.speaker[other], at] += features.chances[at, option]
    return answering, answering_speaker


@compiled
def _gather_replies(features: Features, likeness: Floats) -> Floats:
    """Fill in `features.below`, and return the mean likeness of those rows to every other row."""
    size, below = len(features.below), features.below
    of_replies = np.zeros(likeness.shape, np.float32)
    for at in range(size - 1, -1, -1):
        below[at, at] = 1
        total = 0.0
        for other in range(at, size):
            below[at, other] *= below[at, other] > 1e-6
            total += below[at, other]
        for kind in range(LIKENESSES):
            add_scaled(of_replies[kind, at], likeness[kind, at], 1.0)
        for option in range(1, OPTIONS):
            parent, share = features.targets[at, option], REPLY_DECAY * features.chances[at, option]
            if parent >= 0 and share > _NEGLIGIBLE:
                add_scaled(below[parent], below[at], share)
                for kind in range(LIKENESSES):
                    add_scaled(of_replies[kind, parent], of_replies[kind, at], share)
        _scale(below[at], 1 / total)
        for kind in range(LIKENESSES):
            _scale(of_replies[kind, at], 1 / total)
    return of_replies


@compiled
def _nearness(at: int, same_author: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Weights that fall with distance: earlier rows, later own ones, later others', and all own."""
    earlier, own_later = np.zeros_like(same_author), np.zeros_like(same_author)
    others_later, own = np.zeros_like(same_author), np.zeros_like(same_author)
    for other in range(at):
        earlier[other] = np.float32(6) / np.float32(5 + at - other)
        own[other] = earlier[other] * same_author[other]
    fading = 1.0
    for other in range(at + 1, min(at + 48, len(own))):
        fading *= 0.9
        nearness = fading * 3 / (2 + other - at)
        own[other] = own_later[other] = nearness * same_author[other]
        others_later[other] = nearness - own_later[other]
    return earlier, own_later, others_later, own


@compiled
def _scale(values: Floats, factor: float) -> None:
    for k in range(len(values)):
        values[k] *= np.float32(factor)
