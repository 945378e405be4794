"""Each member's place in the graph of who answers whom."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from engine.participation.talk import Talk, Values
from engine.topics.terms import Sparse

DAMPING = 0.85
PIVOTS = 200  # in a larger room, distances are measured to a sample of this many members
_MOST_ROUNDS = 2000


def reply_graph(talk: Talk, weights: Values) -> Sparse:
    """Element [i, j] sums the weights of member i's replies to member j."""
    rows = np.flatnonzero(talk.exchanges & (weights > 0))
    ends = (talk.authors[rows], talk.authors[talk.parents[rows]])
    return sparse.csr_array((weights[rows], ends), (len(talk.members),) * 2)


def centralities(graph: Sparse, usual: float = 1) -> dict[str, Values]:
    """`usual` is the weight of an ordinary reply."""
    both_ways = graph + graph.T
    # A tie of one "ok" would be so long a way that it drowned every other distance.
    floored = both_ways.copy()
    floored.data = np.maximum(floored.data / usual, 1)
    closeness, graph_centrality = _nearness(floored)
    return {
        "in_degree": graph.sum(axis=0),
        "out_degree": graph.sum(axis=1),
        "closeness": closeness,
        "graph_centrality": graph_centrality,
        "eigenvector": _eigenvector(both_ways),
        "pagerank": _pagerank(graph),
    }


def _nearness(ties: Sparse) -> tuple[Values, Values]:
    """The inverse of the mean distance and of the greatest, scaled by the share within reach.

    A stronger tie is a shorter way.
    """
    count = ties.shape[0]
    pivots = np.random.default_rng(0).permutation(count)[:PIVOTS]
    distances = dijkstra(ties.power(-1.0), indices=pivots)
    distances[np.isinf(distances)] = 0
    reached = np.count_nonzero(distances, axis=0)
    reach = reached / np.maximum(len(pivots) - np.isin(np.arange(count), pivots), 1)
    total, greatest = (np.where(reached, each, 1) for each in (distances.sum(0), distances.max(0)))
    return reach * reached / total, reach / greatest


def _eigenvector(ties: Sparse) -> Values:
    def step(vector: Values) -> Values:
        # Adding the vector itself keeps two sides that only answer each other from swinging.
        return _unit(vector + _unit(ties @ vector))

    return _settled(step, _unit(ties.sum(axis=1)))


def _pagerank(graph: Sparse) -> Values:
    sent = graph.sum(axis=1)
    chances = (sparse.diags_array(1 / np.where(sent > 0, sent, 1)) @ graph).T

    def step(rank: Values) -> Values:
        passed = DAMPING * (chances @ rank)
        return np.asarray(passed + (1 - passed.sum()) / len(rank))

    return _settled(step, np.full(len(sent), 1 / len(sent)))


def _settled(step: Callable[[Values], Values], values: Values) -> Values:
    for _ in range(_MOST_ROUNDS):
        before, values = values, step(values)
        if np.abs(values - before).max() < 1e-9:
            break
    return values


def _unit(vector: Values) -> Values:
    return np.asarray(vector / (np.linalg.norm(vector) or 1))
