from types import SimpleNamespace

import numpy as np
import pytest

from engine.topics.bounds import COHERENT, bounded

THREADS, LENGTH = 4, 10


def window_of(coherence):
    """Four threads among the same people. Only the first two mention the topic."""
    size = THREADS * LENGTH
    named = (np.arange(size) < size // 2)[:, None]
    everyone = np.full((size, size), 1 / size)
    return SimpleNamespace(
        encoded=np.ones((size, 1), bool),
        weights=np.ones((size, 1)),
        plain=np.where(named, 8.0, -1.0),
        support=named * 1.0,
        thread=np.kron(np.eye(THREADS), np.full((LENGTH, LENGTH), 1 / LENGTH)),
        circle=everyone,
        alike=everyone,
        coherence=coherence,
        average=lambda values: values.mean(axis=0),
        spread=lambda values: values,
    )


@pytest.mark.parametrize(("coherence", "threads"), [(COHERENT[1], 2), (COHERENT[0], 4)])
def test_in_coherent_talk_a_large_topic_needs_support_in_each_thread(coherence, threads):
    everything = np.full((THREADS * LENGTH, 1), 2.0)
    taken = bounded(everything, everything, window_of(coherence)) > 0
    assert np.flatnonzero(taken).tolist() == list(range(threads * LENGTH))


@pytest.mark.parametrize(("own_circle", "threads"), [(True, 2), (False, 1)])
def test_a_circle_that_keeps_to_a_topic_carries_its_doubtful_threads(own_circle, threads):
    window = window_of(COHERENT[1])
    window.support = (np.arange(THREADS * LENGTH) < LENGTH)[:, None] * 1.0
    if own_circle:
        window.circle = np.kron(np.eye(2), np.full((2 * LENGTH, 2 * LENGTH), 0.5 / LENGTH))
    odds = np.repeat([3.0, -0.5, -4.0, -4.0], LENGTH)[:, None]
    taken = bounded(odds, odds, window) > 0
    assert np.flatnonzero(taken).tolist() == list(range(threads * LENGTH))
