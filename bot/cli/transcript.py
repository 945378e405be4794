"""Threads as text for a terminal."""

import re
import shutil
import sys
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

import typer

from engine.links.threads import Placed
from engine.messages import Kind, Source

SHOWN_CHARACTERS = 2000
SHOWN_NAMES = 4
# Control characters would let a member's text move the cursor or reorder the line.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def printable(text: str) -> str:
    return _CONTROLS.sub(" ", text)


class _Line(NamedTuple):
    id: str
    time: datetime
    name: str
    mark: str
    text: str
    system: bool


class Transcript:
    def __init__(self) -> None:
        self._rooms: dict[str, dict[str, list[_Line]]] = defaultdict(lambda: defaultdict(list))
        self._sources: Counter[Source] = Counter()
        # A pipe gets one line a message, for grep; a terminal gets wrapped text and colour.
        self._terminal = sys.stdout.isatty()
        self._width = shutil.get_terminal_size().columns

    def extend(self, placed: Iterable[Placed]) -> None:
        for message, link, thread in placed:
            mark = "" if link.parent is None else f"↳ {link.parent}"
            if link.source is Source.INFERRED:
                mark = f"~ {link.parent} {link.confidence:.0%}"
            text = printable(message.text[:SHOWN_CHARACTERS]).strip() or "(no text)"
            if len(message.text) > SHOWN_CHARACTERS:
                text += f"… ({len(message.text) - SHOWN_CHARACTERS:,} more characters)"
            name, system = printable(message.name[:64]), message.kind is Kind.SYSTEM
            line = _Line(printable(message.id), message.time, name, printable(mark), text, system)
            self._rooms[message.room][thread].append(line)
            self._sources[link.source] += 1

    def show(self) -> None:
        sys.stdout.writelines(f"{line}\n" for line in self._lines())

    def _lines(self) -> Iterator[str]:
        count = 0
        for room, threads in self._rooms.items():
            if len(self._rooms) > 1:
                yield self._styled(f"=== Room {printable(room)} ===\n", bold=True)
            notices = []
            for lines in threads.values():
                if len(lines) == 1 and lines[0].system:
                    notices += lines
                else:
                    count += 1
                    yield from self._section(_heading(lines), lines)
            if notices:
                yield from self._section(f"{_counted(len(notices), 'system line')}", notices)
        yield (
            f"{_counted(self._sources.total(), 'message')} in {_counted(count, 'thread')}. Links: "
            f"{self._sources[Source.NATIVE]:,} native (↳ parent), "
            f"{self._sources[Source.INFERRED]:,} inferred (~ parent, confidence). Times are UTC."
        )

    def _section(self, heading: str, lines: list[_Line]) -> Iterator[str]:
        yield self._styled(heading, bold=True)
        id_width = max(len(line.id) for line in lines)
        mark_width = max(len(line.mark) for line in lines)
        day = lines[0].time.date()
        for line in lines:
            if line.time.date() != day:
                day = line.time.date()
                yield self._styled(f"  {day}", dim=True)
            margin = f"  {line.id:>{id_width}} {line.time:%H:%M} {line.mark:<{mark_width}} "
            body = line.text if line.system else f"{line.name}: {line.text}"
            if self._terminal:
                wrapped = textwrap.wrap(body, max(30, self._width - len(margin)))
                body = f"\n{' ' * len(margin)}".join(wrapped)
                body = body.replace(line.name, typer.style(line.name, fg="cyan"), 1)
            yield self._styled(margin, dim=True) + body
        yield ""

    def _styled(self, text: str, bold: bool | None = None, dim: bool | None = None) -> str:
        return typer.style(text, bold=bold, dim=dim) if self._terminal else text


def _heading(lines: list[_Line]) -> str:
    names = list(dict.fromkeys(line.name for line in lines))
    people = ", ".join(names[:SHOWN_NAMES])
    if len(names) > SHOWN_NAMES:
        people += f" and {len(names) - SHOWN_NAMES} more"
    size = _counted(len(lines), "message")
    return f"Thread {lines[0].id} · {lines[0].time.date()} · {size} · {people}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
