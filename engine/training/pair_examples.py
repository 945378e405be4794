"""Labelled pairs for the published linkers, and the thresholds that are fitted on them."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from engine.compiled import Array
from engine.links.model import LinkModel
from engine.links.published.linker import tag_acts
from engine.links.published.pairs import Pairs
from engine.links.published.supervised import Supervised, chances
from engine.links.settings import WINDOW
from engine.messages import Kind
from engine.training import rewriting
from engine.training.lessons import Lesson

FOLDS = 10


class PairExamples(NamedTuple):
    pairs: Pairs
    links: Array  # messages by candidates
    starts: Array  # whether each message starts a thread; if not, its parent may be out of reach
    folds: Array  # each message's fold: a stretch of neighbours

    def where(self, chosen: Array) -> "PairExamples":
        pairs = Pairs(*(array[chosen] for array in self.pairs))
        return PairExamples(pairs, self.links[chosen], self.starts[chosen], self.folds[chosen])

    def flat(self) -> tuple[Array, Array]:
        """Each pair's features, and whether it is a link."""
        present = self.pairs.distances > 0
        return self.pairs.features[present], self.links[present]


def gather_pairs(
    kind: type[Supervised], model: LinkModel, lessons: Sequence[Lesson], seed: int
) -> PairExamples:
    """Every third log is rewritten, so that the methods also meet slow rooms with few names."""
    random = Random(seed)
    parts = [
        _observe(kind, model, _as_group(lesson, random) if n % 3 == 2 else lesson)
        for n, lesson in enumerate(lessons)
    ]
    distances, features, links, starts = map(np.concatenate, zip(*filter(None, parts), strict=True))
    folds = np.arange(len(links)) * FOLDS // len(links)
    return PairExamples(Pairs(distances, features), links, starts, folds)


def _as_group(lesson: Lesson, random: Random) -> Lesson:
    labelled = [message for message in lesson.messages if message.id in lesson.answers]
    return rewriting.as_messenger(Lesson(labelled, lesson.answers), random)


def _observe(kind: type[Supervised], model: LinkModel, lesson: Lesson) -> tuple[Array, ...]:
    wanted = [
        at
        for at, message in enumerate(lesson.messages)
        if message.id in lesson.answers and message.kind is not Kind.SYSTEM
    ]
    if not wanted:
        return ()
    first = max(0, wanted[0] - WINDOW)
    messages, places = lesson.messages[first : wanted[-1] + 1], np.array(wanted) - first
    pairs = kind.pairs(model.encode(messages), tag_acts(model.tokens, messages), places)
    links, starts = np.zeros(pairs.distances.shape, bool), np.zeros(len(places), bool)
    place_of = {message.id: at for at, message in enumerate(messages)}
    for n, at in enumerate(places):
        starts[n] = lesson.parent(messages[at].id) == messages[at].id
        for parent, weight in lesson.answers[messages[at].id].items():
            if weight > 0.3 and place_of.get(parent, at) < at:
                links[n] |= pairs.distances[n] == at - place_of[parent]
    return (*pairs, links, starts)


def best_threshold(scores: Array, examples: PairExamples) -> float:
    """The least score of a best candidate that gives the highest F1 of links."""
    best, right = scores.max(axis=1), examples.links[np.arange(len(scores)), scores.argmax(axis=1)]
    levels, level_of = np.unique(-best, return_inverse=True)
    taken, found = np.bincount(level_of).cumsum(), np.bincount(level_of, right).cumsum()
    f1 = found / (taken + np.count_nonzero(~examples.starts))
    return float(-levels[f1.argmax()]) - 1e-6


def calibrate(scores: Array, examples: PairExamples) -> Array:
    """The arguments of `chances` under which the labels are likeliest."""

    def surprise(arguments: Array) -> float:
        shares = chances(scores, *arguments)
        linked = (shares * examples.links).sum(axis=1)
        truth = np.where(examples.links.any(axis=1), linked, 1 - shares.sum(axis=1))
        return float(-np.log(truth + 1e-9).mean())

    return np.asarray(minimize(surprise, [1.0, 0.0], bounds=[(0.1, 100), (-100, 100)]).x)
