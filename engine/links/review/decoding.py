"""Turns the review's chances into threads, and then into a parent for each message.

Every message begins as a fragment of its own. The surest go first, and each joins its fragment to
the earlier one that it most likely belongs to. So a doubtful link is judged last, between whole
fragments, by how likely their messages are to be in one conversation.
"""

import numpy as np

from engine.compiled import Array, Floats, compiled
from engine.links.review.features import OPTIONS
from engine.links.review.soft_threads import same_thread
from engine.links.settings import DEFAULT_THRESHOLD

# Fragments with an affinity below this stay apart at any threshold. Confidence counts from here.
LEAST_AFFINITY = 0.45
# Small doubts add up along a thread, so its two ends seem unrelated. An affinity is therefore taken
# against each fragment's own cohesion, raised to this power.
COHESION_POWER = 0.8
LEAST_CHANCE = 0.003  # a candidate below it is no way into a fragment
MOST_CONFIDENCE = 0.99  # only a member's own link is certain


@compiled
def decode(targets: Array, chances: Floats, given: Array) -> tuple[Array, Floats]:
    """Each row's chosen option, and the confidence that it belongs in that option's thread."""
    size = len(targets)
    together = same_thread(targets, chances)  # rows and columns are summed as fragments join
    fragment, sizes = np.arange(size), np.ones(size)
    choices, confidences = np.zeros(size, np.int64), np.zeros(size, np.float32)
    for at in np.argsort(_doubts(chances, given), kind="mergesort"):
        best = 0.0
        for option in range(1, OPTIONS):
            other = targets[at, option]
            if chances[at, option] < LEAST_CHANCE:
                continue
            if other < 0:
                affinity = _chance_outside(targets[at], chances[at])
            else:
                affinity = _affinity(together, sizes, at, fragment[other])
            if affinity > best:
                best, choices[at] = affinity, option
        confidence = (best - LEAST_AFFINITY) / (1 - LEAST_AFFINITY)
        confidences[at] = 1.0 if given[at] else min(confidence, MOST_CONFIDENCE)
        parent = targets[at, choices[at]]
        if confidences[at] >= DEFAULT_THRESHOLD and parent >= 0:
            _join(together, fragment, sizes, at, fragment[parent])
    for at in range(size):
        if confidences[at] <= 0:
            choices[at] = 0
        else:
            choices[at] = _likeliest_beside(targets[at], chances[at], fragment, choices[at])
    return choices, confidences


@compiled
def _affinity(together: Floats, sizes: Array, one: int, other: int) -> float:
    """The mean chance that a message of each fragment is in one conversation."""
    cohesion = together[one, one] * together[other, other] / (sizes[one] * sizes[other]) ** 2
    return float(together[one, other] / (sizes[one] * sizes[other]) / cohesion**COHESION_POWER)


@compiled
def _doubts(chances: Floats, given: Array) -> Array:
    """The chance of a new thread, and a little of the doubt between candidates."""
    doubts = np.zeros(len(chances))
    for at in range(len(chances)):
        best = 0.0
        for option in range(1, OPTIONS):
            best = max(best, chances[at, option])
        doubts[at] = -1.0 if given[at] else chances[at, 0] + (1 - best) / 4
    return doubts


@compiled
def _chance_outside(targets: Array, chances: Floats) -> float:
    total = 0.0
    for option in range(1, OPTIONS):
        total += chances[option] * (targets[option] < 0)
    return total


@compiled
def _likeliest_beside(targets: Array, chances: Floats, fragment: Array, option: int) -> int:
    """The likeliest option in this one's fragment. All that is outside the window counts as one."""
    wanted = fragment[targets[option]] if targets[option] >= 0 else -1
    for other in range(1, OPTIONS):
        found = fragment[targets[other]] if targets[other] >= 0 else -1
        if found == wanted and chances[other] > chances[option]:
            option = other
    return option


@compiled
def _join(together: Floats, fragment: Array, sizes: Array, later: int, earlier: int) -> None:
    """A fragment is known by its first row."""
    sizes[earlier] += sizes[later]
    within = together[earlier, earlier] + together[later, later] + 2 * together[earlier, later]
    for at in range(len(fragment)):
        together[earlier, at] += together[later, at]
        together[at, earlier] = together[earlier, at]
        if fragment[at] == later:
            fragment[at] = earlier
    together[earlier, earlier] = within
