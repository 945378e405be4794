"""POSLAN: links posts by their embeddings and their times alone, with no labels.

The paper builds one graph for a whole chat. Here each post gets the graph of the window around
it, and only the edges into that post are worked out, since nothing else decides its parent.
"""

import numpy as np

from engine.compiled import Array
from engine.links import hawkes
from engine.links.pruning import FIT_ROUNDS
from engine.links.published.linker import Ranking
from engine.links.rows import CANDIDATES_SHOWN
from engine.links.settings import WINDOW
from engine.text.vectors import POSLAN_CONTEXT

LOOK_AHEAD = 32  # rows that the two-sided window sees after a post
CONTEXT_WEIGHT = 0.5
SMOOTHING = 0.5  # the Laplace kernel's rate, as a share of the process's own decay
# The method has no notion of confidence. On the development logs a third of its links are right.
RANK_CHANCES = (2 / 3) ** np.arange(CANDIDATES_SHOWN) / 3


class Poslan:
    version = "poslan-1"
    reads_acts = False

    def __init__(self, two_sided: bool = False) -> None:
        self.two_sided = two_sided

    def rank(self, rows: Array, acts: Array, places: Array) -> Ranking:
        spoken = np.flatnonzero(~rows["system"])
        posts, cues, times = (
            rows[field][spoken].astype(float) for field in ("post", "cue", "time")
        )
        ahead = LOOK_AHEAD * self.two_sided
        bounds = np.searchsorted(spoken, [places - WINDOW, places, places + ahead + 1]).T.tolist()
        distances = np.zeros((len(places), CANDIDATES_SHOWN), np.int64)
        linked = np.zeros(len(places), bool)
        for n, (first, at, end) in enumerate(bounds):
            embeddings = embed(posts[first:end], cues[first:end], self.two_sided)
            start = range_start(times[first:end], at - first, self.two_sided)
            edges = prune(embeddings, at - first, start)
            order = thin(edges)[:CANDIDATES_SHOWN]
            distances[n, : len(order)] = spoken[at] - spoken[first + order]
            linked[n] = edges.any()
        return Ranking(distances, np.where(linked, 1, 0.3)[:, None] * RANK_CHANCES, linked)


def embed(posts: Array, cues: Array, two_sided: bool) -> Array:
    """Each post's own vector, leaning toward that of its context window."""
    count, reach = len(posts), POSLAN_CONTEXT
    padded = np.zeros((count + 2 * reach + 1, cues.shape[1]))
    padded[reach + 1 : reach + 1 + count] = cues
    sums = padded.cumsum(axis=0)
    contexts = sums[reach : reach + count] - sums[:count]
    if two_sided:
        contexts += sums[-count:] - sums[reach + 1 : reach + 1 + count]
    return _unit(posts + CONTEXT_WEIGHT * _unit(contexts))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-9)[:, None])


def range_start(times: Array, at: int, two_sided: bool) -> int:
    """The first post of the Hawkes range that holds post `at`: the one after the last lull."""
    gaps = np.diff(times).clip(min=0)
    process = hawkes.fit(gaps, FIT_ROUNDS)
    smoothed = smoothed_intensity(gaps, process, two_sided)
    # Smoothing makes the intensity slow to rise, which would cut up the start of every burst.
    smoothed[gaps * process.decay < 1] = np.inf
    return at - hawkes.burst_length(np.append(process.base, smoothed[:at]), process)


def smoothed_intensity(gaps: Array, process: hawkes.Hawkes, two_sided: bool) -> Array:
    """The intensity in the middle of each gap, convolved over time with a Laplace kernel.

    Both kernels are exponentials, so the convolution is a sum of two. It also reaches back from
    later posts, which only the two-sided window may count.
    """
    fast, slow = process.decay, SMOOTHING * process.decay
    echo = (fast + slow) * _echo(gaps, slow) - 2 * slow * _echo(gaps, fast)
    if two_sided:
        echo += (fast - slow) * _echo(gaps[::-1].copy(), slow)[::-1]
    return process.base + process.branching * fast * slow / (2 * (fast**2 - slow**2)) * echo


def _echo(gaps: Array, rate: float) -> Array:
    """In the middle of each gap, the sum of exp(-rate * age) over the posts before it."""
    before = hawkes.intensities(gaps, hawkes.Hawkes(0.0, 1 / rate, rate))
    return np.asarray((1 + before[:-1]) * np.exp(-rate * gaps / 2))


def prune(embeddings: Array, at: int, start: int) -> Array:
    """Algorithm 1: whether each earlier post keeps its edge to post `at`."""
    total = embeddings.sum(axis=0)
    average = (total @ total - len(embeddings)) / max(1, len(embeddings) * (len(embeddings) - 1))
    edges = embeddings[:at] @ embeddings[at] >= average - 1e-9
    edges[:start] = False
    return np.asarray(edges)


def thin(edges: Array) -> Array:
    """Algorithm 2: each post takes its children from all before it, so the latest keeps them.

    Returns the earlier posts, with the parent first and the pruned ones last.
    """
    return len(edges) - 1 - np.argsort(~edges[::-1], kind="stable")
