"""Finds the topics of a room that has set none, by clustering its threads."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, islice
from math import ceil, isqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from engine.links.threads import Placed
from engine.messages import Message
from engine.text.encoder import WIDTH
from engine.topics.meanings import Meanings, Vectors, unit
from engine.topics.naming import name_groups
from engine.topics.terms import Sparse, is_chatter, message_terms, term_matrix
from engine.topics.topic import Assigned

MOST_TOPICS = 6
CLUSTERED = 400  # the threads with the most to say; the others join by the terms they share
READ_MESSAGES = 16  # spread over each thread
SAMPLED = 2  # messages encoded from each of them
LEAST_TERMS = 4  # a thread with fewer is chatter
LEAST_MESSAGES, LEAST_SHARE = 3, 0.04  # of a topic
JOINING = 0.04  # the cosine of terms from which a small thread joins a topic


class Discovered(NamedTuple):
    name: str
    threads: list[int]  # positions in the list that was given


def assign_discovered(
    placed: Sequence[Placed], meanings: Meanings, most: int = MOST_TOPICS
) -> list[Assigned]:
    """Each message with its thread's topic. A cluster has no degrees, so a score is 1 or 0."""
    threads = defaultdict(list)
    for message, _, thread in placed:
        threads[thread].append(message)
    ids = list(threads)
    found = discover_topics(list(threads.values()), meanings, most)
    names = {ids[row]: topic.name for topic in found for row in topic.threads}
    return [
        Assigned(names[thread], 1.0)
        if thread in names and not is_chatter(message)
        else Assigned(None, 0.0)
        for message, _, thread in placed
    ]


def discover_topics(
    threads: Sequence[Sequence[Message]], meanings: Meanings, most: int = MOST_TOPICS
) -> list[Discovered]:
    """The topics of one room, largest first. Threads that fit none are left out.

    The encoder reads at most `CLUSTERED * SAMPLED` messages, however large the room.
    """
    room = list(chain(*threads))
    samples = [thread[:: ceil(len(thread) / READ_MESSAGES) or 1] for thread in threads]
    flat = iter(message_terms(list(chain(*samples)), among=room))
    terms = [list(islice(flat, len(sample))) for sample in samples]
    documents = [list(chain(*each)) for each in terms]
    matrix = term_matrix(documents)
    telling = [row for row, each in enumerate(documents) if len(set(each)) >= LEAST_TERMS]
    telling.sort(key=lambda row: -len(documents[row]) * len(threads[row]) / len(samples[row]))
    core = telling[:CLUSTERED]
    if not core:
        return []
    vectors = _thread_vectors([(samples[row], terms[row]) for row in core], meanings)
    labels = np.full(len(threads), -1)
    labels[core] = _cluster(vectors, matrix[core], min(most, isqrt(len(core)) + 2))
    _attach(labels, telling[CLUSTERED:], matrix)

    groups = [np.flatnonzero(labels == label).tolist() for label in range(labels.max() + 1)]
    centres = unit(np.stack([vectors[labels[core] == n].sum(axis=0) for n in range(len(groups))]))
    sampled = [[samples[row] for row in core if labels[row] == n] for n in range(len(groups))]
    names = name_groups(sampled, centres, room, meanings)
    sizes = [sum(len(threads[row]) for row in group) for group in groups]
    least = min(max(sizes), max(LEAST_MESSAGES, LEAST_SHARE * sum(sizes)))
    found = sorted(zip(sizes, names, groups, strict=True), reverse=True)
    return [Discovered(name, group) for size, name, group in found if name and size >= least]


def _thread_vectors(
    threads: Sequence[tuple[Sequence[Message], Sequence[Sequence[str]]]], meanings: Meanings
) -> Vectors:
    wanted = []
    for row, (messages, terms) in enumerate(threads):
        # The earliest messages that are long enough to show the subject.
        ranked = sorted(range(len(terms)), key=lambda n: -min(len(terms[n]), 8))
        wanted += [(turn, row, messages[n]) for turn, n in enumerate(ranked[:SAMPLED]) if terms[n]]
    wanted.sort(key=lambda each: each[:2])
    sums = np.zeros((len(threads), WIDTH), np.float32)
    encoded = meanings.of_messages([message for _, _, message in wanted])
    np.add.at(sums, [row for _, row, _ in wanted], encoded)
    return unit(sums)


def _cluster(vectors: Vectors, matrix: Sparse, count: int) -> NDArray[np.intp]:
    """Ward's method on meaning and wording together. Labels count up from zero."""
    if len(vectors) == 1:
        return np.zeros(1, np.intp)
    # What all of a room's threads have in common tells none of them apart.
    centred = unit(vectors - vectors.mean(axis=0)) * vectors.any(axis=1, keepdims=True)
    likeness = 0.3 * centred @ centred.T + (matrix @ matrix.T).toarray()
    # Two threads are alike when they resemble the same others, even with no word in common.
    np.fill_diagonal(likeness, 0)
    np.fill_diagonal(likeness, np.maximum(likeness.max(axis=1), 0.3))
    profiles = unit(np.maximum(likeness - likeness.mean(axis=1, keepdims=True), 0))
    tree = linkage(pdist(profiles), "ward")
    return np.asarray(fcluster(tree, count, "maxclust") - 1)


def _attach(labels: NDArray[np.intp], rest: Sequence[int], matrix: Sparse) -> None:
    if rest:
        centres = [matrix[labels == label].sum(axis=0) for label in range(labels.max() + 1)]
        likeness = matrix[rest] @ unit(np.stack(centres)).T
        labels[rest] = np.where(likeness.max(axis=1) >= JOINING, likeness.argmax(axis=1), -1)
