"""A member's score by equation 11, and the weights that best fit a tutor's grades."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.errors import UserError
from engine.participation.talk import Values
from engine.participation.weights import DEFAULT_WEIGHTS

LEAST_WEIGHT, MOST_WEIGHT = 2, 40  # percent, as in the paper
LEAST_GRADES = 4
FOLDS = 10


class Fitted(NamedTuple):
    weights: dict[str, float]
    by_factor: dict[str, float]  # Pearson's r between each factor and the grades
    before: float  # r of the score with the usual weights
    after: float  # with the fitted ones
    held_out: float  # the same, with each member scored by weights that were fitted without them


def shares(values: Values) -> Values:
    """In percent of all members' together. If nobody has any, all have the same."""
    total = values.sum()
    return (
        np.asarray(100 * values / total) if total > 0 else np.full(len(values), 100 / len(values))
    )


def score_members(measures: Mapping[str, Values], weights: Mapping[str, float]) -> Values:
    """The scores sum to 100."""
    names, factors = _factors(measures)
    return shares(factors @ np.array([weights[name] for name in names]))


def fit_weights(measures: Mapping[str, Values], grades: Mapping[int, float]) -> Fitted:
    """`grades` are by the member's place in the measures."""
    if len(grades) < LEAST_GRADES or len(set(grades.values())) < 2:
        raise UserError(f"fitting needs grades that differ; grade at least {LEAST_GRADES} members")
    names, everyone = _factors(measures)
    factors, given = everyone[list(grades)], np.array(list(grades.values()))
    usual = np.array([DEFAULT_WEIGHTS[name] for name in names], float)
    usual *= 100 / usual.sum()
    best, unseen = _fit(factors, given, usual), np.empty(len(given))
    for fold in range(min(FOLDS, len(given))):
        held = np.arange(len(given)) % FOLDS == fold
        unseen[held] = factors[held] @ _fit(factors[~held], given[~held], usual)
    return Fitted(
        dict(zip(names, best.round(1).tolist(), strict=True)),
        {name: _pearson(column, given) for name, column in zip(names, factors.T, strict=True)},
        *(_pearson(scores, given) for scores in (factors @ usual, factors @ best, unseen)),
    )


def _factors(measures: Mapping[str, Values]) -> tuple[list[str], Values]:
    names = [name for name in DEFAULT_WEIGHTS if name in measures]
    return names, np.column_stack([shares(measures[name]) for name in names])


def _fit(factors: Values, grades: Values, start: Values) -> Values:
    from scipy.optimize import LinearConstraint, minimize

    found = minimize(
        lambda weights: -_pearson(factors @ weights, grades),
        start / 100,
        method="SLSQP",
        bounds=[(LEAST_WEIGHT / 100, MOST_WEIGHT / 100)] * len(start),
        constraints=LinearConstraint(np.ones(len(start)), 1, 1),
        tol=1e-9,
    )
    return np.asarray(100 * found.x) if found.success else start


def _pearson(a: Values, b: Values) -> float:
    """Zero where either never varies."""
    a, b = a - a.mean(), b - b.mean()
    return float(a @ b / max(np.linalg.norm(a) * np.linalg.norm(b), 1e-9))
