"""A digest's topics: their shares on one line, and a chart."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from math import ceil
from typing import NamedTuple

from bot.core.analysis import analyse
from bot.core.core import Core
from bot.core.views.reader import Reader
from bot.core.views.text import bold, day, line, one_line
from bot.features.digests.briefing import as_placed
from bot.features.digests.topic_models import learn_topics
from engine.messages import Kind
from engine.text.backlog import Urgency
from engine.text.words import plain_words
from engine.topics.assignment import assign_topics
from engine.topics.discovery import assign_discovered
from engine.topics.meanings import Meanings
from engine.topics.terms import stem
from engine.views import Image, Paragraph
from storage import topics
from storage.messages import Stored

SHOWN_TOPICS = 3
# Newly encoded messages. Reading a long period takes seconds by itself, which leaves less time.
MOST_ENCODED, LEAST_ENCODED = 300, 100
_HOUR = timedelta(hours=1)


class TopicSection(NamedTuple):
    lines: tuple[Paragraph, ...] = ()
    image: Image | None = None


async def topic_section(
    core: Core,
    reader: Reader,
    chat: Sequence[Stored],
    start: datetime,
    end: datetime,
    urgency: Urgency,
) -> TopicSection:
    session, room, settings = reader.session, reader.room, core.policy.settings(reader.room)
    stated = await topics.of_room(session, room)
    judged = await learn_topics(core, session, room, stated, urgency)
    learnt = {name: each.learnt for name, each in judged.items() if each.learnt}
    spoken = [each for each in chat if each.message.kind is Kind.MESSAGE]

    def work(meanings: Meanings) -> tuple[TopicSection, list[str]]:
        placed = as_placed(spoken, settings.link_threshold)
        if stated:
            assigned = assign_topics(placed, stated, meanings, settings.topic_threshold, learnt)
        else:
            assigned = assign_discovered(placed, meanings, SHOWN_TOPICS)
        sizes = Counter(each.topic for each in assigned if each.topic)
        names = [name for name, _ in sizes.most_common(SHOWN_TOPICS)]
        times: dict[str | None, list[datetime]] = defaultdict(list, {name: [] for name in names})
        for stored, each in zip(spoken, assigned, strict=True):
            times[each.topic if each.topic in names else None].append(stored.message.time)
        shares = [f"{one_line(name)} {sizes[name] / len(spoken):.0%}" for name in names]
        lines = (line(bold("Topics"), ": ", " · ".join(shares)),) if names else ()
        return TopicSection(lines, _picture(reader, times, start, end)), names

    limit = max(LEAST_ENCODED, MOST_ENCODED - len(chat) // 40)
    section, names = await analyse(core, session, room, chat, work, urgency, limit)
    if not stated:
        # A discovered name is members' words, so the post must follow a message that holds each.
        texts = [(each.number, each.message.text.lower()) for each in spoken]
        roots = {stem(word) for name in names for word in plain_words(name).split()}
        await reader.numbered({next((n for n, text in texts if r in text), 0) for r in roots})
    return section


def _picture(
    reader: Reader, times: Mapping[str | None, Sequence[datetime]], start: datetime, end: datetime
) -> Image:
    from engine.summaries.chart import Series, draw_chart  # matplotlib takes half a second

    zone = reader.now.tzinfo
    start = start.astimezone(zone)
    last = (end - timedelta.resolution).astimezone(zone)
    # Differences within one zone are by the wall clock, so a day is a day across summer time.
    start = start.replace(minute=0, second=0, microsecond=0)
    unit, step = "hour", _HOUR
    if last - start > 36 * _HOUR:
        start, unit, step = start.replace(hour=0), "day", 24 * _HOUR
    bars = [start + n * step for n in range(max(0, (last - start) // step) + 1)]
    every = ceil(len(bars) / (8 if unit == "day" and len(bars) <= 8 else 5))
    form = "%H:00" if unit == "hour" else "%a" if len(bars) <= 8 else "%d %b"
    ticks = [f"{bar:{form}}" * (n % every == every // 2) for n, bar in enumerate(bars)]
    rows, total = [], sum(map(len, times.values()))
    for name, own in times.items():
        counts = Counter((time.astimezone(zone) - start) // step for time in own)
        label = one_line(name or ("everything else" if len(times) > 1 else "all messages"))
        heights = [counts[n] for n in range(len(bars))]
        rows.append(Series(label, f"{len(own) / total:.0%}", heights, rest=name is None))
    title = f"Messages per {unit}, by topic"
    png = draw_chart(title, f"{day(start, last)} to {day(last, last)}", ticks, rows)
    return Image(png, f"{title}: {'; '.join(f'{row.label} {row.note}' for row in rows)}")
