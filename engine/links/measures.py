"""The measures of Kummerfeld et al. 2019, over labelled messages only. All are percentages."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from engine.messages import Kind, Message

# Each labelled message's parents. A message that starts a thread is its own parent.
Labels = Mapping[str, Sequence[str]]
Thread = frozenset[str]


class Scores(NamedTuple):
    link_f1: float
    scaled_vi: float
    one_to_one: float
    exact_f1: float


def score(logs: Iterable[tuple[Labels, Mapping[str, str | None]]]) -> Scores:
    """Score each log's predicted parents (None starts a thread) against its labels, pooled."""
    right = gold_links = messages = matched = exact = large = 0
    variation = 0.0
    for labels, predicted in logs:
        chosen = {message: [predicted[message] or message] for message in labels}
        messages += len(labels)
        gold_links += sum(len(set(parents)) for parents in labels.values())
        right += sum(chosen[message][0] in labels[message] for message in labels)
        gold, found = threads(labels), threads(chosen)
        overlaps = _overlaps(gold, found)
        variation += sum(
            size * math.log2(len(gold[g]) * len(found[f]) / size**2)
            for (g, f), size in overlaps.items()
        )
        matched += _best_matching(overlaps, len(gold), len(found))
        exact += sum(len(thread) > 1 for thread in set(gold) & set(found))
        large += sum(len(thread) > 1 for thread in (*gold, *found))
    return Scores(
        link_f1=200 * right / (gold_links + messages),
        scaled_vi=100 * (1 - variation / messages / math.log2(max(messages, 2))),
        one_to_one=100 * matched / messages,
        exact_f1=200 * exact / max(large, 1),
    )


def previous_message_baseline(messages: Iterable[Message]) -> dict[str, str | None]:
    """Each message answers the one before it; system lines stand alone and are skipped."""
    parents: dict[str, str | None] = {}
    previous = None
    for message in messages:
        if message.kind is Kind.SYSTEM:
            parents[message.id] = None
        else:
            parents[message.id], previous = previous, message.id
    return parents


def threads(labels: Labels) -> list[Thread]:
    """The labelled messages, grouped. Two that answer one unlabelled message are together."""
    leaders: dict[Hashable, Hashable] = {}

    def leader(message: Hashable) -> Hashable:
        while (above := leaders.setdefault(message, message)) != message:
            leaders[message] = message = leaders[above]
        return message

    for message, parents in labels.items():
        for parent in parents:
            leaders[leader(message)] = leader(parent)
    groups = defaultdict(list)
    for message in labels:
        groups[leader(message)].append(message)
    return [frozenset(group) for group in groups.values()]


def _overlaps(gold: list[Thread], found: list[Thread]) -> Counter[tuple[int, int]]:
    place = {message: f for f, thread in enumerate(found) for message in thread}
    return Counter((g, place[message]) for g, thread in enumerate(gold) for message in thread)


def _best_matching(overlaps: Counter[tuple[int, int]], rows: int, columns: int) -> int:
    matrix = np.zeros((rows, columns), np.int32)
    for cell, size in overlaps.items():
        matrix[cell] = size
    return int(matrix[linear_sum_assignment(matrix, maximize=True)].sum())
