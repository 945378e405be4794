"""Each message's mark, by equations 2 to 10 of appendix 4."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.acts.act import Act
from engine.participation.pairs import Pair
from engine.participation.talk import Talk, Values
from engine.text.vocabulary import Vectors
from engine.topics.meanings import unit

LEAST_LIKENESS = 0.05  # equation 6 multiplies, so a cosine of zero or less would wipe a mark out
ECHO = 0.5  # the share of a reply's influence that goes to the message it answers
_CHUNK = 4096

# The paper's matrix of coefficients is not published. A pair's outranks the act's.
_BY_PAIR = {Pair.ANSWER: 1.2, Pair.AGREEMENT: 0.6, Pair.ACCEPTANCE: 0.6, Pair.REFUSAL: -0.3}
_BY_ACT = {
    Act.STATEMENT: 1.0,
    Act.QUESTION: 1.0,
    Act.REQUEST: 1.0,
    Act.DISAGREEMENT: 0.8,
    Act.AGREEMENT: 0.4,
    Act.THANKS: 0.3,
}
_OTHERWISE = 0.1


class Marks(NamedTuple):
    own: Values  # the paper's empiric mark, after the Gaussian
    carried: Values  # its final mark: the sum down the thread to this message
    influence: Values  # what it adds to the thread, and a share of what others' replies add


def mark_messages(talk: Talk, pairs: Sequence[Pair | None], keywords: Vectors) -> Marks:
    """`keywords` has a unit row for each of the room's topics."""
    parents = talk.parents.tolist()
    levels = [1] * len(parents)
    for row, parent in enumerate(parents):
        if parent >= 0:
            levels[row] = levels[parent] + 1
    branching = 1 + np.bincount(talk.parents[talk.parents >= 0], minlength=len(parents))
    emphasis = (1 + np.log(levels)) * (1 + np.log(branching))
    own = _substance(talk, keywords) * emphasis
    own *= 1 + _bell(talk, own)
    coefficients = [
        _BY_PAIR[pair] if pair in _BY_PAIR else _BY_ACT.get(act, _OTHERWISE)
        for pair, act in zip(pairs, talk.acts, strict=True)
    ]
    carried, influence = (own * coefficients).tolist(), (own * coefficients).clip(0).tolist()
    for row, parent in enumerate(parents):
        if parent >= 0:
            carried[row] += carried[parent]
    for row in np.flatnonzero(talk.exchanges)[::-1].tolist():
        influence[parents[row]] += ECHO * influence[row]
    return Marks(own, np.array(carried), np.array(influence))


def _substance(talk: Talk, keywords: Vectors) -> Values:
    """Equations 4 and 5, and the two likenesses of equation 6."""
    weights = talk.key_counts.astype(np.float32)
    weights.data = 1 + np.log(weights.data)
    marks = np.array([len(text.strip()) for text in talk.prose]) / 10 + 0.9 * weights @ talk.lengths
    used = np.unique(weights.indices)
    weights, vectors = weights[:, used], talk.texts.vocabulary.vectors(used)
    whole = unit((1 + np.log(talk.key_counts.sum(axis=0)[used])).astype(np.float32) @ vectors)
    for start in range(0, len(marks), _CHUNK):
        meanings = unit(weights[start : start + _CHUNK] @ vectors)
        marks[start : start + _CHUNK] *= (meanings @ whole).clip(LEAST_LIKENESS)
        marks[start : start + _CHUNK] *= (meanings @ keywords.T).max(1, initial=LEAST_LIKENESS)
    return np.asarray(marks)


def _bell(talk: Talk, marks: Values) -> Values:
    """Equations 7 to 9, over each message's place in its thread."""
    sizes = np.bincount(talk.threads)
    starts = np.cumsum(sizes) - sizes
    places = np.argsort(np.argsort(talk.threads, kind="stable")) - starts[talk.threads]
    peaks = places[np.lexsort((-marks, talk.threads))[starts]]
    spread = np.maximum((sizes - 1) / 2, 1)[talk.threads]
    density = np.exp(-(((places - peaks[talk.threads]) / spread) ** 2) / 2)
    return np.asarray(density / (spread * np.sqrt(2 * np.pi)) * (sizes > 1)[talk.threads])
