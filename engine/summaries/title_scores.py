"""Turns the title network's scores for words into scores for spans."""

from typing import Any, NamedTuple

import numpy as np

from engine.compiled import Array
from engine.summaries.network import Layers, Numbers
from engine.summaries.spans import Spans
from engine.summaries.thread_words import ThreadWords
from engine.summaries.title_starts import latest

REPEAT = 10  # a stem that comes again within so many words counts once
KEY = 0  # the first of a word's scores: would someone who titled the thread use this word?


class SpanOdds(NamedTuple):
    """In log odds. Each takes three of a word's scores: as first word, as last, and as any."""

    chosen: Numbers  # that a reader would pick it, among the thread's spans
    naming: Numbers  # that it shares two words with a title that a reader wrote
    grade: Numbers  # that it tells the subject, and reads well alone


WORD_SCORES = 1 + 3 * len(SpanOdds._fields)


def counted_words(words: ThreadWords) -> Array:
    """The words that have a stem, and do not repeat one."""
    own = words.stems
    since = np.maximum(latest(words.columns.start == 0), np.arange(len(own)) - REPEAT).tolist()
    return np.array([stem != "" and stem not in own[since[at] : at] for at, stem in enumerate(own)])


def span_odds(
    scores: Numbers, keys: Numbers, spans: Spans, layers: Layers, library: Any = np
) -> SpanOdds:
    """`keys` holds the `KEY` scores of the counted words, and a very low one for the others."""
    odds = library.exp(keys.clip(max=3))
    none = library.exp(-spans.sums(library.log1p(odds), library))
    two = (1 - none * (1 + spans.sums(odds, library))).clip(0.001, 0.999)  # key words, or more
    first, last, every = scores[:, 1::3], scores[:, 2::3], scores[:, 3::3]
    found = first[spans.first] + last[spans.last] + layers["length"].reshape(-1, 3)[spans.length]
    found = found + spans.sums(every, library) / (spans.last - spans.first + 1)[:, None] ** 0.5 / 2
    return SpanOdds(*(found + library.log(two / (1 - two))[:, None] * layers["two_keys"]).T)
