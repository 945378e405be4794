"""Turns the review's chances into threads, and then into a parent for each message.

Every message begins as a fragment of its own. The surest go first, and each joins its fragment to
the earlier one that it most likely belongs to. So a doubtful link is judged last, between whole
fragments, by how likely their messages are to be in one conversation.
"""

import numpy as np

from engine.compiled import Array, Floats, compiled
from engine.links.review.scene import OPTIONS
from engine.links.review.soft_threads import same_thread
from engine.links.settings import DEFAULT_THRESHOLD

# Fragments with an affinity below this stay apart at any threshold. Confidence counts from here.
LEAST_AFFINITY = 0.3


@compiled
def decode(targets: Array, chances: Floats, given: Array) -> tuple[Array, Floats]:
    """Each row's chosen option, and the confidence that it belongs in that option's thread."""
    size = len(targets)
    together = same_thread(targets, chances)  # rows and columns are summed as fragments join
    fragment, sizes = np.arange(size), np.ones(size)
    choices, confidences = np.zeros(size, np.int64), np.zeros(size, np.float32)
    for at in np.argsort(_doubts(targets, chances, given), kind="mergesort"):
        affinity = 0.0
        for option in range(1, OPTIONS):
            share = _share(targets[at], chances[at], fragment, option)
            other = targets[at, option]
            if other >= 0 and share > 0:
                joined = fragment[other]
                share = (share + together[at, joined] / (sizes[at] * sizes[joined])) / 2
            if share > affinity:
                affinity, choices[at] = share, option
        confidence = (affinity - LEAST_AFFINITY) / (1 - LEAST_AFFINITY)
        confidences[at] = 1.0 if given[at] else min(confidence, 1.0)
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
def _doubts(targets: Array, chances: Floats, given: Array) -> Array:
    """The chance of a new thread, and a little of the doubt between candidates."""
    doubts = np.zeros(len(targets))
    for at in range(len(targets)):
        best = 0.0
        for option in range(1, OPTIONS):
            best = max(best, chances[at, option])
        doubts[at] = -1.0 if given[at] else chances[at, 0] + (1 - best) / 4
    return doubts


@compiled
def _together(targets: Array, fragment: Array, option: int, other: int) -> bool:
    """Whether two options lie in one fragment. All that is outside the window counts as one."""
    if targets[option] < 0 or targets[other] < 0:
        return bool(targets[option] == targets[other])
    return bool(fragment[targets[option]] == fragment[targets[other]])


@compiled
def _share(targets: Array, chances: Floats, fragment: Array, option: int) -> float:
    """The chance that the parent is in this option's fragment."""
    total = 0.0
    for other in range(1, OPTIONS):
        total += chances[other] * _together(targets, fragment, option, other)
    return total


@compiled
def _likeliest_beside(targets: Array, chances: Floats, fragment: Array, option: int) -> int:
    for other in range(1, OPTIONS):
        if chances[other] > chances[option] and _together(targets, fragment, option, other):
            option = other
    return option


@compiled
def _join(together: Floats, fragment: Array, sizes: Array, later: int, earlier: int) -> None:
    """A fragment is known by its first row."""
    sizes[earlier] += sizes[later]
    for at in range(len(fragment)):
        together[earlier, at] += together[later, at]
        together[at, earlier] = together[earlier, at]
        if fragment[at] == later:
            fragment[at] = earlier
