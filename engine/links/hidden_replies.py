"""Scores the linker on any chat with native replies, by hiding some and asking for them back."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from engine.messages import Kind, Link, Message

HIDDEN_SHARE = 0.25


class HiddenReplyScores(NamedTuple):
    """Percentages of the hidden replies whose parent is by another author."""

    hidden: int
    accuracy: float  # the best candidate by another author is the parent
    chosen: float  # the link itself is right
    baseline: float  # the parent is the latest message by someone else


def hide_replies(messages: Sequence[Message], seed: int) -> tuple[list[Message], dict[str, str]]:
    """One room's chat without a seeded quarter of its native replies, and their parents."""
    replies = [message for message in messages if message.reply_to is not None]
    sample = random.Random(seed).sample(replies, round(HIDDEN_SHARE * len(replies)))
    hidden = {message.id: message.reply_to for message in sample if message.reply_to}
    return [replace(m, reply_to=None) if m.id in hidden else m for m in messages], hidden


def score_hidden_replies(
    link_all: Callable[[Sequence[Message]], Iterable[tuple[Message, Link]]],
    messages: Sequence[Message],
    threshold: float,
    seed: int = 0,
) -> HiddenReplyScores | None:
    """Score one room. None when it has too few native replies to hide any."""
    chat, hidden = hide_replies(messages, seed)
    authors = {message.id: message.author for message in chat}
    count = accurate = chosen = baseline = 0
    # For each lane: its latest message, and the latest by anyone other than that one's author.
    latest: dict[str, tuple[str, str]] = {}
    for message, link in link_all(chat):
        previous, before = latest.get(message.lane, ("", ""))
        by_another = before if authors.get(previous) == message.author else previous
        if message.kind is not Kind.SYSTEM:
            latest[message.lane] = (message.id, by_another)
        parent = hidden.get(message.id)
        if parent is None or authors[parent] == message.author:
            continue
        others = [other for other, _ in link.candidates if authors[other] != message.author]
        count += 1
        accurate += others[:1] == [parent]
        chosen += link.at(threshold).parent == parent
        baseline += by_another == parent
    if not count:
        return None
    return HiddenReplyScores(count, *(100 * n / count for n in (accurate, chosen, baseline)))


def mean_scores(scores: Sequence[HiddenReplyScores]) -> HiddenReplyScores:
    """The total count, and the plain mean of each percentage."""
    counts, *shares = zip(*scores, strict=True)
    return HiddenReplyScores(sum(counts), *map(fmean, shares))
