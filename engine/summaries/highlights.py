"""What of a brief is worth posting unasked. Silence beats a line that tells a reader nothing."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from engine.acts.cues import QUESTION_MARK
from engine.answers.questions import Question
from engine.summaries.brief import SHORTLIST, Item, make_brief
from engine.summaries.cues import COARSE, RELEASE, is_news, worked
from engine.summaries.outcomes import (
    SURE_PROBLEM,
    Ending,
    Entry,
    Outcome,
    is_clearly_open,
    outcome_of,
)
from engine.summaries.passages import MACHINERY
from engine.summaries.ranking import LONG_THREAD
from engine.summaries.releases import outdated_releases
from engine.summaries.shared_links import SharedLink, discussed_links

MOST_THREADS, MOST_QUESTIONS, MOST_LINKS = 5, 2, 2
# The grade that a title needs falls as its thread's importance rises, between these points.
IMPORTANCES, LEAST_GRADES = (-2.6, -1.3), (1.1, 0.7)
BEST_OF_NONE = 0.7  # enough for one thread, in a period in which none has the grade that it needs
CLEAR_QUESTION = 1.2  # the grade of an open question
# A quotation's chance: to be shown if nothing confirms it, and to be called an answer.
TELLING_GUESS, SURE_QUOTE = 0.65, 0.7
GRADE_WEIGHT = 0.7  # in log odds of importance, for a point of a grade, or for a sure quotation
LONE_IMPORTANCE = -1.0  # of a message that nobody took up, and that no cue marks as news
LEAST_TALK, LONG_SEQUEL = 3, 12  # messages: of a new thread, and of a short old one that grew
SURE_OPEN = 0.6  # the chance that an open question is a real one
READ_QUESTIONS = 6  # the likeliest of the open ones
_NUMBERED = re.compile(r"[0-9]\.[0-9]|build [0-9]")


class OpenQuestion(NamedTuple):
    item: Item
    by_newcomer: bool


class Highlights(NamedTuple):
    threads: list[Entry]
    questions: list[OpenQuestion]  # never of a thread that is listed
    links: list[SharedLink]
    open: int  # all the open questions
    useful: int  # all the threads that are not small talk


def candidates_of(items: Sequence[Item], questions: Sequence[Question]) -> list[Entry]:
    """What a digest chooses from: the leading threads, and the questions that wait alone."""
    by_id = {each.message.id: each for each in questions}
    release = _buried_release(items)
    # The release goes by the number of the thread that it was in, which must not stand twice.
    taken = {each.thread for each in release}
    shortlist = [*release, *(each for each in items[:SHORTLIST] if each.thread not in taken)]
    entries = [Entry(each, outcome_of(each, by_id)) for each in shortlist]
    told = [
        Entry(item, outcome)
        for item, outcome in entries
        if not item.score.small_talk and outcome != Outcome(Ending.OPEN)
    ]
    waiting = [Entry(item, Outcome(Ending.OPEN)) for item in _waiting(items, questions)]
    return [each for each in (*told, *waiting) if not _is_coarse(each)]


def highlights_of(
    items: Sequence[Item],
    questions: Sequence[Question],
    graded: Sequence[tuple[Entry, float]],
    newcomers: Collection[str] = (),
) -> Highlights:
    """`graded` holds the candidates. `newcomers` are the members who first spoke in the period."""
    ranked = sorted(graded, key=lambda each: -_worth(*each))
    worthy = [e for e, grade in ranked if _is_worth_telling(e, grade, _least_grade(e))]
    clearest = sorted(graded, key=lambda each: -each[1])
    worthy = worthy or [e for e, grade in clearest if _is_worth_telling(e, grade, BEST_OF_NONE)][:1]
    outdated = outdated_releases([entry.item.title for entry in worthy])
    threads = [_as_shown(entry) for entry in worthy if entry.item.title not in outdated]
    threads = threads[:MOST_THREADS]
    listed = {each.item.thread for each in threads}
    asking = {
        item.title.message.author: OpenQuestion(item, item.title.message.author in newcomers)
        for (item, outcome), grade in reversed(clearest)
        if outcome == Outcome(Ending.OPEN) and grade >= CLEAR_QUESTION
        if item.thread not in listed
    }
    new = {message.id for item in items for message in item.new}
    links = discussed_links([each.item for each in threads], [each.item.title for each in threads])
    return Highlights(
        threads,
        # Newcomers' first, since they are the likeliest to leave over a silence.
        sorted(asking.values(), key=lambda each: each.by_newcomer)[::-1][:MOST_QUESTIONS],
        links[:MOST_LINKS],
        sum(each.open and each.message.id in new for each in questions),
        sum(not item.score.small_talk for item in items),
    )


def _buried_release(items: Sequence[Item]) -> list[Item]:
    """The period's last release as an item of its own, if it was announced inside another talk."""
    announced = [
        (placed, item)
        for item in items
        for placed in item.placed[-len(item.new) :]
        if _NUMBERED.search(start := placed.message.text[:240].lower())
        if RELEASE.search(start) and is_news(start)
    ]
    if not announced:
        return []
    placed, item = max(announced, key=lambda each: each[0].message.time)
    [alone] = make_brief([placed], item.model)
    buried = item.title.message.id != placed.message.id and is_news(alone.title.text)
    return [alone] if buried else []


