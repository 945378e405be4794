"""Features of each message, read by itself, against a topic's description."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from engine.topics.background import CHATTER, REPLIES, RIVALS, SUBJECTS
from engine.topics.keywords import SPELT, Keywords
from engine.topics.meanings import Meanings, Vectors, unit
from engine.topics.topic import Topic
from engine.topics.wording import constant_fast_vectors

KINDRED = 0.3  # from this cosine on, a background subject is the topic's own and no contrast
KINDRED_WEIGHT = 1.2
SCALE = 5  # brings a cosine to the size of the other features
WHOLE = 0  # the feature that is the likeness to the whole description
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
        self.keywords = Keywords(texts[1:], meanings)

    def plain_odds(self, vectors: Vectors, words: Vectors) -> Vectors:
        """Log odds by a fixed rule, which no other message can sway."""
        likeness = vectors @ self.meaning.spoken
        general = (vectors @ self.meaning.contrast.T).max(axis=1)
        # A word of the description counts for little in a message that means something else.
        credit = words[:, SPELT].clip(max=1) * np.clip(3 * likeness, 0, MOST_CREDIT)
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
