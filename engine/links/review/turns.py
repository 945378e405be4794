"""Who speaks when in a window, looking both back and ahead."""

from typing import NamedTuple

import numpy as np

from engine.compiled import Array, Floats, compiled
from engine.links.conversation import log_seconds
from engine.links.review.features import NEXT, OWN_NEXT, OWN_PREVIOUS, PREVIOUS
from engine.links.window import names

_NAMING_WEIGHTS = (0.0, 0.3, 0.5, 0.9, 1.0)  # for each level of `engine.text.words.naming`


class Turns(NamedTuple):
    """Each array has an entry for each row. System lines are nobody's turn."""

    speaker: Array
    time: Array  # seconds since the first row; a clock that steps back counts as no time
    rank: Array  # how many turns came before
    pause: Array  # since the previous turn, in `log_seconds`
    named: Floats  # by speaker: how clearly the row names them, 0 to 1
    latest: Array  # by speaker: their latest row before this one, or -1
    coming: Array  # by speaker: their next row, or -1


@compiled
def find_turns(window: Array, neighbours: Array) -> Turns:
    """Also fills in each row's `neighbours`."""
    size = len(window)
    speaker, named = _speakers(window)
    time, rank, pause = np.zeros(size), np.zeros(size, np.int64), np.zeros(size)
    latest, coming = np.full(named.shape, -1), np.full(named.shape, -1)
    for at in range(1, size):
        time[at] = time[at - 1] + max(0.0, window[at].time - window[at - 1].time)
        rank[at] = rank[at - 1] + (not window[at].system)
        _carry(window, speaker, latest, neighbours, PREVIOUS, at, at - 1)
        _carry(window, speaker, coming, neighbours, NEXT, size - 1 - at, size - at)
        if neighbours[at, PREVIOUS] >= 0:
            pause[at] = log_seconds(time[at] - time[neighbours[at, PREVIOUS]])
    for at in range(size):
        neighbours[at, OWN_PREVIOUS] = latest[at, speaker[at]]
        neighbours[at, OWN_NEXT] = coming[at, speaker[at]]
    return Turns(speaker, time, rank, pause, named, latest, coming)


@compiled
def _carry(
    window: Array, speaker: Array, nearest: Array, neighbours: Array, side: int, at: int, by: int
) -> None:
    """A row's nearest turns on one side are those of the row `by` it, and that row itself."""
    for who in range(nearest.shape[1]):
        nearest[at, who] = nearest[by, who]
    neighbours[at, side] = neighbours[by, side]
    if not window[by].system:
        nearest[at, speaker[by]] = neighbours[at, side] = by


@compiled
def _speakers(window: Array) -> tuple[Array, Floats]:
    speaker, first_rows = np.zeros(len(window), np.int64), np.zeros(len(window), np.int64)
    count = 0
    for at in range(len(window)):
        while speaker[at] < count and window[first_rows[speaker[at]]].author != window[at].author:
            speaker[at] += 1
        if speaker[at] == count:
            first_rows[count] = at
            count += 1
    named = np.zeros((len(window), count), np.float32)
    for at in range(len(window)):
        for who in range(count):
            if who != speaker[at] and not window[at].system:
                named[at, who] = _NAMING_WEIGHTS[names(window[at], window[first_rows[who]])]
    return speaker, named
