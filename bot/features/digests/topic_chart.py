"""The picture of when each of a digest's topics was talked about."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo
from math import ceil

from bot.core.views.text import dotted, one_line, people_count
from engine.i18n import _, day, percent
from engine.i18n.formats import day_of_month, weekday
from engine.messages import Message
from engine.topics.topic import TopicShare
from engine.views import Image

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)


def topic_chart(
    shown: Sequence[TopicShare],
    spoken: Sequence[Message],
    start: datetime,
    end: datetime,
    zone: tzinfo | None,
    scale: float = 1,
) -> Image | None:
    """None if the topics all fall in one bar, where the picture would only repeat the shares.

    The talk on no topic has no row, since its bars would dwarf the others. Each message of a
    sample stands for `scale` of them. A sample misses people, so they are not counted.
    """
    first, last = start.astimezone(zone), (end - timedelta.resolution).astimezone(zone)
    # Differences within one zone are by the wall clock, so a day is a day across summer time.
    first = first.replace(minute=0, second=0, microsecond=0)
    # Translators: the title of a chart. At most 36 characters.
    title, step = _("Messages per hour, by topic"), _HOUR
    if last - first > 36 * _HOUR:
        # Translators: the title of a chart. At most 36 characters.
        first, title, step = first.replace(hour=0), _("Messages per day, by topic"), _DAY

    def bar_of(message: Message) -> int:
        return (message.time.astimezone(zone) - first) // step

    if len({bar_of(message) for each in shown for message in each.messages}) < 2:
        return None
    from engine.summaries.chart import Series, draw_chart  # loads Pillow only when needed

    # A week from Monday morning touches eight days, of which the last is often still empty.
    used = set(map(bar_of, spoken))
    count = (last - first) // step + 1
    places = range(min(min(used), 1) if count < 9 else min(used), max(max(used) + 1, count - 1))
    rows = []
    for each in shown:
        counts = Counter(map(bar_of, each.messages))
        people = len({message.author for message in each.messages})
        share = percent(len(each.messages) / len(spoken))
        note = dotted(share, people_count(people)) if scale == 1 else f"~{share}"
        rows.append(Series(one_line(each.name), note, [round(scale * counts[n]) for n in places]))
    ticks = _ticks([first + n * step for n in places], step)
    dates = _("{start} to {end}", start=day(first, last), end=day(last, last))
    png = draw_chart(title, dates, ticks, rows)
    return Image(png, f"{title}: {'; '.join(f'{row.label} {row.note}' for row in rows)}")


def _ticks(bars: Sequence[datetime], step: timedelta) -> list[str]:
    week = step == _DAY and len(bars) <= 8
    form = weekday if week else day_of_month if step == _DAY else "{:%H}:00".format
    every = 1 if week else ceil(len(bars) / 5)
    return [form(bar) * (n % every == every // 2) for n, bar in enumerate(bars)]
