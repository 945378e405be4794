"""How a digest reads. It fits one phone screen, and a part with nothing to say is left out."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from math import ceil
from typing import NamedTuple

from bot.core.views.text import (
    bold,
    code,
    heading,
    italic,
    line,
    message_count,
)
from bot.features.digests.brief_view import entry_lines, link_line, title_line
from bot.features.digests.topic_section import TopicSection
from engine.i18n import _, day, ngettext, nstyled, number, pgettext, styled
from engine.summaries.highlights import Highlights
from engine.views import Paragraph, View

SCREEN_COLUMNS, SCREEN_ROWS = 42, 34
LEAST_COMPARED, MARKED_CHANGE = 30, 1.5  # a smaller change in the number of messages is noise
# The order in which parts get their place on the screen.
_TURNS = "thread thread thread question topics thread link question thread link"


class Period(NamedTuple):
    start: datetime
    end: datetime
    now: datetime  # in the room's zone
    messages: int
    people: int
    messages_before: int = 0  # in as long a time before it; 0 when that is unknown
    sampled: int | None = None  # the latest messages that stand for it, if not all were read
    all_searched: bool = True  # for questions
    all_remembered: bool = True  # or a member who was long silent looks like a newcomer


def digest_view(found: Highlights, topics: TopicSection, period: Period, prefix: str) -> View:
    def lines(shown: Counter[str]) -> list[Paragraph]:
        sections = (
            _heading(period),
            _threads(found, shown["thread"], period, prefix),
            _questions(found, shown["question"], period, prefix),
            _links(found, shown["link"]),
            topics.lines if shown["topics"] else (),
        )
        return [each for part in map(list, sections) if part for each in (Paragraph(), *part)][1:]

    shown: Counter[str] = Counter()
    for part in _TURNS.split():
        if rows_of(lines(more := shown + Counter([part]))) <= SCREEN_ROWS:
            shown = more
    return View(tuple(lines(shown)), image=topics.image)


def rows_of(lines: Sequence[Paragraph]) -> int:
    """On a phone."""
    texts = ("".join(span.hidden or span.text for span in each.spans) for each in lines)
    return sum(max(1, len(textwrap.wrap(text, SCREEN_COLUMNS))) for text in texts)


def counts_view(period: Period, withheld: int, prefix: str) -> View:
    cause = ngettext(
        # Translators: "these" are the messages that the line above counts.
        "This room hides its history from newcomers,"
        " and {count} of these is hidden from someone here, so I quote none.",
        "This room hides its history from newcomers,"
        " and {count} of these are hidden from someone here, so I quote none.",
        withheld,
    )
    offer = styled(
        "{command} privately sums up what you may read.", command=code(f"{prefix}digest")
    )
    return View((*_heading(period), line(italic(cause)), line(offer)))


def _heading(period: Period) -> Iterator[Paragraph]:
    start, end = (time.astimezone(period.now.tzinfo) for time in (period.start, period.end))
    first, last = day(start, end), day(end, end)
    if end - start <= timedelta(days=3):
        first, last = f"{first} {start:%H:%M}", f"{last} {end:%H:%M %Z}"
    # Translators: two dates, which cannot be inflected. A dash will do.
    yield heading(_("Digest"), _("{start} to {end}", start=first, end=last))
    fewer, more = sorted((period.messages, period.messages_before))
    marked = fewer >= LEAST_COMPARED and more >= MARKED_CHANGE * fewer
    size, before = message_count(period.messages), number(period.messages_before)
    if marked and period.messages == more:
        # Translators: {messages} is such as "90 messages"; {before} is the last period's number.
        size = _("{messages} (up from {before})", messages=size, before=before)
    elif marked:
        size = _("{messages} (down from {before})", messages=size, before=before)
    # Translators: {messages} is such as "90 messages".
    yield line(
        ngettext(
            "{messages} from {count} person",
            "{messages} from {count} people",
            period.people,
            messages=size,
        )
    )
    if period.sampled:
        # Translators: "the rest" of the digest, whose {count} is of messages.
        yield line(italic(_("The rest is about the latest {count}.", count=number(period.sampled))))


def _threads(found: Highlights, count: int, period: Period, prefix: str) -> Iterator[Paragraph]:
    shown = found.threads[:count]
    for entry in shown:
        yield from entry_lines(entry)
    if (more := found.useful - len(shown)) > 0:
        hours = ceil((period.end - period.start) / timedelta(hours=1))
        length = f"{hours}h" if hours < 48 else f"{round(hours / 24)}d"
        command = code(f"{prefix}catchup {length}")
        yield line(
            nstyled(
                "{count} more thread in {command}",
                "{count} more threads in {command}",
                more,
                command=command,
            )
            if shown
            else nstyled(
                "{count} thread in {command}", "{count} threads in {command}", more, command=command
            )
        )


def _questions(found: Highlights, count: int, period: Period, prefix: str) -> Iterator[Paragraph]:
    if not (shown := found.questions[:count]):
        return
    more = found.open - len(shown)
    command = code(f"{prefix}unanswered")
    # Translators: more open questions.
    where = styled("more in {command}", command=command)
    if period.all_searched:
        # Translators: more open questions.
        where = styled("{count} more in {command}", count=number(more), command=command)
    yield line(bold(pgettext("heading of questions", "Still open")), *(" · ", where) * (more > 0))
    # Translators: marks a question whose author is a newcomer, of any gender.
    mark = _("new here")
    if not period.all_remembered:
        # Translators: the same, or its author was silent for months.
        mark = _("new or back after a break")
    for item, by_newcomer in shown:
        yield title_line(item, item.title, *[mark] * by_newcomer)


def _links(found: Highlights, count: int) -> Iterator[Paragraph]:
    if shown := found.links[:count]:
        yield line(bold(_("Most discussed link") if len(shown) == 1 else _("Most discussed links")))
        yield from map(link_line, shown)
