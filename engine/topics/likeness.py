"""How far each message, read by itself, leans toward each topic. No labels are needed.

A margin above zero means on topic. The constants were chosen on the development mixes of
benchmarks/topic_accuracy.py.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from engine.answers.phrases import subject_words
from engine.topics.background import CHATTER, REPLIES, SUBJECTS
from engine.topics.meanings import Meanings, Vectors, unit
from engine.topics.terms import Sparse, stem
from engine.topics.topic import Topic

SAME_PHRASE = 0.8  # the cosine from which a message is one of the stock greetings or replies
KINDRED = 0.3  # from this cosine on, a background subject is the topic's own and no contrast
KINDRED_WEIGHT = 1.2
CONTRAST, CONTRASTED = 0.6, 5  # the weight of the nearest background sentences, and their number
KEYWORD = 0.45  # the most that a word of the description adds
NEIGHBOURS, SHARED_TERMS, OWN_WEIGHT = 15, 0.5, 0.1
CLEARLY_ON, FEEDBACK, ROUNDS = 0.15, 0.6, 2
OFFSET = 0.03  # puts the best threshold at zero
WINDOW = 2000  # neighbours are sought among this many consecutive messages

_PART = re.compile(r"[,;，、]| and | и ")


class Background(NamedTuple):
    chatter: Vectors
    replies: Vectors
    subjects: Vectors

    @classmethod
    def load(cls, meanings: Meanings) -> "Background":
        return cls(*map(meanings.of_constants, (CHATTER, REPLIES, SUBJECTS)))


def resembles(vectors: Vectors, phrases: Vectors) -> NDArray[np.bool_]:
    return np.asarray((vectors @ phrases.T).max(axis=1) >= SAME_PHRASE)


class Aim(NamedTuple):
    direction: Vectors
    contrast: Vectors
    keywords: frozenset[str]


def margins(
    vectors: Vectors,
    terms: Sequence[Sequence[str]],
    matrix: Sparse,
    topics: Sequence[Topic],
    meanings: Meanings,
) -> Vectors:
    """[messages, topics], for messages that all have a vector."""
    background = Background.load(meanings)
    aims = [aim_at(topic, meanings, background) for topic in topics]
    centre = np.vstack(background).mean(axis=0)
    found = np.zeros((len(vectors), len(topics)), np.float32)
    if not len(vectors):
        return found
    for rows in np.array_split(np.arange(len(vectors)), -(-len(vectors) // WINDOW)):
        near = vectors[rows]
        graph = _Neighbours(near - centre / 2, matrix[rows])
        for column, aim in enumerate(aims):
            alone = _contrasted(near, [terms[row] for row in rows], aim)
            margin = graph.smooth(alone)
            for _ in range(ROUNDS):
                again = _against_clear_cases(near, margin, aim)
                margin = graph.smooth((1 - FEEDBACK) * alone + FEEDBACK * again)
            found[rows, column] = margin
    return found


def aim_at(topic: Topic, meanings: Meanings, background: Background) -> Aim:
    stated = f"{topic.name}: {topic.description}".removesuffix(": ")
    parts = [part.strip() for part in _PART.split(topic.description) if part.strip()]
    encoded = meanings.of_constants([stated, *(parts or [stated])])
    direction = unit(encoded[0] + encoded[1:].mean(axis=0))
    kindred = background.subjects @ direction > KINDRED
    if kindred.any():
        # They are worded as chat is, which a description is not.
        direction = unit(direction + KINDRED_WEIGHT * background.subjects[kindred].mean(axis=0))
    contrast = np.vstack([background.chatter, background.replies, background.subjects[~kindred]])
    words = subject_words(f"{topic.name}, {topic.description}")
    return Aim(direction, contrast, frozenset(map(stem, words)))


def _contrasted(vectors: Vectors, terms: Sequence[Sequence[str]], aim: Aim) -> Vectors:
    likeness = vectors @ aim.direction
    general = np.sort(vectors @ aim.contrast.T, axis=1)[:, -CONTRASTED:].mean(axis=1)
    named = np.array([not aim.keywords.isdisjoint(each) for each in terms])
    # A word of the description counts for little in a message that means something else.
    credit = named * np.clip(3 * likeness, 0, KEYWORD)
    return np.asarray(likeness - CONTRAST * general + credit - OFFSET, np.float32)


def _against_clear_cases(vectors: Vectors, first: Vectors, aim: Aim) -> Vectors:
    """The messages that are clearly on and off the topic describe it better than any admin."""
    on, off = expit(40 * (first - CLEARLY_ON)), expit(-40 * first)
    inside = (on @ vectors + 5 * aim.direction) / (on.sum() + 5)
    outside = (off @ vectors + 20 * aim.contrast.mean(axis=0)) / (off.sum() + 20)
    return np.asarray((vectors - (inside + outside) / 2) @ unit(inside - outside) + OFFSET)


class _Neighbours:
    """Messages that mean and say much the same are on the same topic."""

    def __init__(self, vectors: Vectors, matrix: Sparse) -> None:
        likeness = unit(vectors) @ unit(vectors).T + SHARED_TERMS * (matrix @ matrix.T).toarray()
        np.fill_diagonal(likeness, 0)
        count = min(NEIGHBOURS, len(vectors))
        self._nearest = np.argpartition(likeness, -count, axis=1)[:, -count:]
        self._weights = np.take_along_axis(likeness, self._nearest, axis=1).clip(0, 1) ** 4

    def smooth(self, own: Vectors) -> Vectors:
        smoothed, total = own, OWN_WEIGHT + self._weights.sum(axis=1)
        for _ in range(2):
            around = (self._weights * smoothed[self._nearest]).sum(axis=1)
            smoothed = (OWN_WEIGHT * own + around) / total
        return smoothed
