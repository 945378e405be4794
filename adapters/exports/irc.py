"""IRC logs: `[12:00] <nick> text`, actions and `===` notices, with or without channel and date."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import chain
from pathlib import Path

from adapters.exports.chat import BadLine, Numbered, Oddities
from engine.messages import Kind, Message

_DATE = r"\d{4}-\d\d-\d\d"
_LINE = re.compile(
    rf"(?:(?:\S+ )?(?P<date>{_DATE}) )?"
    r"(?:===\s*(?P<notice>.*)"
    r"|\[(?P<clock>(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?)\]\s*"
    r"(?:<[ @+]?(?P<nick>[^>]*)>|\*\s+(?P<actor>\S+))?\s*(?P<text>.*))"
)
_BOT_NICK = re.compile(r"bot(?:t?u)?[\d_]*$", re.IGNORECASE)
_HALF_DAY = timedelta(hours=12)
# A clock that steps back by less than this was adjusted; it did not wrap.
_CLOCK_SLIP = timedelta(minutes=5)


def recognises(line: str) -> bool:
    return _LINE.fullmatch(line.strip()) is not None


def read(path: Path, lines: Iterable[str], oddities: Oddities) -> Iterator[Numbered]:
    parsed = _parse(path, lines)
    # Notices have no time, so those that open the log take the first one that follows.
    opening = []
    for entry in parsed:
        opening.append(entry)
        if entry[1]["clock"]:
            break
    clock = _Clock(path)
    clock.advance(*opening[-1])
    for index, line in chain(opening, parsed):
        time = clock.advance(index, line)
        nick, text = line["nick"] or line["actor"], line["text"]
        if nick:
            kind = Kind.BOT if _BOT_NICK.search(nick) else Kind.MESSAGE
        else:
            kind, text = Kind.SYSTEM, line["notice"] or text or ""
            nick = text.partition(" ")[0]
        yield index + 1, Message(str(index), time, nick.lower(), nick, text, kind=kind)


def _parse(path: Path, lines: Iterable[str]) -> Iterator[tuple[int, re.Match[str]]]:
    for index, line in enumerate(lines):
        if match := _LINE.fullmatch(line.strip()):
            yield index, match
        elif line.strip():
            raise BadLine(path, index + 1, 'not an IRC line; expected "[12:00] <nick> text"')


class _Clock:
    """Turns times of day, which wrap at 12 or 24 hours, into times that run on."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._day = datetime(1970, 1, 1, tzinfo=UTC)
        if named := re.search(_DATE, path.name):
            with suppress(ValueError):
                self._day = _midnight(named[0])
        self._since_midnight = timedelta()

    def advance(self, index: int, line: re.Match[str]) -> datetime:
        if line["clock"]:
            hours, minutes, *seconds = map(int, line["clock"].split(":"))
            now = timedelta(hours=hours, minutes=minutes, seconds=sum(seconds))
            if line["date"]:
                try:
                    self._day = _midnight(line["date"])
                except ValueError:
                    cause = f"{line['date']} is no date; write year-month-day"
                    raise BadLine(self._path, index + 1, cause) from None
            elif now < self._since_midnight - _CLOCK_SLIP:
                twelve_hour_clock = self._since_midnight < _HALF_DAY + timedelta(hours=1)
                self._day += _HALF_DAY if twelve_hour_clock else 2 * _HALF_DAY
            self._since_midnight = now
        return self._day + self._since_midnight


def _midnight(date: str) -> datetime:
    return datetime.fromisoformat(date).replace(tzinfo=UTC)
