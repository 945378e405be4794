"""Features of each message, read by itself, against a topic's description."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.answers.phrases import subject_words
from engine.topics.background import CHATTER, REPLIES, RIVALS, SUBJECTS
from engine.topics.filler import subject_scores
from engine.topics.meanings import Meanings, Vectors, unit
from engine.topics.terms import stem
from engine.topics.topic import Topic

SAME_PHRASE = 0.8  # the cosine from which a message is one of the stock greetings or replies
KINDRED = 0.3  # from this cosine on, a background subject is the topic's own and no contrast
KINDRED_WEIGHT = 1.2
CONTRAST, MOST_CREDIT, OFFSET, SHARPNESS = 0.6, 0.45, 0.03, 15
SCALE = 5  # brings a cosine to the size of the other features
COSINE, KEYWORD, NAMED = range(3)  # the columns that later features draw on

_PART = re.compile(r"[,;，、]| and | и ")


class Background(NamedTuple):
    chatter: Vectors
    replies: Vectors
    subjects: Vectors

    @classmethod
    def load(cls, meanings: Meanings) -> "Background":
        return cls(*map(meanings.of_constants, (CHATTER, REPLIES, SUBJECTS)))

    @property
    def centre(self) -> Vectors:
        return np.asarray(np.vstack(self).mean(axis=0))


def resembles(vectors: Vectors, phrases: Vectors) -> NDArray[np.bool_]:
    return np.asarray((vectors @ phrases.T).max(axis=1) >= SAME_PHRASE)


class Description:
    """A topic's vectors and words, and the general chat and rival topics that it is set against."""

    def __init__(self, topic: Topic, meanings: Meanings) -> None:
        background, rivals = Background.load(meanings), meanings.of_constants(RIVALS)
        stated = f"{topic.name}: {topic.description}".removesuffix(": ")
        parts = [part.strip() for part in _PART.split(topic.description) if part.strip()]
        encoded = meanings.of_constants([stated, topic.name, *parts])
        self._whole, self._parts, self._centre = encoded[0], encoded[1:], background.centre
        self._direction = unit(self._whole + encoded[2 if parts else 1 :].mean(axis=0))
        kindred = background.subjects @ self._direction > KINDRED
        # They are worded as chat is, which a description is not.
        spoken = background.subjects[kindred].sum(axis=0) / max(1, kindred.sum())
        self._spoken = unit(self._direction + KINDRED_WEIGHT * spoken)
        self.contrast = np.vstack([*background[:2], background.subjects[~kindred]])
        # Less what all descriptions have in common.
        self._own, others = (unit(each - rivals.mean(axis=0)) for each in (self._whole, rivals))
        apart = others @ self._own < KINDRED
        self._rivals, self._rivals_own = rivals[apart], others[apart]
        words = subject_words(stated)
        telling = (0.5 + subject_scores(meanings.of_constants(words), meanings) / 2).clip(0.1, 1.2)
        self._keywords = dict(zip(map(stem, words), telling.tolist(), strict=True))
        self._name = set(map(stem, subject_words(topic.name)))

    def plain_odds(self, vectors: Vectors, terms: Sequence[Sequence[str]]) -> Vectors:
        """Log odds by a fixed rule, which no other message can sway."""
        likeness = vectors @ self._spoken
        general = _nearest(vectors, self.contrast)[1] / SCALE
        named = np.array([not self._keywords.keys().isdisjoint(each) for each in terms])
        # A word of the description counts for little in a message that means something else.
        credit = named * np.clip(3 * likeness, 0, MOST_CREDIT)
        return np.asarray(SHARPNESS * (likeness - CONTRAST * general + credit - OFFSET), np.float32)

    def features(
        self, vectors: Vectors, terms: Sequence[Sequence[str]], weights: Vectors
    ) -> Vectors:
        """A row for each message. A few columns describe these messages as a whole."""
        shared = [[self._keywords[t] for t in each if t in self._keywords] for each in terms]
        hits, cosine = np.array(list(map(len, shared))), SCALE * vectors @ self._direction
        room = (weights @ vectors + 10 * self._centre) / (weights.sum() + 10)
        axes = [self._whole, self._spoken, self._own, unit(room)]
        axes += [unit(_without(self._direction, usual)) for usual in (self._centre, room)]
        columns: list[ArrayLike] = [
            cosine,
            [2 * max(each, default=0) for each in shared],
            [not self._name.isdisjoint(each) for each in terms],
            *(SCALE * vectors @ axis for axis in axes),
            SCALE * (vectors @ self._parts.T).max(axis=1),
            *_nearest(vectors, self.contrast),
            *_nearest(vectors, self._rivals),
            *_nearest(vectors, self._rivals_own),
            hits > 0,
            hits > 1,
            (hits > 0) * cosine,
            np.log([max(1, len(each)) for each in terms]),
            2 * SCALE * self._centre @ self._direction,
            SCALE * room @ self._direction,
            SCALE * weights @ (hits > 0) / (weights.sum() + 10),
        ]
        return np.stack(np.broadcast_arrays(*columns), axis=1).astype(np.float32)


def _without(vector: Vectors, other: Vectors) -> Vectors:
    return np.asarray(vector - other * (other @ vector) / (other @ other))


def _nearest(vectors: Vectors, others: Vectors) -> tuple[Vectors, Vectors]:
    """The highest cosine, and the mean of the four highest."""
    highest = SCALE * np.sort(vectors @ others.T, axis=1)[:, -4:]
    return highest[:, -1], highest.mean(axis=1)
