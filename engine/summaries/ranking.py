"""Scores threads by how sorry a member would be to miss them."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.compiled import Array
from engine.messages import Kind, Message
from engine.summaries.cues import TO_EVERYONE, is_news
from engine.summaries.model import BriefModel, fast_vectors, log_odds
from engine.summaries.passages import readable

LEADS = 3  # messages at a thread's start, whose wording is read
LEAD_CHARACTERS, LEAST_LEAD = 140, 20
UNWORDED = -4.0  # the log odds of news, for a text too short to tell
LONG_THREAD = 10  # messages
FEATURES = 15
SMALL_TALK_ODDS, BANTER_ODDS = 0.4, -0.9
# The training rooms have no reactions, pins or admins, and little news. So these are set by hand,
# in log odds. A reaction's bonus is for each doubling of the members who gave one.
NEWS_BONUS, ADMIN_BONUS, REACTION_BONUS, PIN_BONUS, LENGTH_BONUS = 1.8, 0.5, 0.6, 3.0, 0.2

_NOT_WORDS = re.compile(r"@\S+|https?://(?:www\.)?|[/_]")


@dataclass(frozen=True, slots=True)
class Attention:
    """What members did about messages other than reply, by message id."""

    reactions: Mapping[str, int] = field(default_factory=dict)  # members, besides its author
    pinned: frozenset[str] = frozenset()


class Score(NamedTuple):
    importance: float  # in log odds
    small_talk: bool
    banter: bool  # it may be small talk
    pinned: bool


def score_threads(
    threads: Sequence[Sequence[Message]], model: BriefModel, attention: Attention
) -> list[Score]:
    """Each thread holds its messages of the period, and is not empty."""
    features = thread_features(threads, model)
    notable = log_odds(features, model.weights.notable).tolist()
    idle = log_odds(features, model.weights.small_talk).tolist()
    scores = []
    for thread, odds, idle_odds in zip(threads, notable, idle, strict=True):
        leads = [each for each in thread[:LEADS] if each.kind is not Kind.SYSTEM]
        news = any(is_news(each.text) for each in leads if each is thread[0] or not each.reply_to)
        pinned = any(each.id in attention.pinned for each in thread)
        fans = max(attention.reactions.get(each.id, 0) for each in thread)
        odds += NEWS_BONUS * news + PIN_BONUS * pinned + REACTION_BONUS * math.log2(max(1, fans))
        odds += ADMIN_BONUS * thread[0].admin + LENGTH_BONUS * _excess(len(thread))
        spoken = any(each.kind is Kind.MESSAGE for each in thread)
        small_talk = not pinned and (not spoken or (idle_odds > SMALL_TALK_ODDS and not news))
        scores.append(Score(odds, small_talk, idle_odds > BANTER_ODDS, pinned))
    return scores


def lead(text: str) -> str:
    """The start of a text. The words in a web address count, since it may be all there is."""
    return " ".join(_NOT_WORDS.sub(" ", readable(text[:400])).split())[:LEAD_CHARACTERS]


def thread_features(threads: Sequence[Sequence[Message]], model: BriefModel) -> Array:
    leads = [[lead(each.text) for each in thread[:LEADS]] for thread in threads]
    texts = [text for each in leads for text in each]
    vectors = fast_vectors(texts, model.tokens)
    worded = np.array([len(text) >= LEAST_LEAD for text in texts], bool)
    news = iter(np.where(worded, log_odds(vectors, model.weights.news), UNWORDED).tolist())
    chatter = iter(log_odds(vectors, model.weights.chatter).tolist())
    rows = [
        _row(thread, [next(news) for _ in own], [next(chatter) for _ in own])
        for thread, own in zip(threads, leads, strict=True)
    ]
    return np.array(rows, np.float32).reshape(len(rows), FEATURES)


def _row(thread: Sequence[Message], news: list[float], chatter: list[float]) -> tuple[float, ...]:
    first, leads = thread[0].text, thread[:LEADS]
    spoken = sorted(Counter(each.author for each in thread).values(), reverse=True)
    return (
        math.log1p(len(thread)),
        _excess(len(thread)),
        len(thread) == 1,
        math.log(len(spoken)),
        math.log1p(sum(spoken[2:])),  # what was said beyond a talk between two
        sum("?" in each.text for each in thread) / len(thread),
        math.log1p(sum(min(len(each.text), 300) for each in thread)) / 2,
        math.log1p(min(1000, max(len(each.text) for each in leads))) / 2,
        "://" in first,
        "?" in first,
        any(TO_EVERYONE.search(each.text) for each in leads),
        any("```" in each.text for each in thread),
        max(odds - 0.5 * math.log1p(place) for place, odds in enumerate(news)) - UNWORDED,
        sum(chatter) / len(chatter),
        min(chatter),
    )


def _excess(messages: int) -> float:
    return max(0.0, math.log(messages / LONG_THREAD))
