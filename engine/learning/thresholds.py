"""Chooses a threshold from suggestions whose truth is known."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engine.answers.late_answers import find_late_answer
from engine.answers.questions import QuestionFinder
from engine.learning.trials import Trial
from engine.text.synonyms import Encode

ENOUGH = 10  # outcomes at a threshold, before their share means anything
WANTED_PRECISION = 0.8
STEPS = tuple(step / 100 for step in range(40, 100, 5))


class Outcome(NamedTuple):
    confidence: float
    right: bool


def suggestion_outcomes(
    trials: Iterable[Trial], finder: QuestionFinder, encode: Encode
) -> list[Outcome]:
    """For the replies that would have passed for late answers."""
    outcomes = []
    for message, link, parent, earlier, links in trials:
        linked = [*zip(earlier, links, strict=True), (message, link)]
        if late := find_late_answer(linked, finder, encode):
            outcomes.append(Outcome(late.chance, late.question.id == parent))
    return outcomes


def tally(outcomes: Iterable[Outcome], threshold: float) -> tuple[int, int]:
    """How many of the outcomes at this threshold are right, and how many there are."""
    reached = [right for confidence, right in outcomes if confidence >= threshold]
    return sum(reached), len(reached)


def fit_threshold(outcomes: Sequence[Outcome], default: float) -> float:
    """The lowest threshold that is precise enough. It leaves the default only on evidence."""
    right, count = tally(outcomes, default)
    too_low = count >= ENOUGH and right < WANTED_PRECISION * count
    for threshold in STEPS:
        right, count = tally(outcomes, threshold)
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
