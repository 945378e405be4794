"""Adapts the linker to a room, by sharing out its chances anew among other members' messages.

Native replies say little about who goes on from their own message or starts a thread, so those
chances stay as they are. So do a link's candidates, which are the linker's own state.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from engine.acts.cues import QUESTION_MARK
from engine.learning.trials import Trial
from engine.messages import Candidate, Link, Message, Source

Numbers = NDArray[np.float64]
UNCHANGED = np.array([1.0, 0, 0, 0, 0, 0, 0, 0])  # the linker's own chance, and nothing else
PULL = 10.0  # towards `UNCHANGED`
LEAST_TRIALS = 150
HELD_BACK = 1 / 3


@dataclass(frozen=True, slots=True)
class Reranker:
    weights: Numbers

    def apply(self, message: Message, link: Link, earlier: Sequence[Message]) -> Link:
        if link.source is not Source.INFERRED:
            return link
        others, features = _describe(message, link, earlier)
        if len(others) < 2:
            return link
        shares = _softmax(features @ self.weights) * sum(p for _, p in others)
        chances = dict(link.candidates) | {
            other.id: round(share, 4) for other, share in zip(others, shares.tolist(), strict=True)
        }
        parent = max(chances, key=chances.__getitem__)
        return replace(link, parent=parent, confidence=chances[parent])

    def retry(self, trials: Sequence[Trial]) -> list[Trial]:
        return [t._replace(link=self.apply(t.message, t.link, t.earlier)) for t in trials]


def adapt(trials: Sequence[Trial]) -> Reranker | None:
    """Fit on the older trials. None unless that clearly does better on the newest third."""
    if len(trials) < LEAST_TRIALS:
        return None
    cut = round(len(trials) * (1 - HELD_BACK))
    reranker, held_back = Reranker(_fit(trials[:cut])), trials[cut:]
    changes = [
        (new.link.parent == new.parent) - (old.link.parent == old.parent)
        for old, new in zip(held_back, reranker.retry(held_back), strict=True)
    ]
    # Wins must lead losses by more than one standard deviation of a coin's tosses.
    return reranker if sum(changes) > math.sqrt(sum(map(abs, changes))) else None


def _fit(trials: Sequence[Trial]) -> Numbers:
    """Newton's method on a conditional logit."""
    cases = []
    for message, link, parent, earlier, _ in trials:
        others, features = _describe(message, link, earlier)
        if parent in (ids := [other.id for other in others]):
            cases.append((features, ids.index(parent)))
    weights = UNCHANGED
    for _ in range(5):
        slope, curvature = PULL * (weights - UNCHANGED), PULL * np.eye(len(weights))
        for features, truth in cases:
            chances = _softmax(features @ weights)
            centred = features - chances @ features
            slope -= centred[truth]
            curvature += centred.T * chances @ centred
        weights = weights - np.linalg.solve(curvature, slope)
    return weights


def _describe(
    message: Message, link: Link, earlier: Sequence[Message]
) -> tuple[list[Candidate], Numbers]:
    """The candidates by other authors, and a row of features for each."""
    places = {old.id: at for at, old in enumerate(earlier)}
    own = {old.id for old in earlier if old.author == message.author}
    latest = {old.author: old.id for old in earlier}
    answered = {old.reply_to for old in earlier}
    others = [c for c in link.candidates if c.id in places and c.id not in own]
    rows = []
    for candidate in others:
        old = earlier[places[candidate.id]]
        rows.append(
            (
                math.log(candidate.p + 1e-4),
                math.log(len(earlier) - places[old.id]),
                math.log1p(max(0, (message.time - old.time).total_seconds())) / 2,
                math.log1p(len(old.text)) / 2,
                QUESTION_MARK.search(old.text) is not None,
                old.reply_to in own,
                old.id in answered,
                latest[old.author] == old.id,
            )
        )
    return others, np.array(rows, np.float64)


def _softmax(scores: Numbers) -> Numbers:
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())
