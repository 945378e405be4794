"""Times as programs and spreadsheets write them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

from adapters.exports.chat import BadLine, DateOrder, Oddities, Reading

# Unix times outside 1973-5138 are in another unit, or are no times at all.
_UNIX_SECONDS = (1e8, 1e11)
# A cell that lost its format counts days from here. The range is 1954 to 2173.
_SPREADSHEET_EPOCH, _SPREADSHEET_DAYS = date(1899, 12, 30), (2e4, 1e5)
_NO_DATE = date(1970, 1, 1)
_CLOCK_WRAP = timedelta(hours=6)  # a smaller step back is only a row out of order
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_CLOCK = re.compile(
    r"(?:(?P<date>.*?)(?:[\s,_-]+(?:at\s+)?|(?<=\d)T))??"
    r"(?P<hour>\d\d?)(?::|\.(?=\d\d\.\d\d$))(?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?"
    r"\s*(?:(?P<half>[AP])\.?\s?M\.?)?"
    r"\s*(?P<zone>Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?",
    re.IGNORECASE,
)
_NUMERIC_DATE = re.compile(r"(\d{1,4})([./-]) ?(\d\d?)\2 ?(\d{1,4})\.?")
_WEEKDAY_OR_ORDINAL = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)\w*|(?<=\d)(?:st|nd|rd|th)\b")
_NAMED_DATES = [
    f"{day_and_month.replace('%b', month)} {year}"
    for day_and_month in ("%d %b", "%b %d")
    for month in ("%b", "%B")
    for year in ("%Y", "%y")
]
NO_ZONE = "a time without a zone, read as UTC"


class _Written(NamedTuple):
    days: dict[DateOrder, date] | None  # each way to read the date; None if there is none
    clock: timedelta
    zone: timezone | None


def unix_time(value: float) -> datetime | None:
    for seconds in (value, value // 1000):
        if _UNIX_SECONDS[0] <= seconds < _UNIX_SECONDS[1]:
            return datetime.fromtimestamp(seconds, UTC)
    return None


def zoned(time: datetime, line: int, oddities: Oddities) -> datetime:
    if time.tzinfo is None:
        oddities.add(NO_ZONE, line)
        return time.replace(tzinfo=UTC)
    return time.astimezone(UTC)


def read_times(reading: Reading, cells: Sequence[tuple[int, str]]) -> Iterator[datetime]:
    """A column of times, each with its line. All of it decides what 01/02/2026 means."""
    written = [_parse(reading, line, text) for line, text in cells]
    order = _date_order(reading, cells, written)
    # Times of day alone start again after 12 or 24 hours.
    lap = timedelta(hours=12 if all(each.clock < timedelta(hours=13) for each in written) else 24)
    day, laps, previous = _NO_DATE, 0, timedelta()
    for (line, _), (days, clock, zone) in zip(cells, written, strict=True):
        if days:
            day, laps = days[order], 0
        elif clock < previous - _CLOCK_WRAP:
            laps += 1
        previous = clock
        midnight = datetime(day.year, day.month, day.day, tzinfo=zone)
        yield zoned(midnight + laps * lap + clock, line, reading.oddities)


def _date_order(
    reading: Reading, cells: Sequence[tuple[int, str]], written: Sequence[_Written]
) -> DateOrder:
    orders = [reading.choices.dates] if reading.choices.dates else list(DateOrder)
    doubtful = None
    for (line, text), (days, _, _) in zip(cells, written, strict=True):
        if days:
            if not (possible := [order for order in orders if order in days]):
                cause = f"{text!r:.40} is not {orders[0]}; write all dates one way"
                raise BadLine(reading.path, line, cause)
            orders = possible
            if doubtful is None and len(set(days.values())) > 1:
                doubtful = line, text
    if doubtful and len(orders) > 1:
        cause = (
            f"{doubtful[1]!r:.40} can be read two ways; add --dates {' or --dates '.join(orders)}"
        )
        raise BadLine(reading.path, doubtful[0], cause)
    return orders[0]


def _parse(reading: Reading, line: int, text: str) -> _Written:
    with suppress(ValueError, OverflowError):
        if len(text) < 100:
            return _number(text) if _NUMBER.fullmatch(text) else _spelled(text)
    cause = f'cannot read the time {text!r:.40}; write it like "2026-03-01 15:58:05"'
    raise BadLine(reading.path, line, cause)


def _number(text: str) -> _Written:
    value = float(text.replace(",", "."))
    if _SPREADSHEET_DAYS[0] <= value < _SPREADSHEET_DAYS[1]:
        clock = timedelta(seconds=round(value * 86400))
        return _Written(dict.fromkeys(DateOrder, _SPREADSHEET_EPOCH), clock, None)
    if time := unix_time(value):
        return _Written(
            dict.fromkeys(DateOrder, _NO_DATE), timedelta(seconds=time.timestamp()), UTC
        )
    raise ValueError(text)


def _spelled(text: str) -> _Written:
    found = _CLOCK.fullmatch(text)
    if found is None:
        return _Written(days_of(text), timedelta(), None)
    hour, minute = int(found["hour"]), int(found["minute"])
    second = float((found["second"] or "0").replace(",", "."))
    if hour > 23 or minute > 59 or second >= 61:
        raise ValueError(text)
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] in "Pp" else 0)
    zone = UTC if found["zone"] else None
    if found["sign"]:
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        zone = timezone(-offset if found["sign"] == "-" else offset)
    clock = timedelta(seconds=hour * 3600 + minute * 60 + second)
    return _Written(days_of(found["date"]) if found["date"] else None, clock, zone)


@lru_cache(maxsize=1024)
def days_of(text: str) -> dict[DateOrder, date]:
    """Each way to read a date. Raises ValueError if there is none."""
    days = {}
    if numbers := _NUMERIC_DATE.fullmatch(text):
        first, separator, second, third = numbers.groups()
        year = "%Y" if len(third) == 4 else "%y"
        for order, form in zip(DateOrder, (f"%d %m {year}", f"%m %d {year}"), strict=True):
            if len(first) == 4:
                form = "%Y %m %d"
            elif separator == "." and order is DateOrder.MONTH_FIRST:
                continue  # no country writes the month first with dots
            with suppress(ValueError):
                days[order] = _date(f"{first} {second} {third}", form)
    else:
        words = " ".join(re.findall(r"\w+", _WEEKDAY_OR_ORDINAL.sub("", text.lower())))
        for form in _NAMED_DATES:
            with suppress(ValueError):
                days = dict.fromkeys(DateOrder, _date(words, form))
    # Years near the ends of the calendar are slips, and would overflow in another zone.
    if not days or not 1900 <= min(days.values()).year <= 9000:
        raise ValueError(text)
    return days


def _date(text: str, form: str) -> date:
    return datetime.strptime(text, form).date()  # noqa: DTZ007
