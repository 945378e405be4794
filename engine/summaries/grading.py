"""How clear a brief's titles are to someone who has not seen the chat."""

import math
from collections.abc import Sequence

import numpy as np

from engine.acts.cues import QUESTION_MARK
from engine.compiled import Array
from engine.summaries.model import BriefWeights, chances, log_odds
from engine.summaries.outcomes import Ending, Entry
from engine.summaries.passages import DANGLING, MACHINERY


def graded_texts(entries: Sequence[Entry]) -> list[str]:
    """What the full encoder must read."""
    return [each.item.title.in_full() for each in entries]


def grade(entries: Sequence[Entry], vectors: Array, weights: BriefWeights) -> list[float]:
    """About 0 for a title that is private or makes no sense alone, 1 if vague, and 2 if clear.

    `vectors` are those of `graded_texts`. With zeros instead, the grades rest on form alone.
    """
    if not entries:
        return []
    return list(2 * chances(log_odds(grading_features(entries, vectors), weights.title_grade)))


def grading_features(entries: Sequence[Entry], vectors: Array) -> Array:
    return np.hstack([np.array([*map(_title_form, entries)], np.float32), vectors])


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
