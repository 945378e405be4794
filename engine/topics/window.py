"""A stretch of chat, in which each message is judged in the light of the others.

The messages that are clearly on and off a topic describe it better than any admin.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit

from engine.answers.phrases import gist
from engine.text.encoder import TokenTable
from engine.topics.context import ties_of
from engine.topics.likeness import RELATED, Description, View
from engine.topics.meanings import Vectors, unit
from engine.topics.reading import Reading
from engine.topics.terms import READ_CHARACTERS, Sparse, stem, term_matrix
from engine.topics.wording import fast_vectors

NEIGHBOURS = 15
SHARED_TOKENS = 5  # their weight in the likeness of two messages, where each cosine has 1
RIDGE = 4
DOUBT = 0.3  # in log odds, which faint evidence must overcome
USUAL_MESSAGES = 10  # the weight of general chat in a room's mean, which steadies a short one


class Window:
    """Up to some hundred messages. Log odds are [messages, topics], and features add an axis."""

    def __init__(self, reading: Reading, topics: Sequence[Description], table: TokenTable) -> None:
        texts = [gist(each.message.text[:READ_CHARACTERS]).lower() for each in reading.placed]
        self.weights = weights = reading.weights[:, None]
        self.encoded = np.any(reading.vectors, axis=1, keepdims=True) & (weights > 0)
        fast = fast_vectors(texts, table)
        self._spaces = [
            _Space(reading.vectors, weights * self.encoded, [each.meaning for each in topics]),
            _Space(fast, weights, [each.wording for each in topics]),
        ]
        words = _word_features(reading.words, topics, table)
        lengths = np.log([[max(1, len(each))] for each in reading.words])
        sizes = _stacked(2 * weights, weights > 0, self.encoded, lengths).repeat(len(topics), 1)
        self.alone = np.concatenate([*(each.alone for each in self._spaces), 2 * words, sizes], 2)
        self._related = words[..., RELATED]
        plain = [each.plain_odds(reading.vectors, words[:, n]) for n, each in enumerate(topics)]
        self.plain = np.stack(plain, axis=1)
        centred = [each.centred for each in self._spaces]
        self._tie(reading, centred, term_matrix(table.tokenizer.tokenize(texts)))

    def _tie(self, reading: Reading, centred: Sequence[Vectors], tokens: Sparse) -> None:
        weights, shared = reading.weights, (tokens @ tokens.T).toarray()
        likeness = _products(centred)
        near = (likeness / 2 + shared).clip(0, 1) * (weights > 0)
        least = np.sort(near, axis=1)[:, -min(NEIGHBOURS + 1, len(near)), None]
        pools = [_pool(each, weights, 0.3) for each in ties_of(reading.placed)]
        pools.append(_pool(near**2 * (near >= least), weights, 0.05))
        self._means, self._masses = zip(*pools, strict=True)
        _, self._thread, _, self.circle, _ = self._means
        settings = [
            unit(0.3 * self.weights * x + self._thread @ x + self.circle @ x) for x in centred
        ]
        noise = RIDGE / weights.clip(0.01)
        self._ridges = [
            _leave_one_out(likeness + SHARED_TOKENS * shared, noise),
            _leave_one_out(_products(settings), 2 * noise),
        ]

    def features(self, first: Vectors, odds: Vectors) -> Vectors:
        """From the log odds of each message by itself, and the latest ones."""
        chances, weights = expit(odds), self.weights
        columns: list[ArrayLike] = [first / 2, odds / 2, 3 * chances, *self._masses]
        evidence = np.hstack([chances, expit(first), self._related])
        for mean in self._means:
            columns += np.hsplit(3 * np.sqrt((mean @ evidence).clip(0)), 3)
        total = weights.sum() + 1e-3
        share, usual = (
            (weights * chances).sum(axis=0) / (total + 5),
            (weights * odds).sum(0) / total,
        )
        for ridge in self._ridges:
            above = ridge @ (chances - share)
            spread = np.sqrt((weights * above**2).sum(axis=0) / total) + 0.02
            columns += [3 * (above + share), above / spread, (ridge @ (odds - usual) + usual) / 2]
        for space in self._spaces:
            columns += space.to_centroids(chances)
        return np.concatenate([self.alone, _stacked(*columns)], axis=2)

    def spread(self, odds: Vectors) -> Vectors:
        """Log odds that hold for the encoded messages, carried to the rest and along threads."""
        known, weights = odds * self.encoded, self.weights
        own = np.where(self.encoded, odds, self._ridges[0] @ known - DOUBT)
        return np.asarray((weights * own + 0.5 * (self._thread @ own) - DOUBT) / (weights + 0.5))


class _Space:
    """The messages in one kind of vector."""

    def __init__(self, vectors: Vectors, weights: Vectors, topics: Sequence[View]) -> None:
        self._vectors, self._weights = vectors, weights
        self._usual = USUAL_MESSAGES * topics[0].centre
        room = ((weights * vectors).sum(axis=0) + self._usual) / (weights.sum() + USUAL_MESSAGES)
        self.centred = unit(vectors - room) * (weights > 0)
        self.alone = np.stack([each.features(vectors, self.centred, room) for each in topics], 1)

    def to_centroids(self, chances: Vectors) -> list[Vectors]:
        """Each message's mean cosine with the others on a topic, and with those off it."""
        vectors, on, off = self._vectors, chances * self._weights, (1 - chances) * self._weights
        return [
            8 * (vectors @ (vectors.T @ on) - on) / (on.sum(axis=0) - on + 2),
            8 * vectors @ (off.T @ vectors + self._usual).T / (off.sum(axis=0) + USUAL_MESSAGES),
        ]


def _word_features(
    words: Sequence[Sequence[str]], topics: Sequence[Description], table: TokenTable
) -> Vectors:
    """Each message gets the highest values of its words."""
    rows = {word: row for row, word in enumerate({word for each in words for word in each})}
    stems, vectors = list(map(stem, rows)), fast_vectors(list(rows), table)
    found = np.stack([each.word_features(stems, vectors) for each in topics], axis=1)
    return np.array([found[[rows[word] for word in each]].max(axis=0, initial=0) for each in words])


def _products(spaces: Sequence[Vectors]) -> Vectors:
    """Of each two messages, summed over the kinds of vector."""
    joined = np.hstack(spaces)
    return np.asarray(joined @ joined.T)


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
