"""Decides whether moderators' labels make a better classifier than a topic's description."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold

from engine.links.threads import place
from engine.messages import Link, Message, Source
from engine.topics.agreement import complete_agreement
from engine.topics.assignment import Learnt, assign_topics
from engine.topics.classifier import Labels, TopicClassifier
from engine.topics.likeness import Description
from engine.topics.meanings import Meanings, Vectors
from engine.topics.topic import LEAST_LABELS, Topic

FOLDS = 5
LEAST_GAIN = 0.02  # in F1; less is noise
LEAST_F1 = 0.7  # moderators label the description's mistakes, which makes it easy to beat
ANCHOR_WEIGHT = 5.0  # the general chat counts as this many "no" labels


class Evaluation(NamedTuple):
    described_f1: float
    learnt_f1: float  # cross-validated
    learnt: Learnt | None  # only when it is the better


def learn_topic(
    topic: Topic, votes: Sequence[tuple[Message, bool]], meanings: Meanings
) -> Evaluation | None:
    """None while the labels are too few to compare."""
    agreed = complete_agreement(votes)
    messages, labels = list(agreed), np.array(list(agreed.values()), bool)
    if min(labels.sum(), (~labels).sum()) < LEAST_LABELS:
        return None
    vectors = meanings.of_messages(messages)
    if not vectors.any(axis=1).all():
        return None  # the encoder is overloaded
    apart = list(place(((m, Link.given(m.id, None, Source.NATIVE)) for m in messages), 1))
    described = [each.topic is not None for each in assign_topics(apart, [topic], meanings)]
    general = Description(topic, meanings).meaning.contrast
    held_out = np.zeros_like(labels)
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(vectors, labels):
        held_out[test] = _fit(vectors[train], labels[train], general).margins(vectors[test]) > 0
    before, after = float(f1_score(labels, described)), float(f1_score(labels, held_out))
    better = after >= max(before + LEAST_GAIN, LEAST_F1)
    learnt = _fit(vectors, labels, general).margins if better else None
    return Evaluation(before, after, learnt)


def _fit(vectors: Vectors, labels: Labels, general: Vectors) -> TopicClassifier:
    """Nobody labels small talk, so the classifier is shown some."""
    return TopicClassifier(
        np.vstack([vectors, general]),
        np.concatenate([labels, np.zeros(len(general), bool)]),
        np.concatenate([np.ones(len(labels)), np.full(len(general), ANCHOR_WEIGHT / len(general))]),
    )
