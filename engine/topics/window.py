"""A stretch of chat, in which each message is judged in the light of the others.

The messages that are clearly on and off a topic describe it better than any admin.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit

from engine.answers.phrases import gist
from engine.text.encoder import TokenTable
from engine.topics.context import ties_of
from engine.topics.keywords import PHRASE, SPELT, keyword_features
from engine.topics.likeness import WHOLE, Description, View
from engine.topics.meanings import Vectors, unit
from engine.topics.reading import Reading
from engine.topics.terms import READ_CHARACTERS, Sparse, term_matrix
from engine.topics.wording import fast_vectors

NEIGHBOURS = 15
SHARED_TOKENS = 5  # their weight in the likeness of two messages, where each cosine has 1
RIDGE = 4
DOUBT = 0.3  # in log odds, which faint evidence must overcome
CLEAR = 5  # the plain log odds of a clear case
BELOW_BEST = 6  # where some messages fit the description very well, only those are clear cases
USUAL_MESSAGES = 10  # the weight of general chat in a room's mean, which steadies a short one


class Window:
    """Up to some hundred messages. Log odds are [messages, topics], and features add an axis."""

    def __init__(self, reading: Reading, topics: Sequence[Description], table: TokenTable) -> None:
        texts = [gist(each.message.text[:READ_CHARACTERS]).lower() for each in reading.placed]
        self.weights = weights = reading.weights[:, None]
        self.encoded = encoded = np.any(reading.vectors, axis=1, keepdims=True) & (weights > 0)
        ties = [_pool(each, reading.weights, 0.3) for each in ties_of(reading.placed)]
        meaning = _compare(reading.vectors, weights * encoded, [each.meaning for each in topics])
        wording = _compare(fast_vectors(texts, table), weights, [each.wording for each in topics])
        words = 2 * keyword_features(reading, [each.keywords for each in topics], table)
        self._threads = np.unique([each.thread for each in reading.placed], return_inverse=True)[1]
        lengths = np.log([[max(1, len(each))] for each in reading.words])
        sizes = _stacked(2 * weights, weights > 0, encoded, lengths).repeat(len(topics), 1)
        self.alone = np.concatenate([meaning.features, wording.features, words, sizes], axis=2)
        plain = [each.plain_odds(reading.vectors, words[:, n]) for n, each in enumerate(topics)]
        self.plain = np.stack(plain, axis=1)

        centred = np.hstack([meaning.centred, wording.centred])
        tokens = term_matrix(table.tokenizer.tokenize(texts))
        noise = RIDGE / reading.weights.clip(0.01)
        alike, self._ridge = _by_content(centred, tokens, reading.weights, noise)
        self._means, masses = zip(*ties, alike, strict=True)
        self.thread, nearby, self.circle, self.alike = self._means
        # How well the messages just before and after one foretell its subject.
        self.coherence = self.average(nearby.multiply(self._ridge).sum(axis=1)[:, None])
        # "It works now" is like other messages only by the talk around it.
        settings = 0.3 * weights * centred + self.thread @ centred + self.circle @ centred
        settings = np.hstack([unit(each) for each in np.hsplit(settings, 2)])
        self._setting_ridge = _leave_one_out(settings @ settings.T, 2 * noise)

        # What the description alone says of the other messages. No round can change this, so
        # messages that are alike cannot talk one another onto a topic that nobody mentions.
        uses = words[..., SPELT], words[..., PHRASE]
        clear = expit(self.plain - np.maximum(CLEAR, self.plain.max(axis=0) - BELOW_BEST))
        self.support = np.maximum(clear, words[..., PHRASE] / 2)  # a clear case, or a mention
        read = (weights * encoded).sum() / (weights.sum() + 1e-3)
        evidence: list[ArrayLike] = [*masses, 2 * read, 3 / np.sqrt(1 + weights.sum() / 4)]
        for mean in self._means:
            evidence += [2 * mean @ meaning.excess, 2 * mean @ wording.excess]
            evidence += [2 * np.sqrt(mean @ each) for each in (*uses, self.support)]
        evidence.append(3 * self._ridge @ (uses[1] - self.average(uses[1])))
        evidence += [3 * np.sqrt(self.average(words[..., n])) for n in (SPELT, PHRASE)]
        evidence += [self.plain / 5, 2 * self.support, 3 * np.sqrt(self.average(clear))]
        evidence.append(15 * np.sqrt(self.coherence.clip(0)))
        self._fixed = np.concatenate([self.alone, _stacked(*evidence)], axis=2)

    def features(self, first: Vectors, odds: Vectors) -> Vectors:
        """From the log odds of each message by itself, and the latest ones."""
        chances, usual = expit(odds), self.average(odds)
        share = self.average(chances)
        columns: list[ArrayLike] = [first / 2, odds / 2, 3 * chances, 3 * np.sqrt(share)]
        for mean in self._means:
            columns += [3 * np.sqrt(mean @ chances), mean @ (odds - usual) / 2]
        for ridge in (self._ridge, self._setting_ridge):
            above = ridge @ (chances - share)
            spread = np.sqrt(self.average(above**2)) + 0.02
            columns += [3 * (above + share), above / spread, (ridge @ (odds - usual) + usual) / 2]
        return np.concatenate([self._fixed, _stacked(*columns)], axis=2)

    def spread(self, odds: Vectors) -> Vectors:
        """Log odds that hold for the encoded messages, carried to the rest and along threads."""
        weights, thread = self.weights, self.thread * (self._threads[:, None] == self._threads)
        own = np.where(self.encoded, odds, self._ridge @ (odds * self.encoded) - DOUBT)
        return np.asarray((weights * own + 0.5 * (thread @ own) - DOUBT) / (weights + 0.5))

    def average(self, values: Vectors) -> Vectors:
        return np.asarray((self.weights * values).sum(axis=0) / (self.weights.sum() + 2))


class _Compared(NamedTuple):
    """The messages in one kind of vector."""

    centred: Vectors  # less the room's mean
    features: Vectors
    excess: Vectors  # how much more like each description a message is than the room's others


def _compare(vectors: Vectors, weights: Vectors, topics: Sequence[View]) -> _Compared:
    usual = USUAL_MESSAGES * topics[0].centre
    room = ((weights * vectors).sum(axis=0) + usual) / (weights.sum() + USUAL_MESSAGES)
    centred = unit(vectors - room) * (weights > 0)
    features = np.stack([each.features(vectors, centred, room) for each in topics], axis=1)
    whole = features[..., WHOLE]
    excess = whole - (weights * whole).sum(axis=0) / (weights.sum() + 2)
    return _Compared(centred, features, excess * (weights > 0))


def _by_content(
    centred: Vectors, tokens: Sparse, weights: Vectors, noise: Vectors
) -> tuple[tuple[Sparse, Vectors], Vectors]:
    """The pool of each message's nearest neighbours, and its prediction from all the others."""
    likeness, shared = centred @ centred.T, (tokens @ tokens.T).toarray()
    neighbours = _pool(_nearest((likeness / 2 + shared).clip(0, 1) * (weights > 0)), weights, 0.05)
    likeness += SHARED_TOKENS * shared
    return neighbours, _leave_one_out(likeness, noise)


def _nearest(near: Vectors) -> Vectors:
    least = np.sort(near, axis=1)[:, -min(NEIGHBOURS + 1, len(near)), None]
    return np.asarray(near**2 * (near >= least))


def _pool(ties: Vectors, weights: Vectors, doubt: float) -> tuple[Sparse, Vectors]:
    """A matrix that takes the mean of the other messages, and how much it rests on."""
    ties = ties * weights
    np.fill_diagonal(ties, 0)
    total = ties.sum(axis=1, keepdims=True)
    ties /= total + doubt
    return sparse.csr_array(ties * (ties > 3e-4)), np.log1p(total).clip(max=3)


def _leave_one_out(kernel: Vectors, noise: Vectors) -> Vectors:
    """Kernel ridge regression, in the closed form that predicts each message from the others."""
    inverse = np.linalg.inv(kernel + np.diag(noise))
    weights = -inverse / np.diag(inverse)[:, None]
    np.fill_diagonal(weights, 0)
    return np.asarray(weights, np.float32)


def _stacked(*columns: ArrayLike) -> Vectors:
    return np.stack(np.broadcast_arrays(*columns), axis=2).astype(np.float32)
