"""Features of each message from the words that it shares with a topic's description."""

import re
from collections.abc import Sequence

import numpy as np

from engine.answers.phrases import subject_words
from engine.text.encoder import TokenTable
from engine.topics.filler import subject_scores
from engine.topics.meanings import Meanings, Vectors
from engine.topics.reading import Reading
from engine.topics.spelling import spelt_alike
from engine.topics.terms import READ_CHARACTERS
from engine.topics.wording import constant_fast_vectors, fast_vectors

UNRELATED = 0.25  # the cosine up to which two words have nothing in common
SYNONYM = (0.25, 0.85)  # between these, a related word comes to count as the keyword
COMMON = 8  # a keyword in one of this many messages says half as much
SPELT, RELATED, NAME, PHRASE, COUNT, RARE = range(6)  # the features

_ACRONYM = re.compile(r"(?<!\w)(?:[A-ZА-Я]{2}|[A-Z][#+]+)(?!\w)")  # too short for a subject word


class Keywords:
    def __init__(self, phrases: Sequence[str], meanings: Meanings) -> None:
        """`phrases` are the topic's name, and then the parts of its description."""
        parts = [[*subject_words(each), *_acronyms(each)] or [each.lower()] for each in phrases]
        self.words = tuple(dict.fromkeys(word for part in parts for word in part))
        self._vectors = constant_fast_vectors(self.words, meanings.table)
        inside = np.array([[word in part for word in self.words] for part in parts])
        # In "help with printers", one word says far more than the others.
        telling = (0.6 + subject_scores(meanings.of_constants(self.words), meanings) / 2).clip(
            0.2, 1
        )
        telling[inside[0]] /= telling[inside[0]].max()
        # Capitals mark the jargon that the encoder does not know.
        names = {
            word.lower() for word in re.findall(r"\w+", " ".join(phrases[1:])) if not word.islower()
        }
        self._phrases = inside * np.maximum(telling, [0.9 * (word in names) for word in self.words])
        # By itself, "paper" is only its share of "paper jams".
        shares = self._phrases / self._phrases.sum(axis=1, keepdims=True)
        self._telling = (self._phrases * shares).max(axis=0)

    def related(self, vectors: Vectors) -> Vectors:
        return np.asarray((vectors @ self._vectors.T - UNRELATED).clip(0) / (1 - UNRELATED))

    def features(self, spelt: Vectors, related: Vectors, weights: Vectors) -> Vectors:
        """From [messages, keywords] of each message's nearest word, by spelling and by meaning."""
        telling, phrases = self._telling, self._phrases
        used = np.maximum(spelt, np.interp(related, SYNONYM, (0, 1)))
        # Half of "range tests" says much less than half of what the whole does.
        whole = (used @ phrases.T / phrases.sum(axis=1)) ** 2 * phrases.max(axis=1)
        rarity = 1.5 / (1 + COMMON * (weights @ used) / (weights.sum() + 20))
        columns = [
            (spelt * telling).max(axis=1),
            (related * telling).max(axis=1),
            whole[:, 0],
            whole.max(axis=1),
            np.log1p(used @ telling),
            (used * telling * rarity).max(axis=1),
        ]
        return np.stack(columns, axis=1).astype(np.float32)


def keyword_features(reading: Reading, topics: Sequence[Keywords], table: TokenTable) -> Vectors:
    """[messages, topics, features]."""
    words = [
        [*own, *_acronyms(each.message.text[:READ_CHARACTERS])]
        for own, each in zip(reading.words, reading.placed, strict=True)
    ]
    rows = {word: row for row, word in enumerate({word for each in words for word in each})}
    # Each message also gets a row of zeros, so that none has no word.
    places = [row for each in words for row in (len(rows), *map(rows.__getitem__, each))]
    starts = np.cumsum([0, *(1 + len(each) for each in words[:-1])])

    def best(of_words: Vectors) -> Vectors:
        return np.maximum.reduceat(np.pad(of_words, ((0, 1), (0, 0)))[places], starts)

    spelt = best(spelt_alike(list(rows), [word for each in topics for word in each.words]))
    spellings = np.hsplit(spelt, np.cumsum([len(each.words) for each in topics[:-1]]))
    vectors = fast_vectors(list(rows), table)
    found = [
        topic.features(spelling, best(topic.related(vectors)), reading.weights)
        for topic, spelling in zip(topics, spellings, strict=True)
    ]
    return np.stack(found, axis=1)


def _acronyms(text: str) -> list[str]:
    return [each.lower() for each in _ACRONYM.findall(text)]
