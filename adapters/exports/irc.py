"""IRC logs: `[12:00] <nick> text` with or without channel and date, and irssi's and WeeChat's."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from adapters.exports.chat import BadLine, Numbered, Reading
from adapters.exports.irc_clock import DATE, TIME, Clock
from engine.messages import Kind, Message

_MODE = r"[ @+%&~]?"  # the sign of an operator's or a voiced member's rank
_SAID = rf"\s*(?:<{_MODE}(?P<nick>[^>]*)>|\*\s+(?P<actor>\S+)|(?P<notice>-!-|\*\*\*))?"
_BEFORE = rf"(?:(?:\S+ )?(?P<date>{DATE}) )?"
_BRACKETS = re.compile(rf"{_BEFORE}\[{TIME}\]{_SAID}\s*(?P<text>.*)")
_NOTICE = re.compile(rf"{_BEFORE}(?P<notice>===)\s*(?P<text>.*)")
_DATED_BRACKETS = re.compile(rf"\[(?P<date>{DATE})(?:T|,? +){TIME}\]{_SAID}\s*(?P<text>.*)")
_WEECHAT = re.compile(
    rf"(?P<date>{DATE}) {TIME}\t(?:(?P<notice><?--?>?|=!=|)(?:\t|$)| ?\*\t(?P<actor>\S+)"
    rf"|<?{_MODE}(?P<nick>[^\t<>]+)>?(?:\t|$))\s*(?P<text>.*)"
)
_IRSSI = re.compile(rf"(?:(?P<date>{DATE})[T ])?{TIME}(?=\s|$){_SAID}\s*(?P<text>.*)")
_FORMS = (_BRACKETS, _NOTICE, _DATED_BRACKETS, _WEECHAT, _IRSSI)
# The logger's own lines, which tell the date.
_HEADING = re.compile(r"--- (?:Log opened|Log closed|Day changed) (.*)")
_BOT_NICK = re.compile(r"bot(?:t?u)?[\d_]*$", re.IGNORECASE)


def recognises(opening: Sequence[str]) -> bool:
    """Many files start with a time or a rule of `=`, so some line must also be IRC's alone."""
    lines = [line.strip() for line in opening if line.strip()]
    if _HEADING.fullmatch(lines[0]):
        return True
    if lines[0].startswith("====") or not _fields(lines[0]):
        return False
    parsed = filter(None, map(_fields, lines))
    return any(line.get(key) for line in parsed for key in ("nick", "actor", "notice"))


def read(reading: Reading, lines: Iterable[str]) -> Iterator[Numbered]:
    reading.origin.has_zone = False
    clock = Clock(reading)
    parsed = _parse(reading, lines, clock)
    # Notices have no time, so those that open the log take the first one that follows.
    opening = []
    for entry in parsed:
        opening.append(entry)
        if entry[1].get("clock"):
            clock.advance(*entry)
            break
    for number, line in chain(opening, parsed):
        time = clock.advance(number, line)
        nick, text = line.get("nick") or line.get("actor"), line["text"]
        if nick:
            kind = Kind.BOT if _BOT_NICK.search(nick) else Kind.MESSAGE
        else:
            kind, nick = Kind.SYSTEM, text.partition(" ")[0]
        yield number, Message(str(number - 1), time, nick.lower(), nick, text, kind=kind)


def _parse(
    reading: Reading, lines: Iterable[str], clock: Clock
) -> Iterator[tuple[int, dict[str, str]]]:
    for number, line in enumerate(map(str.strip, lines), 1):
        if fields := _fields(line):
            yield number, fields
        elif heading := _HEADING.fullmatch(line):
            clock.start_day(number, heading[1])
        elif line:
            raise BadLine(reading.path, number, 'not an IRC line; expected "[12:00] <nick> text"')


def _fields(line: str) -> dict[str, str] | None:
    for form in _FORMS:
        if found := form.fullmatch(line):
            return found.groupdict("")
    return None
