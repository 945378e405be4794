"""How a brief's titles and quotations read to someone who has not seen the chat."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from engine.acts.cues import QUESTION_MARK
from engine.compiled import Array
from engine.summaries.model import BriefWeights, chances, log_odds
from engine.summaries.outcomes import Ending, Entry
from engine.summaries.passages import DANGLING, MACHINERY

# Below this cosine with the title, a quotation's log odds fall by this weight times the gap.
RELATED, UNRELATED_WEIGHT = 0.25, 5


def graded_texts(entries: Sequence[Entry]) -> list[str]:
    """What the full encoder must read: the titles, and then the quotations."""
    return [each.item.title.in_full() for each in entries] + [*map(_quoted_reply, entries)]


def grade(
    entries: Sequence[Entry], vectors: Array, weights: BriefWeights
) -> list[tuple[Entry, float]]:
    """Each entry with its quotation's chance revised, and its title's grade.

    That is about 0 for a title that is private or makes no sense alone, 1 if vague, and 2 if clear.
    `vectors` are those of `graded_texts`. With zeros instead, the grades rest on form alone.
    """
    if not entries:
        return []
    titles, quotes = np.split(vectors, 2)
    grades = 2 * chances(log_odds(grading_features(entries, titles), weights.title_grade))
    return list(zip(map(_revised, entries, titles, quotes), grades.tolist(), strict=True))


def grading_features(entries: Sequence[Entry], titles: Array) -> Array:
    return np.hstack([np.array([*map(_title_form, entries)], np.float32), titles])


def _quoted_reply(entry: Entry) -> str:
    outcome = entry.outcome
    if outcome is None or outcome.quote is None or outcome.ending is Ending.ANNOUNCED:
        return ""
    return outcome.quote.text


def _revised(entry: Entry, title: Array, quote: Array) -> Entry:
    """The quotes' network reads only words and places, so it can take other talk for an answer."""
    item, outcome = entry
    if outcome is None or not _quoted_reply(entry) or not quote.any():
        return entry
    shift = UNRELATED_WEIGHT * min(0, title @ quote - RELATED)
    return Entry(item, outcome._replace(chance=float(chances(logit(outcome.chance) + shift))))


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
