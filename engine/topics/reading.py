"""What is known of each message, whatever the topics."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.links.threads import Placed
from engine.text.encoder import WIDTH
from engine.topics.background import CHATTER, REPLIES
from engine.topics.meanings import Meanings, Vectors
from engine.topics.terms import is_chatter, message_words

FULL_WORDS = 6  # a message with this many subject words speaks for itself
SAME_PHRASE = 0.8  # the cosine from which a message is one of the stock greetings or replies


class Reading(NamedTuple):
    placed: Sequence[Placed]
    vectors: Vectors  # zeros where it is not encoded
    words: list[list[str]]
    weights: Vectors  # how much its own words count, from 0 to 1
    chatter: NDArray[np.bool_]

    def part(self, rows: slice) -> "Reading":
        placed, vectors, words, weights, chatter = self
        return Reading(placed[rows], vectors[rows], words[rows], weights[rows], chatter[rows])


def read_messages(placed: Sequence[Placed], meanings: Meanings) -> Reading:
    words = message_words([each.message for each in placed])
    wanted = _most_telling_first(placed, words)
    vectors = np.zeros((len(placed), WIDTH), np.float32)
    vectors[wanted] = meanings.of_messages([placed[row].message for row in wanted])
    chatter, reply = (
        (vectors @ meanings.of_constants(phrases).T).max(axis=1) >= SAME_PHRASE
        for phrases in (CHATTER, REPLIES)
    )
    chatter |= np.array([is_chatter(each.message) for each in placed], bool)
    weights = np.array([min(len(each) / FULL_WORDS, 1) for each in words], np.float32)
    weights[chatter | reply] = 0
    return Reading(placed, vectors, words, weights, chatter)


def _most_telling_first(placed: Sequence[Placed], words: Sequence[Sequence[str]]) -> list[int]:
    """The messages worth encoding, ordered so that any first few cover the threads by size."""
    sizes = Counter(each.thread for each in placed)
    taken: Counter[str] = Counter()
    worth = {}
    for row in sorted(range(len(placed)), key=lambda row: -min(len(words[row]), 2 * FULL_WORDS)):
        if words[row]:
            thread = placed[row].thread
            taken[thread] += 1
            worth[row] = sizes[thread] / taken[thread] * min(len(words[row]), FULL_WORDS)
    return sorted(worth, key=lambda row: -worth[row])
