"""Says which of a room's topics each message is on, from its own words and from its thread."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from engine.links.threads import Placed
from engine.text.encoder import WIDTH
from engine.topics.context import context_features
from engine.topics.likeness import Background, Description, resembles
from engine.topics.meanings import Meanings, Vectors
from engine.topics.neighbours import Neighbours
from engine.topics.network import ALONE, CONTEXT, ROUNDS, log_odds, shipped_layers
from engine.topics.terms import Sparse, is_chatter, message_terms, term_matrix
from engine.topics.topic import DEFAULT_TOPIC_THRESHOLD, Assigned, Topic

FULL_TERMS = 6  # a message with this many terms speaks for itself
GUESS_WEIGHT = 0.5  # of a message that the encoder had no time for
ENOUGH = 50  # full sentences, from which the networks are trusted alone
LEAST_LIFT, MOST_LIFT = 0.5, 2.5  # above the plain log odds, in a short chat and in a long one
MOST_DOUBT = 2.5  # by which the networks can lower the plain log odds in a short chat
WINDOW = 600  # neighbours are sought among at most this many consecutive messages, as in training

Flags = NDArray[np.bool_]
Learnt = Callable[[Vectors], Vectors]  # log odds from a classifier that labels have trained


class Reading(NamedTuple):
    """What is known of each message, whatever the topics."""

    vectors: Vectors  # zeros where it is not encoded
    terms: list[list[str]]
    weights: Vectors  # how much its own words count, from 0 to 1
    chatter: Flags


def assign_topics(
    placed: Sequence[Placed],
    topics: Sequence[Topic],
    meanings: Meanings,
    threshold: float = DEFAULT_TOPIC_THRESHOLD,
    learnt: Mapping[str, Learnt] | None = None,
) -> list[Assigned]:
    """For the messages of one room, in order."""
    vectors, terms, weights, chatter = read_messages(placed, meanings)
    encoded = vectors.any(axis=1)
    rows = np.flatnonzero(encoded & (weights > 0))
    if not len(rows):
        return [Assigned(None, 0.0)] * len(placed)
    said = [terms[row] for row in rows]
    read, plain = by_content(vectors[rows], said, weights[rows], topics, meanings)
    for column, topic in enumerate(topics):
        if learnt and topic.name in learnt:
            read[:, column] = plain[:, column] = learnt[topic.name](vectors[rows])
    own, guessed = _guess_from_terms(term_matrix(terms), rows, read)
    own[rows] = read
    weights[~encoded] *= GUESS_WEIGHT * guessed[~encoded]
    odds = log_odds(shipped_layers(), CONTEXT, context_features(placed, own, weights))
    # However alike a room's talk is, a full sentence on something else is not on the topic.
    lift = LEAST_LIFT + (MOST_LIFT - LEAST_LIFT) * _trust(weights)
    odds[rows] = np.minimum(odds[rows], plain + lift / weights[rows, None])
    guesses = np.flatnonzero(~encoded & (weights > 0))
    odds[guesses] = np.minimum(odds[guesses], own[guesses] + lift / weights[guesses, None])
    places = {each.message.id: row for row, each in enumerate(placed)}
    for row, (message, link, _) in enumerate(placed):
        brief = not weights[row] or len(terms[row]) < 2  # "yes, that one"
        if brief and link.parent == message.reply_to and link.parent in places:
            odds[row] = np.maximum(odds[row], odds[places[link.parent]])
    scores = np.where(chatter, 0, expit(odds.max(axis=1).astype(float))).round(4).tolist()
    return [
        Assigned(topics[best].name if not idle and score >= threshold else None, score)
        for best, score, idle in zip(odds.argmax(axis=1), scores, chatter, strict=True)
    ]


def read_messages(placed: Sequence[Placed], meanings: Meanings) -> Reading:
    terms = message_terms([each.message for each in placed])
    wanted = _most_telling_first(placed, terms)
    vectors = np.zeros((len(placed), WIDTH), np.float32)
    vectors[wanted] = meanings.of_messages([placed[row].message for row in wanted])
    background = Background.load(meanings)
    chatter = resembles(vectors, background.chatter)
    chatter |= np.array([is_chatter(each.message) for each in placed], bool)
    weights = np.array([min(len(each) / FULL_TERMS, 1) for each in terms], np.float32)
    weights[chatter | resembles(vectors, background.replies)] = 0
    return Reading(vectors, terms, weights, chatter)


def by_content(
    vectors: Vectors,
    terms: Sequence[Sequence[str]],
    weights: Vectors,
    topics: Sequence[Topic],
    meanings: Meanings,
) -> tuple[Vectors, Vectors]:
    """[messages, topics] of log odds, and the plain ones. All have a vector and a weight."""
    described = [Description(topic, meanings) for topic in topics]
    layers, centre, found = shipped_layers(), Background.load(meanings).centre, []
    for rows in np.array_split(np.arange(len(vectors)), -(-len(vectors) // WINDOW)):
        near = Neighbours(vectors[rows], [terms[n] for n in rows], weights[rows], described, centre)
        odds = first = log_odds(layers, ALONE, near.alone)
        for stage in ROUNDS:
            odds = log_odds(layers, stage, near.features(first, odds))
        found.append(odds)
    plain = np.stack([each.plain_odds(vectors, terms) for each in described], axis=1)
    judged = np.vstack(found)
    lower = judged.clip(plain - MOST_DOUBT, plain)
    return lower + _trust(weights) * (judged - lower), plain


def _trust(weights: Vectors) -> float:
    """The networks draw on the whole chat, so in a short one the fixed rule leads."""
    return min(1.0, float(weights.sum()) / ENOUGH) ** 2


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
    """Log odds for every message from the encoded ones that share its terms, and whether any do."""
    use = matrix[rows].sum(axis=0)
    by_term = (matrix[rows].T @ read) / (use[:, None] + 0.1)
    support = matrix @ (use / (use + 0.1))
    return (matrix @ by_term) / np.maximum(support, 1e-9)[:, None], support > 0
