"""Features of each message from its thread, and from what else its author said."""

from collections.abc import Iterator, Sequence
from math import exp

import numpy as np
from scipy.special import expit

from engine.links.threads import Placed
from engine.topics.meanings import Vectors

NEAR, FAR = 0.6, 0.92  # the share of a message's evidence that crosses a certain link
AUTHOR_MESSAGES, AUTHOR_SECONDS = 15, 3600  # over which an author's own evidence fades

Ties = Sequence[tuple[int, int, float]]  # a message, an earlier one, and how much passes between


def context_features(placed: Sequence[Placed], odds: Vectors, weights: Vectors) -> Vectors:
    """[messages, topics, features]. `weights` says how much each message's log odds count."""
    weight = weights[:, None]
    odds, chances = odds * (weight > 0), expit(odds) * (weight > 0)
    evidence = np.hstack([chances * weight, weight])
    rows = {each.message.id: row for row, each in enumerate(placed)}
    links = [
        (n, rows[x.parent], x.confidence) for n, (_, x, _) in enumerate(placed) if x.parent in rows
    ]
    share = evidence[:, :-1].sum(axis=0) / (weights.sum() + 5)
    columns = [odds / 2, odds * weight / 2, 3 * chances, weight, weight > 0, 3 * share]
    for ties in (
        [(child, parent, NEAR * confidence) for child, parent, confidence in links],
        [(child, parent, FAR * confidence**1.5) for child, parent, confidence in links],
        list(_by_author(placed)),
    ):
        others = _pooled(evidence, ties)
        mean = others[:, :-1] / (others[:, -1:] + 0.3)
        columns += [3 * mean, np.log(mean + 0.02) / 2, np.log1p(others[:, -1:]).clip(max=3)]
    return np.stack(np.broadcast_arrays(*columns), axis=2).astype(np.float32)


def _by_author(placed: Sequence[Placed]) -> Iterator[tuple[int, int, float]]:
    latest: dict[str, int] = {}
    for row, (message, _, _) in enumerate(placed):
        if (last := latest.get(message.author)) is not None:
            pause = abs((message.time - placed[last].message.time).total_seconds())
            yield row, last, exp(-(row - last) / AUTHOR_MESSAGES - pause / AUTHOR_SECONDS)
        latest[message.author] = row


def _pooled(evidence: Vectors, ties: Ties) -> Vectors:
    """For each message the sum of the others' evidence, which fades with every tie it crosses."""
    sums = evidence.astype(float)
    for child, parent, pull in reversed(ties):
        sums[parent] += pull * sums[child]
    for child, parent, pull in ties:
        sums[child] += pull * (sums[parent] - pull * sums[child])
    return np.asarray((sums - evidence).clip(min=0))
