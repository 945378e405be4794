"""What of a brief is worth posting unasked. Silence beats a line that tells a reader nothing."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from engine.answers.questions import Question
from engine.summaries.brief import SHORTLIST, Item
from engine.summaries.cues import is_news
from engine.summaries.outcomes import Ending, Entry, outcome_of
from engine.summaries.shared_links import SharedLink, discussed_links
from engine.summaries.titles import Title, title_of

MOST_THREADS, MOST_QUESTIONS, MOST_LINKS = 5, 2, 2
# The clarity that a title needs. A quotation or a long talk behind it lets it be a little lower.
CLEAR_TITLE, CLEAR_ALONE = -1.2, -0.3
LONE_IMPORTANCE = -1.5  # of a message that nobody took up, and that no cue marks as news
LEAST_TALK = 3  # messages
SURE_QUESTION = 0.6
READ_QUESTIONS = 20  # the likeliest of the open ones


class OpenQuestion(NamedTuple):
    item: Item
    title: Title
    by_newcomer: bool


class Highlights(NamedTuple):
    threads: list[Entry]
    questions: list[OpenQuestion]  # never of a thread that is listed
    links: list[SharedLink]
    open: int  # all the open questions
    useful: int  # all the threads that are not small talk


def highlights_of(
    items: Sequence[Item], questions: Sequence[Question], newcomers: Collection[str] = ()
) -> Highlights:
    """`newcomers` are the members who first spoke in the period."""
    by_id = {each.message.id: each for each in questions}
    candidates = (Entry(item, outcome_of(item, by_id)) for item in items[:SHORTLIST])
    threads = list(filter(_is_worth_telling, candidates))[:MOST_THREADS]
    listed = {each.item.thread for each in threads}
    new = {message.id for item in items for message in item.new}
    still_open = [each for each in questions if each.open and each.message.id in new]
    unlisted = [item for item in items if item.thread not in listed]
    return Highlights(
        threads,
        _open_questions(unlisted, still_open, newcomers),
        discussed_links(items, [each.item.title for each in threads])[:MOST_LINKS],
        len(still_open),
        sum(not item.score.small_talk for item in items),
    )


def _is_worth_telling(entry: Entry) -> bool:
    item, outcome = entry
    if item.score.small_talk or (outcome and outcome.ending is Ending.OPEN):
        return False
    if item.score.pinned or (is_news(item.title.text) and item.title.message in item.new):
        return True
    if item.continued:
        return outcome is not None and item.title.clarity >= CLEAR_ALONE
    if len(item.new) < LEAST_TALK and not outcome and item.score.importance < LONE_IMPORTANCE:
        return False
    return item.title.clarity >= (CLEAR_TITLE if outcome else CLEAR_ALONE)


def _open_questions(
    items: Sequence[Item], questions: Sequence[Question], newcomers: Collection[str]
) -> list[OpenQuestion]:
    """Newcomers' first, since they are the likeliest to leave over a silence."""
    item_of = {message.id: item for item in items for message in item.new}
    sure = [each for each in questions if each.chance >= SURE_QUESTION]
    found: dict[str, OpenQuestion] = {}
    for question in sorted(sure, key=lambda each: -each.chance)[:READ_QUESTIONS]:
        message = question.message
        if (item := item_of.get(message.id)) is None:
            continue
        title = (
            item.title if item.title.message.id == message.id else title_of([message], item.model)
        )
        if title.clarity >= CLEAR_ALONE:
            found.setdefault(message.author, OpenQuestion(item, title, message.author in newcomers))
    return sorted(found.values(), key=lambda each: not each.by_newcomer)[:MOST_QUESTIONS]
