"""Chooses a threshold from suggestions whose truth is known."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engine.answers.missed_links import is_missed
from engine.learning.trials import Trial

ENOUGH = 10  # verdicts at a threshold, before their share means anything
WANTED_PRECISION = 0.8
STEPS = tuple(step / 100 for step in range(40, 100, 5))


class Verdict(NamedTuple):
    confidence: float
    right: bool


def link_verdicts(trials: Iterable[Trial]) -> list[Verdict]:
    linked = (trial for trial in trials if trial.link.parent is not None)
    return [Verdict(trial.link.confidence, trial.link.parent == trial.parent) for trial in linked]


def suggestion_verdicts(trials: Iterable[Trial]) -> list[Verdict]:
    return link_verdicts(t for t in trials if is_missed(t.message, t.link, t.earlier))


def tally(verdicts: Iterable[Verdict], threshold: float) -> tuple[int, int]:
    """How many of the verdicts at this threshold are right, and how many there are."""
    reached = [right for confidence, right in verdicts if confidence >= threshold]
    return sum(reached), len(reached)


def fit_threshold(verdicts: Sequence[Verdict], default: float) -> float:
    """The lowest threshold that is precise enough. It leaves the default only on evidence."""
    right, count = tally(verdicts, default)
    too_low = count >= ENOUGH and right < WANTED_PRECISION * count
    for threshold in STEPS:
        right, count = tally(verdicts, threshold)
        if threshold < default:
            if not too_low and count >= ENOUGH and _at_least(right, count) >= WANTED_PRECISION:
                return threshold
        elif not too_low:
            return default
        elif right >= WANTED_PRECISION * count:
            return threshold
    return 1.0 if too_low else default


def _at_least(right: int, count: int) -> float:
    """The low end of Wilson's interval, one standard error wide."""
    return (right + 0.5 - math.sqrt(right * (count - right) / count + 0.25)) / (count + 1)
