"""How a digest reads. It fits one phone screen, and a part with nothing to say is left out."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from math import ceil
from typing import NamedTuple

from bot.core.views.reader import HIDDEN
from bot.core.views.text import bold, code, counted, day, italic, line
from bot.features.digests.brief_view import entry_lines, link_line, title_line
from bot.features.digests.topic_section import TopicSection
from engine.summaries.highlights import Highlights
from engine.views import Paragraph, Span, View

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


def counts_view(period: Period, withheld: int, prefix: str, private: bool) -> View:
    """`private` says whether the platform has private answers."""
    cause = f"{HIDDEN}, and {withheld:,} of these are hidden from someone here, so I quote none."
    lines = [*_heading(period), line(italic(cause))]
    if private:
        lines.append(line(code(f"{prefix}digest"), " privately sums up what you may read."))
    return View(tuple(lines))


def _heading(period: Period) -> Iterator[Paragraph]:
    start, end = (time.astimezone(period.now.tzinfo) for time in (period.start, period.end))
    dates = f"{day(start, end)} {start:%H:%M} to {day(end, end)} {end:%H:%M %Z}"
    if end - start > timedelta(days=3):
        dates = f"{day(start, end)} to {day(end, end)}"
    yield line(bold("Digest"), f" · {dates}")
    fewer, more = sorted((period.messages, period.messages_before))
    marked = fewer >= LEAST_COMPARED and more >= MARKED_CHANGE * fewer
    way = "up" if period.messages == more else "down"
    change = f" ({way} from {period.messages_before:,})" if marked else ""
    people = f"{period.people:,} {'person' if period.people == 1 else 'people'}"
    yield line(f"{counted(period.messages, 'message')}{change} from {people}")
    if period.sampled:
        yield line(italic(f"The rest is about the latest {period.sampled:,}."))


def _threads(found: Highlights, count: int, period: Period, prefix: str) -> Iterator[Paragraph]:
    shown = found.threads[:count]
    for entry in shown:
        yield from entry_lines(entry)
    if (more := found.useful - len(shown)) > 0:
        hours = ceil((period.end - period.start) / timedelta(hours=1))
        length = f"{hours}h" if hours < 48 else f"{round(hours / 24)}d"
        yield line(
            f"{counted(more, 'more thread' if shown else 'thread')} in ",
            code(f"{prefix}catchup {length}"),
        )


def _questions(found: Highlights, count: int, period: Period, prefix: str) -> Iterator[Paragraph]:
    if not (shown := found.questions[:count]):
        return
    more = found.open - len(shown)
    where: list[Span | str] = [
        f" · {more:,} more in " if period.all_searched else " · more in ",
        code(f"{prefix}unanswered"),
    ]
    yield line(bold("Still open"), *where * (more > 0))
    for item, title, by_newcomer in shown:
        yield title_line(item, title, *["new here"] * by_newcomer)


def _links(found: Highlights, count: int) -> Iterator[Paragraph]:
    if shown := found.links[:count]:
        yield line(bold("Most discussed " + ("link" if len(shown) == 1 else "links")))
        yield from map(link_line, shown)
