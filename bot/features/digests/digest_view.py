"""How a digest reads."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from math import ceil
from typing import NamedTuple

from bot.core.views.reader import HIDDEN
from bot.core.views.text import (
    bold,
    code,
    counted,
    day,
    italic,
    line,
    name_of,
    one_line,
    quote,
    reference,
)
from engine.summaries.digest import Digest, TopicShare
from engine.summaries.extracts import Extract
from engine.views import Image, Paragraph, Span, View

_BLANK = Paragraph()
_HOUR = timedelta(hours=1)


class Period(NamedTuple):
    start: datetime
    end: datetime
    now: datetime  # in the room's zone
    messages: int
    messages_before: int  # in as long a time before it; 0 when that is unknown
    sampled: bool  # too many to read them all
    searched: int | None  # the latest messages in which questions were sought, unless in all


def digest_view(digest: Digest, period: Period, prefix: str) -> View:
    sections = (
        _heading(digest, period),
        _threads(digest),
        _topics(digest),
        _left_out(digest, period, prefix),
    )
    lines = [paragraph for part in map(list, sections) if part for paragraph in (_BLANK, *part)]
    return View(tuple(lines[1:]), image=_picture(digest, period))


def counts_view(period: Period, people: int, withheld: int, prefix: str, private: bool) -> View:
    """`private` says whether the platform has private answers."""
    cause = f"{HIDDEN}, and {withheld:,} of these are hidden from someone here, so I quote none."
    lines = [
        line(bold("Digest"), f" · {_dates(period)}"),
        line(f"{counted(period.messages, 'message')} from {_people(people)}"),
        line(italic(cause)),
    ]
    if private:
        lines.append(line(code(f"{prefix}digest"), " privately sums up what you may read."))
    return View(tuple(lines))


def _heading(digest: Digest, period: Period) -> Iterator[Paragraph]:
    yield line(bold("Digest"), f" · {_dates(period)}")
    change = ""
    if period.messages_before:
        ratio = period.messages / period.messages_before
        trend = f"{ratio - 1:+z.0%}" if ratio < 3 else f"{ratio:.0f}×"
        change = f" ({trend} on the previous {period.messages_before:,})"
    yield line(f"{counted(period.messages, 'message')}{change} from {_people(digest.people)}")
    if period.sampled:
        yield line(italic(f"The rest is about the latest {digest.messages:,}."))


def _threads(digest: Digest) -> Iterator[Paragraph]:
    if digest.threads:
        yield line(bold("Main threads"))
    for title, messages, people, quotes in digest.threads:
        facts = f" — {name_of(title.message)} · {counted(messages, 'message')}, {_people(people)}"
        yield line("• ", _linked(title), facts)
        for message, text in quotes:
            author = Span(name_of(message), link=reference(message))
            yield Paragraph((author, Span(": "), *quote(text, message.spoilers)), quote=True)


def _topics(digest: Digest) -> Iterator[Paragraph]:
    if not any(topic.name for topic in digest.topics):
        return
    on_topic = ""
    if digest.on_topic is not None:
        on_topic = f" · {_share(digest, digest.on_topic, digest.on_topic_before)} on topic"
    yield line(bold("Topics"), on_topic)
    for topic in digest.topics:
        share = _share(digest, len(topic.messages), topic.before)
        replies = f"{topic.replies:,} {'reply' if topic.replies == 1 else 'replies'}"
        facts = f"{share} · {_people(topic.people)} · {replies}" if topic.messages else share
        yield line(f"• {_label(digest, topic)}: {facts}")
    for extract, size in digest.drifts:
        yield line("Drifted to: ", _linked(extract), f" ({counted(size, 'message')})")


def _left_out(digest: Digest, period: Period, prefix: str) -> Iterator[Paragraph]:
    if digest.asked:
        facts = f" · {digest.open:,} of {digest.asked:,} unanswered"
        if digest.median_wait is not None:
            facts += f" · median {_duration(digest.median_wait)} to a first answer"
        scope = f" in the latest {period.searched:,} messages" if period.searched else ""
        yield line(bold("Questions"), scope, facts)
    for message, text in digest.unanswered:
        asked = quote(text, message.spoilers, link=reference(message))
        yield line("• ", *asked, f" — {name_of(message)}")
    if more := digest.open - len(digest.unanswered):
        yield line(f"{more:,} more in ", code(f"{prefix}unanswered"))
    if digest.newcomers:
        names: list[Span | str] = []
        for message in digest.newcomers:
            names += [", " if names else ": ", Span(name_of(message), link=reference(message))]
        more = digest.ignored - len(digest.newcomers)
        yield line(bold("Newcomers with no reply"), *names, f" and {more:,} more" * (more > 0))


def _picture(digest: Digest, period: Period) -> Image:
    from engine.summaries.chart import Series, draw_chart  # matplotlib takes half a second

    zone = period.now.tzinfo
    times = [message.time for topic in digest.topics for message in topic.messages]
    start = (min(times) if period.sampled else period.start).astimezone(zone)
    last = (period.end - timedelta.resolution).astimezone(zone)
    # Differences within one zone are by the wall clock, so a day is a day across summer time.
    start = start.replace(minute=0, second=0, microsecond=0)
    unit, step = "hour", _HOUR
    if last - start > 36 * _HOUR:
        start, unit, step = start.replace(hour=0), "day", 24 * _HOUR
    bars = [start + n * step for n in range(max(0, (last - start) // step) + 1)]
    every = ceil(len(bars) / (8 if unit == "day" and len(bars) <= 8 else 5))
    form = "%H:00" if unit == "hour" else "%a" if len(bars) <= 8 else "%d %b"
    ticks = [f"{bar:{form}}" * (n % every == every // 2) for n, bar in enumerate(bars)]
    rows = []
    for topic in digest.topics:
        counts = Counter(
            (message.time.astimezone(zone) - start) // step for message in topic.messages
        )
        heights = [counts[n] for n in range(len(bars))]
        share = f"{len(topic.messages) / digest.messages:.0%}"
        rows.append(Series(_label(digest, topic), share, heights, rest=topic.name is None))
    title = f"Messages per {unit}, by topic"
    png = draw_chart(title, _dates(period), ticks, rows)
    return Image(png, f"{title}: {'; '.join(f'{row.label} {row.note}' for row in rows)}")


def _label(digest: Digest, topic: TopicShare) -> str:
    if topic.name:
        return one_line(topic.name)
    if digest.on_topic == digest.messages - len(topic.messages):
        return "off topic or chatter"
    return "everything else" if len(digest.topics) > 1 else "all messages"


def _share(digest: Digest, count: int, before: int) -> str:
    share = f"{count / digest.messages:.0%}"
    return f"{share} (was {before / digest.before:.0%})" if digest.before else share


def _linked(extract: Extract) -> Span:
    return Span(one_line(extract.text) or "(no text)", link=reference(extract.message))


def _dates(period: Period) -> str:
    start, end = (time.astimezone(period.now.tzinfo) for time in (period.start, period.end))
    return f"{day(start, end)} {start:%H:%M} to {day(end, end)} {end:%H:%M %Z}"


def _people(count: int) -> str:
    return f"{count:,} {'person' if count == 1 else 'people'}"


def _duration(wait: timedelta) -> str:
    seconds = wait.total_seconds()
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
