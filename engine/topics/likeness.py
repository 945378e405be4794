"""Features of each message, read by itself, against a topic's description."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from engine.answers.phrases import subject_words
from engine.topics.background import CHATTER, REPLIES, RIVALS, SUBJECTS
from engine.topics.filler import subject_scores
from engine.topics.meanings import Meanings, Vectors, unit
from engine.topics.terms import stem
from engine.topics.topic import Topic
from engine.topics.wording import constant_fast_vectors

KINDRED = 0.3  # from this cosine on, a background subject is the topic's own and no contrast
KINDRED_WEIGHT = 1.2
UNRELATED = 0.25  # the cosine up to which two words have nothing in common
SCALE = 5  # brings a cosine to the size of the other features
RELATED, KEYWORD, NAMED = range(3)  # the features of a word
CONTRAST, MOST_CREDIT, OFFSET, SHARPNESS = 0.6, 0.45, 0.03, 15  # of the fixed rule

_PART = re.compile(r"[,;，、]| and | и ")


class Description:
    """A topic by its meaning, by its wording, and word by word."""

    def __init__(self, topic: Topic, meanings: Meanings) -> None:
        stated = f"{topic.name}: {topic.description}".removesuffix(": ")
        parts = [part.strip() for part in _PART.split(topic.description) if part.strip()]
        texts = (stated, topic.name, *parts)
        fast = partial(constant_fast_vectors, table=meanings.table)
        self.meaning = View(texts, meanings.of_constants)
        self.wording = View(texts, fast, self.meaning)
        words = tuple(subject_words(stated) or [topic.name.lower()])
        self._words = fast(words)
        # In "help with printers", one word says far more than the others.
        telling = 0.5 + subject_scores(meanings.of_constants(words), meanings) / 2
        self._telling = telling.clip(0.1, 1.2)
        self._keywords = dict(zip(map(stem, words), self._telling.tolist(), strict=True))
        self._name = set(map(stem, subject_words(topic.name)))

    def word_features(self, stems: Sequence[str], vectors: Vectors) -> Vectors:
        """For each word: is it like one of the description's, one of them, or one of the name's?"""
        related = ((vectors @ self._words.T - UNRELATED).clip(0) * self._telling).max(axis=1)
        keyword = [self._keywords.get(each, 0) for each in stems]
        named = [each in self._name for each in stems]
        return np.array([1.5 * related, keyword, named], np.float32).T

    def plain_odds(self, vectors: Vectors, words: Vectors) -> Vectors:
        """Log odds by a fixed rule, which no other message can sway."""
        likeness = vectors @ self.meaning.spoken
        general = (vectors @ self.meaning.contrast.T).max(axis=1)
        # A word of the description counts for little in a message that means something else.
        credit = (words[:, KEYWORD] > 0) * np.clip(3 * likeness, 0, MOST_CREDIT)
        return np.asarray(SHARPNESS * (likeness - CONTRAST * general + credit - OFFSET), np.float32)


class View:
    """A topic in one kind of vector, set against general chat and rival topics."""

    def __init__(
        self,
        texts: tuple[str, ...],
        encode: Callable[[tuple[str, ...]], Vectors],
        like: "View | None" = None,
    ) -> None:
        """`texts` are the whole, the name and the parts. `like` says which others are kindred."""
        encoded, subjects, rivals = map(encode, (texts, tuple(SUBJECTS), tuple(RIVALS)))
        self.centre, self._parts = subjects.mean(axis=0), encoded[1:]
        self._direction = unit(encoded[0] + encoded[2 if texts[2:] else 1 :].mean(axis=0))
        # Less what all descriptions have in common.
        own, others = (unit(each - rivals.mean(axis=0)) for each in (encoded[0], rivals))
        self._kindred: tuple[np.ndarray, np.ndarray] = (
            like._kindred
            if like
            else (subjects @ self._direction > KINDRED, others @ own > KINDRED)
        )
        kindred, kindred_rivals = self._kindred
        # The kindred subjects are worded as chat is, which a description is not.
        spoken = subjects[kindred].sum(axis=0) / max(1, kindred.sum())
        self.spoken = unit(self._direction + KINDRED_WEIGHT * spoken)
        self._axes = [self._direction, own, self.spoken, encoded[1]]
        self.contrast = np.vstack(
            [encode(tuple(CHATTER)), encode(tuple(REPLIES)), subjects[~kindred]]
        )
        self._rivals = others[~kindred_rivals]

    def features(self, vectors: Vectors, centred: Vectors, room: Vectors) -> Vectors:
        """A row for each message. `centred` are the vectors less the `room`'s mean."""
        columns = [vectors @ axis for axis in (*self._axes, unit(room))]
        columns.append(centred @ unit(self._direction - room))
        columns += [(vectors @ x.T).max(axis=1) for x in (self._parts, self.contrast, self._rivals)]
        return np.asarray(SCALE * np.stack(columns, axis=1))
