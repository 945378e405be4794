"""How alike every two messages of a window are, in ways that need no knowledge of a language."""

import math

import numpy as np

from engine.compiled import Array, Floats, compiled
from engine.links.review.features import COSINE, LIKENESSES, NAMING, POSLAN, RARE_WORDS, SAME_AUTHOR
from engine.links.review.turns import Turns
from engine.text.encoder import WIDTH
from engine.text.vectors import POSLAN_WIDTH, add_scaled, dot, normalise
from engine.text.words import STEM_LETTERS

COMMON = 24  # rows of a window; a word that more of them hold tells nothing
NEARBY = 12  # rows, within which a word counts as used again
_ROW_BITS = 10


@compiled
def compare(window: Array, turns: Turns, messages: Array) -> Floats:
    """A matrix for each kind of likeness, with a zero diagonal. Also notes `word_reuse`."""
    size = len(window)
    vectors, posts = np.zeros((size, WIDTH), np.float32), np.zeros((size, POSLAN_WIDTH), np.float32)
    for at in range(size):
        add_scaled(vectors[at], window[at].vector, 1.0)
        add_scaled(posts[at], window[at].post, 1.0)
    likeness = np.zeros((LIKENESSES, size, size), np.float32)
    add_scaled(likeness[COSINE].ravel(), _cosines(vectors).ravel(), 3.0)
    add_scaled(likeness[POSLAN].ravel(), _cosines(posts).ravel(), 1.0)
    _share_words(likeness[RARE_WORDS], window, messages)
    speaker, named = turns.speaker, turns.named
    for at in range(size):
        for other in range(size):
            likeness[SAME_AUTHOR, at, other] = speaker[at] == speaker[other]
            likeness[NAMING, at, other] = max(named[at, speaker[other]], named[other, speaker[at]])
        for kind in range(LIKENESSES):
            likeness[kind, at, at] = 0
    return likeness


@compiled
def _cosines(vectors: Floats) -> Floats:
    """About the window's mean, which takes the room's language and subject out."""
    centre = np.zeros(vectors.shape[1], np.float32)
    for at in range(len(vectors)):
        add_scaled(centre, vectors[at], 1 / (len(vectors) + 4))
    for at in range(len(vectors)):
        if dot(vectors[at], vectors[at]) > 0:  # a message without text is like no other
            add_scaled(vectors[at], centre, -1.0)
            normalise(vectors[at])
    cosines: Floats = np.dot(vectors, vectors.T)
    return cosines


@compiled
def _share_words(shared: Floats, window: Array, messages: Array) -> None:
    """A word weighs more when it is long, and few rows hold it."""
    uses, rows = _sorted_uses(window), (1 << _ROW_BITS) - 1
    trust = 1.5 * min(1.0, (len(window) + 40) / 160)
    start = 0
    while start < len(uses):
        stem, end = uses[start] >> _ROW_BITS, start
        while end < len(uses) and uses[end] >> _ROW_BITS == stem:
            end += 1
        weight = trust * ((stem & 7) / STEM_LETTERS) ** 2 / (end - start) ** 0.8
        for use in range(start, end):
            before = use > start and uses[use] - uses[use - 1] <= NEARBY
            after = use + 1 < end and uses[use + 1] - uses[use] <= NEARBY
            messages[uses[use] & rows].word_reuse[2 * before + after] += weight
            for earlier in range(start, use if end - start <= COMMON else start):
                shared[uses[use] & rows, uses[earlier] & rows] += weight
        start = end
    for at in range(len(window)):
        for k in range(4):
            messages[at].word_reuse[k] = math.log1p(messages[at].word_reuse[k])
        for other in range(at):
            if shared[at, other]:
                words = 2 + math.sqrt(window[at].stem_count * window[other].stem_count)
                shared[at, other] = shared[other, at] = math.sqrt(4 * shared[at, other] / words)


@compiled
def _sorted_uses(window: Array) -> Array:
    """Each use of a stem as one number, with the row in its lowest bits."""
    uses, count = np.empty(len(window) * len(window[0].stems), np.int64), 0
    for at in range(len(window)):
        for k in range(window[at].stem_count):
            uses[count] = np.int64(window[at].stems[k]) << _ROW_BITS | at
            count += 1
    return np.sort(uses[:count])
