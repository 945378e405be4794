"""The times of an IRC log, whose lines often give the time of day alone."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from adapters.exports.chat import BadLine, DateOrder, Reading
from adapters.exports.times import days_of

DATE = r"(?:\d{4}[-/.]\d\d[-/.]\d\d|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?)"
TIME = (
    r"(?P<clock>(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?)(?:\.\d{1,9})?"
    r"(?: ?(?P<half>[AaPp])[Mm])?(?: ?(?:Z|UTC|(?P<zone>[+-][01]\d:?[0-5]\d)))?"
)
_DATE_IN_PATH = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?=\D|$|\d{4,6}\b)")
_DATE_IN_HEADING = re.compile(r"(\w+ +\d\d?) (?:[\d:]+ )?(\d{4})")
_HOUR, _HALF_DAY = timedelta(hours=1), timedelta(hours=12)
# A clock that steps back by less than this was adjusted; it did not wrap.
_CLOCK_SLIP = timedelta(minutes=5)
# In one country or another, these hours come twice when summer time ends.
_REPEATED_HOURS = (23, 0, 1, 2, 3)


class Clock:
    """Turns times of day, which wrap at 12 or 24 hours, into times that run on."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._day = _midnight(_date_in(reading.path))
        self._since_midnight = timedelta()
        self._has_24_hours = False
        self._orders = [reading.choices.dates] if reading.choices.dates else list(DateOrder)

    def start_day(self, number: int, heading: str) -> None:
        self._has_24_hours = True
        written = _DATE_IN_HEADING.search(heading)
        try:
            days = days_of(" ".join(written.groups()) if written else heading)
        except ValueError:
            self._reading.oddities.add("a date that is not in English, left out", number)
        else:
            self._day, self._since_midnight = _midnight(min(days.values())), timedelta()

    def advance(self, number: int, line: dict[str, str]) -> datetime:
        if line.get("clock"):
            hours, minutes, *seconds = map(int, line["clock"].split(":"))
            if line["half"]:
                hours = hours % 12 + (12 if line["half"] in "Pp" else 0)
            now = timedelta(hours=hours, minutes=minutes, seconds=sum(seconds))
            if line["date"]:
                self._day = _midnight(self._date(number, line["date"])) - _offset(line["zone"])
            elif self._has_wrapped(now):
                self._day += 2 * _HALF_DAY if self._has_24_hours else _HALF_DAY
            self._has_24_hours |= hours > 12 or bool(line["half"])
            self._since_midnight = now
        return self._day + self._since_midnight

    def _has_wrapped(self, now: timedelta) -> bool:
        if now >= self._since_midnight - _CLOCK_SLIP:
            return False
        hour = now // _HOUR
        return not (hour == self._since_midnight // _HOUR and hour in _REPEATED_HOURS)

    def _date(self, number: int, written: str) -> date:
        try:
            days = days_of(written)
        except ValueError:
            days = {}
        self._orders = [order for order in self._orders if order in days]
        possible = {days[order] for order in self._orders}
        if len(possible) == 1:
            return possible.pop()
        if possible:
            cause = f"can be read two ways; add --dates {' or --dates '.join(DateOrder)}"
        else:
            cause = "is no date; write year-month-day"
        raise BadLine(self._reading.path, number, f"{written} {cause}")


def _date_in(path: Path) -> date:
    """The date in the file's name or else, as in 2026/03/14/room.txt, in its folders' names."""
    nested = [each for each in _DATE_IN_PATH.findall(path.as_posix()) if each[1] == "/"]
    for year, _, month, day in _DATE_IN_PATH.findall(path.name) + nested:
        with suppress(ValueError):
            return date(int(year), int(month), int(day))
    return date(1970, 1, 1)


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def _offset(zone: str) -> timedelta:
    if not zone:
        return timedelta()
    return timedelta(hours=int(zone[:3]), minutes=int(zone[0] + zone[-2:]))
