"""What of a brief is worth posting unasked. Silence beats a line that tells a reader nothing."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from engine.answers.questions import Question
from engine.summaries.brief import SHORTLIST, Item, make_brief
from engine.summaries.cues import COARSE, RELEASE, is_news, worked
from engine.summaries.outcomes import Ending, Entry, is_clearly_open, outcome_of
from engine.summaries.passages import DANGLING, MACHINERY
from engine.summaries.shared_links import SharedLink, discussed_links
from engine.summaries.titles import Title, title_of

MOST_THREADS, MOST_QUESTIONS, MOST_LINKS = 5, 2, 2
# The clarity that a title needs, in log odds. An answer below it shows that it was understood.
CLEAR_TITLE, CLEAR_QUESTION = -0.4, -1.0
LONE_IMPORTANCE = -1.8  # of a message that nobody took up, and that no cue marks as news
LEAST_TALK, LONG_SEQUEL = 3, 12  # messages: of a new thread, and of an old one that goes on
SURE_OPEN = 0.6  # the chance that an open question is a real one
READ_QUESTIONS = 20  # the likeliest of the open ones
_NUMBERED = re.compile(r"[0-9]\.[0-9]|build [0-9]")
_VERSION = re.compile(r"[0-9]+(?:\.[0-9]+)+")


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
    shortlist = [*_buried_release(items), *items[:SHORTLIST]]
    candidates = (Entry(item, outcome_of(item, by_id)) for item in shortlist)
    threads = _without_older_releases(list(filter(_is_worth_telling, candidates)))[:MOST_THREADS]
    listed = {each.item.thread for each in threads}
    new = {message.id for item in items for message in item.new}
    still_open = [each for each in questions if each.open and each.message.id in new]
    unlisted = [item for item in items if item.thread not in listed]
    return Highlights(
        threads,
        _open_questions(unlisted, still_open, newcomers),
        discussed_links([each.item for each in threads], [each.item.title for each in threads])[
            :MOST_LINKS
        ],
        len(still_open),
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


def _is_worth_telling(entry: Entry) -> bool:
    item, outcome = entry
    title, ending = item.title, outcome and outcome.ending
    if item.score.small_talk or ending is Ending.OPEN:
        return False
    quote = outcome.quote.text if outcome and outcome.quote else ""
    if COARSE.search(f"{title.in_full()} {quote}".lower()):
        return False
    if item.score.pinned or (is_news(title.text) and title.message in item.new):
        return True
    if item.score.banter or MACHINERY.search(title.text) or DANGLING.match(title.in_full()):
        return False
    if ending is Ending.ANSWERED or (ending is Ending.REPLIED and not item.continued):
        return title.clarity >= CLEAR_QUESTION and title.message.reply_to is None
    if item.continued:
        went_on = ending is Ending.SETTLED or len(item.new) >= LONG_SEQUEL
        return went_on and title.clarity >= CLEAR_TITLE
    if len(item.new) < LEAST_TALK and item.score.importance < LONE_IMPORTANCE:
        return False
    # Anything but the opening words answers something that the reader does not see.
    first = item.new[0]
    opens = title.message.author == first.author and title.message in item.new[:LEAST_TALK]
    return opens and first.reply_to is None and title.clarity >= CLEAR_TITLE


def _without_older_releases(entries: Sequence[Entry]) -> list[Entry]:
    """Of one member's releases, only the best ranked of those that name the newest version."""
    versions = {each.item.thread: _version(each.item.title) for each in entries}
    newest: dict[str, tuple[int, ...]] = {}
    for item, _ in entries:
        author = item.title.message.author
        newest[author] = max(newest.get(author, ()), versions[item.thread])
    kept: dict[str, Entry] = {}
    for entry in entries:
        version, author = versions[entry.item.thread], entry.item.title.message.author
        if not version or version == newest[author]:
            kept.setdefault(f"by {author}" if version else entry.item.title.message.id, entry)
    return list(kept.values())


def _version(title: Title) -> tuple[int, ...]:
    """Empty unless the title announces a numbered release."""
    number = _VERSION.search(title.text) if RELEASE.search(title.text.lower()) else None
    return tuple(map(int, number[0].split("."))) if number else ()


def _waits_alone(question: Question, item: Item) -> bool:
    """A question in the middle of a talk is often rhetorical, or answered by the way."""
    alone = item.people == 1 and not item.continued and not item.score.small_talk
    alone = alone and not any(worked(each.text.lower()) for each in item.new)
    return alone and question.chance >= SURE_OPEN and is_clearly_open(question, item)


def _open_questions(
    items: Sequence[Item], questions: Sequence[Question], newcomers: Collection[str]
) -> list[OpenQuestion]:
    """Newcomers' first, since they are the likeliest to leave over a silence."""
    item_of = {message.id: item for item in items for message in item.new}
    found: dict[str, OpenQuestion] = {}
    for question in sorted(questions, key=lambda each: -each.chance)[:READ_QUESTIONS]:
        message = question.message
        item = item_of.get(message.id)
        if item is None or not _waits_alone(question, item):
            continue
        title = (
            item.title if item.title.message.id == message.id else title_of([message], item.model)
        )
        words = title.in_full().lower()
        if title.clarity >= CLEAR_TITLE and not DANGLING.match(words) and not COARSE.search(words):
            found.setdefault(message.author, OpenQuestion(item, title, message.author in newcomers))
    return sorted(found.values(), key=lambda each: not each.by_newcomer)[:MOST_QUESTIONS]
