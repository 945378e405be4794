"""Says which of a room's topics each message is on, from its own words and from the chat's."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from math import ceil

import numpy as np
from scipy.special import expit

from engine.links.threads import Placed
from engine.topics.bounds import bounded
from engine.topics.likeness import Description
from engine.topics.meanings import Meanings, Vectors
from engine.topics.network import ALONE, ROUNDS, log_odds, shipped_layers
from engine.topics.reading import Reading, read_messages
from engine.topics.topic import DEFAULT_TOPIC_THRESHOLD, Assigned, Topic
from engine.topics.window import Window

WINDOW = 600  # messages that are judged together; the work grows with its cube

Learnt = Callable[[Vectors], Vectors]  # log odds from a classifier that labels have trained


def assign_topics(
    placed: Sequence[Placed],
    topics: Sequence[Topic],
    meanings: Meanings,
    threshold: float = DEFAULT_TOPIC_THRESHOLD,
    learnt: Mapping[str, Learnt] | None = None,
) -> list[Assigned]:
    """For the messages of one room, in order."""
    reading = read_messages(placed, meanings)
    if not reading.weights.any():
        return [Assigned(None, 0.0)] * len(placed)
    described = [Description(topic, meanings) for topic in topics]
    classifiers = [(learnt or {}).get(topic.name) for topic in topics]
    bounds = np.linspace(0, len(placed), ceil(len(placed) / WINDOW) + 1, dtype=int)
    parts = (reading.part(slice(*each)) for each in pairwise(bounds))
    odds = np.vstack([_judge(part, described, classifiers, meanings) for part in parts])
    places = {each.message.id: row for row, each in enumerate(placed)}
    for row, (message, link, _) in enumerate(placed):
        brief = not reading.weights[row] or len(reading.words[row]) < 2  # "yes, that one"
        if brief and link.parent == message.reply_to and link.parent in places:
            odds[row] = np.maximum(odds[row], odds[places[link.parent]])
    scores = np.where(reading.chatter, 0, expit(odds.max(axis=1).astype(float))).round(4).tolist()
    return [
        Assigned(topics[best].name if not idle and score >= threshold else None, score)
        for best, score, idle in zip(odds.argmax(axis=1), scores, reading.chatter, strict=True)
    ]


def _judge(
    reading: Reading,
    topics: Sequence[Description],
    classifiers: Sequence[Learnt | None],
    meanings: Meanings,
) -> Vectors:
    """[messages, topics] of log odds. Each round reconsiders what the one before it said."""
    window, layers = Window(reading, topics, meanings.table), shipped_layers()
    odds = first = log_odds(layers, ALONE, window.alone)
    for stage in ROUNDS:
        odds = log_odds(layers, stage, window.features(first, odds))
    odds = bounded(odds, first, window)
    for column, classify in enumerate(classifiers):
        if classify:
            odds[:, [column]] = window.spread(classify(reading.vectors)[:, None])
    return odds
