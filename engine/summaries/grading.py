"""How well a brief's entries read to someone who has not seen the chat."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.acts.cues import QUESTION_MARK
from engine.compiled import Array
from engine.summaries.keywords import stems
from engine.summaries.model import BriefWeights, chances, log_odds
from engine.summaries.outcomes import Ending, Entry
from engine.summaries.passages import DANGLING, MACHINERY


class Grade(NamedTuple):
    title: float  # about 0 if it makes no sense alone or is private, 1 if vague, 2 if clear
    quote: float  # the chance that the outcome's quotation tells a reader something; 0 for none


def graded_texts(entries: Sequence[Entry]) -> list[str]:
    """What the full encoder must read: each title, and then its quotation or nothing."""
    return [text for each in entries for text in (each.item.title.in_full(), _quoted(each))]


def grade(entries: Sequence[Entry], vectors: Array, weights: BriefWeights) -> list[Grade]:
    """`vectors` are those of `graded_texts`. With zeros instead, the grades rest on form alone."""
    if not entries:
        return []
    of_titles, of_quotes = grading_features(entries, vectors)
    titles = 2 * chances(log_odds(of_titles, weights.title_grade))
    quotes = chances(log_odds(of_quotes, weights.quote_grade)) * [*map(bool, map(_quoted, entries))]
    return list(map(Grade, titles.tolist(), quotes.tolist()))


def grading_features(entries: Sequence[Entry], vectors: Array) -> tuple[Array, Array]:
    titles, quotes = vectors[0::2], vectors[1::2]
    likeness = 2 * (titles * quotes).sum(axis=1, keepdims=True)
    return (
        np.hstack([np.array([*map(_title_form, entries)], np.float32), titles]),
        np.hstack([np.array([*map(_quote_form, entries)], np.float32), likeness, quotes]),
    )


def _quoted(entry: Entry) -> str:
    return entry.outcome.quote.text if entry.outcome and entry.outcome.quote else ""


def _title_form(entry: Entry) -> tuple[float, ...]:
    item, outcome = entry
    text, message = item.title.in_full(), item.title.message
    return (
        min(item.title.clarity, 2),
        math.log1p(len(text)),
        QUESTION_MARK.search(text) is not None,
        text.endswith("…"),
        text[:1].isupper(),
        MACHINERY.search(text) is not None,
        DANGLING.match(text) is not None,
        "@" in message.text,
        message.reply_to is not None or message.text.startswith("@"),
        message.id == item.placed[0].message.id,
        bool(outcome and outcome.ending in (Ending.ANSWERED, Ending.REPLIED, Ending.OPEN)),
        item.score.banter,
        math.log(max(1, item.people)),
    )


def _quote_form(entry: Entry) -> tuple[float, ...]:
    text, title = _quoted(entry), entry.item.title.in_full()
    ending = entry.outcome and entry.outcome.ending
    return (
        ending in (Ending.ANSWERED, Ending.SETTLED),
        ending is Ending.REPLIED,
        math.log1p(len(text)),
        "[" in text or "/" in text,  # it points to a page
        text.endswith("…"),
        math.sqrt(len(stems(text) & stems(title))),
        QUESTION_MARK.search(title) is not None,
    )
