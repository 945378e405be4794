"""Says which of a room's topics each message is on, from its own words and from its thread."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from engine.links.threads import Placed
from engine.text.encoder import WIDTH
from engine.topics.likeness import Background, margins, resembles
from engine.topics.meanings import Meanings, Vectors
from engine.topics.terms import Sparse, is_chatter, message_terms, term_matrix
from engine.topics.topic import DEFAULT_TOPIC_THRESHOLD, Assigned, Topic

FULL_TERMS = 6  # a message with this many terms speaks for itself
THREAD_PULL = 0.9  # the share of a message's evidence that crosses a certain link
# Powers of a link's confidence. A member's first message more often brings a subject of its own.
CAUTION, FIRST_MESSAGE_CAUTION = 1.5, 4
TELLING = 4  # the extra weight of a message that is clearly on a topic
DOUBT, DOUBTED = 0.1, -0.2  # a weight and a margin, which faint evidence must overcome
MOST_LIFT = 0.15  # that its thread can give the margin of a message that speaks for itself
GUESS_WEIGHT = 0.5  # of a message that the encoder had no time for
SHARPNESS = 15  # from a margin to a score

Flags = NDArray[np.bool_]
Learnt = Callable[[Vectors], Vectors]  # margins from a classifier that labels have trained


def assign_topics(
    placed: Sequence[Placed],
    topics: Sequence[Topic],
    meanings: Meanings,
    threshold: float = DEFAULT_TOPIC_THRESHOLD,
    learnt: Mapping[str, Learnt] | None = None,
) -> list[Assigned]:
    """For the messages of one room, in order."""
    own, weights, chatter = _read_alone(placed, topics, meanings, learnt or {})
    pooled, informed = _pool_along_links(placed, own, weights, chatter)
    scores = np.where(informed, expit(SHARPNESS * pooled.max(axis=1)), 0).round(4).tolist()
    return [
        Assigned(topics[best].name if known and score >= threshold else None, score)
        for best, score, known in zip(pooled.argmax(axis=1), scores, informed, strict=True)
    ]


def _read_alone(
    placed: Sequence[Placed],
    topics: Sequence[Topic],
    meanings: Meanings,
    learnt: Mapping[str, Learnt],
) -> tuple[Vectors, NDArray[np.float64], Flags]:
    """Each message's margins, how much they count, and whether it is mere chatter."""
    terms = message_terms([each.message for each in placed])
    matrix = term_matrix(terms)
    wanted = _most_telling_first(placed, terms)
    vectors = np.zeros((len(placed), WIDTH), np.float32)
    vectors[wanted] = meanings.of_messages([placed[row].message for row in wanted])

    background = Background.load(meanings)
    chatter = resembles(vectors, background.chatter)
    chatter |= np.array([is_chatter(each.message) for each in placed], bool)
    weights = np.minimum(np.array([len(each) for each in terms]) / FULL_TERMS, 1.0)
    weights[chatter | resembles(vectors, background.replies)] = 0

    encoded = vectors.any(axis=1)
    rows = np.flatnonzero(encoded & (weights > 0))
    read = margins(vectors[rows], [terms[row] for row in rows], matrix[rows], topics, meanings)
    for column, topic in enumerate(topics):
        if topic.name in learnt and len(rows):
            read[:, column] = learnt[topic.name](vectors[rows])
    own, guessed = _guess_from_terms(matrix, rows, read)
    own[rows] = read
    weights[~encoded] *= GUESS_WEIGHT * guessed[~encoded]
    return own, weights, chatter


def _most_telling_first(placed: Sequence[Placed], terms: Sequence[Sequence[str]]) -> list[int]:
    """The messages worth encoding, ordered so that any first few cover the threads by size."""
    sizes = Counter(each.thread for each in placed)
    taken: Counter[str] = Counter()
    worth = {}
    for row in sorted(range(len(placed)), key=lambda row: -min(len(terms[row]), 2 * FULL_TERMS)):
        if terms[row]:
            thread = placed[row].thread
            taken[thread] += 1
            worth[row] = sizes[thread] / taken[thread] * min(len(terms[row]), FULL_TERMS)
    return sorted(worth, key=lambda row: -worth[row])


def _guess_from_terms(
    matrix: Sparse, rows: NDArray[np.intp], read: Vectors
) -> tuple[Vectors, Flags]:
    """Margins for every message from the encoded ones that share its terms, and whether any do."""
    use = matrix[rows].sum(axis=0)
    by_term = (matrix[rows].T @ read) / (use[:, None] + 0.1)
    support = matrix @ (use / (use + 0.1))
    return (matrix @ by_term) / np.maximum(support, 1e-9)[:, None], support > 0


def _pool_along_links(
    placed: Sequence[Placed], own: Vectors, weights: NDArray[np.float64], chatter: Flags
) -> tuple[NDArray[np.float64], Flags]:
    """Weighted means over each thread, where evidence fades with every link that it crosses."""
    rows = {each.message.id: row for row, each in enumerate(placed)}
    cautions = np.full(len(placed), CAUTION)
    firsts = {each.message.author: row for row, each in reversed(list(enumerate(placed)))}
    cautions[list(firsts.values())] = FIRST_MESSAGE_CAUTION
    links = [
        (row, rows[link.parent], THREAD_PULL * link.confidence ** cautions[row])
        for row, (_, link, _) in enumerate(placed)
        if link.parent in rows
    ]
    # Most messages of a thread leave its subject unsaid, so one that says it counts for more.
    say = weights * (1 + TELLING * expit(SHARPNESS * own.max(axis=1)))
    sums = np.column_stack([own * say[:, None], say])
    for child, parent, pull in reversed(links):
        sums[parent] += pull * sums[child]
    for child, parent, pull in links:
        sums[child] += pull * (sums[parent] - pull * sums[child])
    informed = (sums[:, -1] > 0) & ~chatter
    pooled = (sums[:, :-1] + DOUBT * DOUBTED) / (sums[:, -1:] + DOUBT)
    pooled = np.minimum(pooled, own + MOST_LIFT / np.maximum(weights, 1e-9)[:, None])
    for child, parent, _ in links:
        if not weights[child] and informed[parent]:
            pooled[child] = pooled[parent]
    return pooled, informed