def _is_coarse(entry: Entry) -> bool:
    quote = entry.outcome and entry.outcome.quote
    shown = f"{entry.item.title.in_full()} {quote.text if quote else ''}"
    return COARSE.search(shown.lower()) is not None


def _quote_chance(entry: Entry) -> float:
    return entry.outcome.chance if entry.outcome and entry.outcome.quote else 0.0


def _is_vouched_for(item: Item) -> bool:
    return item.score.pinned or (is_news(item.title.text) and item.title.message in item.new)


def _least_grade(entry: Entry) -> float:
    """An answer that the asker took shows that the title was understood."""
    if (
        entry.outcome
        and entry.outcome.ending is Ending.ANSWERED
        and _quote_chance(entry) >= SURE_QUOTE
    ):
        return min(LEAST_GRADES)
    return float(np.interp(entry.item.score.importance, IMPORTANCES, LEAST_GRADES))


def _is_worth_telling(entry: Entry, grade: float, least: float) -> bool:
    item, outcome = entry
    if outcome == Outcome(Ending.OPEN):
        return False
    if _is_vouched_for(item):
        return True
    if grade < least or MACHINERY.search(item.title.in_full()):
        return False
    informs = _quote_chance(entry) >= SURE_QUOTE
    if item.continued:  # an earlier digest may have told of it, so its title alone is no news
        concluded = outcome is not None and outcome.ending in (Ending.ANSWERED, Ending.SETTLED)
        grown = len(item.new) >= LONG_SEQUEL and len(item.placed) - len(item.new) < LONG_THREAD
        return grown or (informs and (concluded or _is_talk(item)))
    return informs or _is_talk(item) or item.score.importance >= LONE_IMPORTANCE


def _is_talk(item: Item) -> bool:
    return len(item.new) >= LEAST_TALK


def _worth(entry: Entry, grade: float) -> float:
    grades = 3 if _is_vouched_for(entry.item) else grade + _quote_chance(entry)
    return entry.item.score.importance + GRADE_WEIGHT * grades


def _as_shown(entry: Entry) -> Entry:
    """Without a quotation that tells nothing, and without more claim than it deserves."""
    item, outcome = entry
    if outcome is None or outcome.ending is Ending.ANNOUNCED:
        return entry
    asks = QUESTION_MARK.search(item.title.in_full()) is not None
    if outcome.ending is Ending.ANSWERED and (_quote_chance(entry) < SURE_QUOTE or not asks):
        outcome = outcome._replace(ending=Ending.REPLIED)
    guess = outcome.ending in (Ending.REPLIED, Ending.DISCUSSED)
    return Entry(item, None if guess and outcome.chance < TELLING_GUESS else outcome)


def _waits_alone(question: Question, item: Item) -> bool:
    """A question in the middle of a talk is often rhetorical, or answered by the way."""
    alone = item.people == 1 and not item.continued and not item.score.small_talk
    alone = alone and not any(worked(each.text.lower()) for each in item.new)
    least = SURE_OPEN if QUESTION_MARK.search(question.message.text) else SURE_PROBLEM
    return alone and question.chance >= least and is_clearly_open(question, item)


def _waiting(items: Sequence[Item], questions: Sequence[Question]) -> list[Item]:
    """The threads whose title is an open question."""
    item_of = {message.id: item for item in items for message in item.new}
    still_open = [each for each in questions if each.open and each.message.id in item_of]
    return [
        item
        for question in sorted(still_open, key=lambda each: -each.chance)[:READ_QUESTIONS]
        if _waits_alone(question, item := item_of[question.message.id])
        if item.title.message.id == question.message.id
    ]
