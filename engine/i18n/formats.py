"""Numbers, dates, durations and lists as the current language writes them."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal

from babel import Locale, dates, lists, numbers, units

from engine.languages import ENGLISH, current


def locale() -> Locale:
    # International English puts the day before the month.
    return Locale.parse("en_GB" if current() == ENGLISH else current())


def number(value: int) -> str:
    return numbers.format_decimal(value, locale=locale())


def decimal(value: float, places: int = 1) -> str:
    return numbers.format_decimal(value, "#,##0." + "0" * places, locale=locale())


def percent(share: float) -> str:
    return numbers.format_percent(share, locale=locale())


def amount(count: int, unit: str, length: Literal["long", "short", "narrow"] = "long") -> str:
    """Such as `3 hours`, or `3h` when narrow. `unit` is `minute`, `hour`, `day` and so on."""
    return units.format_unit(count, f"duration-{unit}", length, locale=locale())


def duration(length: timedelta) -> str:
    """Rounded to its largest unit, such as `3 hours`."""
    return dates.format_timedelta(length, "minute", 1, locale=locale())


def ago(count: int, unit: str) -> str:
    """Such as `3 days ago`."""
    length = timedelta(seconds=count * dict(dates.TIMEDELTA_UNITS)[unit])
    # Without a threshold, Babel keeps to the unit that it is given.
    return dates.format_timedelta(-length, unit, math.inf, True, locale=locale())  # type: ignore[arg-type]


def day(time: datetime, now: datetime) -> str:
    """With its weekday, and with its year unless that is the year of `now`."""
    skeleton = "MMMEd" if time.year == now.year else "yMMMEd"
    return dates.format_skeleton(skeleton, time.date(), locale=locale())


def weekday(time: datetime) -> str:
    return dates.format_date(time, "ccc", locale())


def day_of_month(time: datetime) -> str:
    return dates.format_skeleton("MMMd", time.date(), locale=locale())


def date_words(language: str) -> list[str]:
    """The short names of days and months, as they stand in dates."""
    names = (dates.get_day_names, dates.get_month_names)
    return [name for get in names for name in get("abbreviated", locale=language).values()]


def moment(time: datetime, now: datetime) -> str:
    """`time` in the zone of `now`, with its day unless that is today."""
    time = time.astimezone(now.tzinfo)
    return f"{time:%H:%M}" if time.date() == now.date() else f"{day(time, now)} {time:%H:%M}"


def listed(items: Sequence[str], style: Literal["standard", "or"] = "standard") -> str:
    """`a, b and c`, or `a, b or c`."""
    return lists.format_list(items, style, locale=locale())
