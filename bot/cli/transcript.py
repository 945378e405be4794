"""Threads as text for a terminal."""

import json
import pickle
import re
import shutil
import sqlite3
import sys
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import orjson
import typer

from adapters.exports.chat import counted
from engine.links.threads import Placed
from engine.messages import Kind, Message, Source
from engine.spoilers import labelled

SHOWN_CHARACTERS = 2000
SHOWN_NAMES = 4
# Control characters would let a member's text move the cursor or reorder the line.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def printable(text: str) -> str:
    return _CONTROLS.sub(" ", labelled(text))


def room_field(room: str) -> dict[str, str]:
    """For a record. A file without rooms has only the default one, which is not worth naming."""
    return {} if room == "main" else {"room": room}


def json_line(record: object) -> bytes:
    """JSON may hold most control characters unescaped, and it is printed to terminals too."""
    line = orjson.dumps(record)
    if not line.isascii():
        line = _CONTROLS.sub(lambda found: json.dumps(found[0])[1:-1], line.decode()).encode()
    return line + b"\n"


class _Section(NamedTuple):
    room: int
    thread: str | None  # None for the system lines that stand alone
    size: int
    start: str
    id_width: int
    mark_width: int


_GATHER_NOTICES = """
    UPDATE lines SET thread = NULL WHERE rowid IN
    (SELECT rowid FROM lines GROUP BY room, thread HAVING count(*) = 1 AND system)"""
_SECTIONS = """
    SELECT room, thread, count(*), min(day), max(length(id)), max(length(mark)) FROM lines
    GROUP BY room, thread ORDER BY room, thread IS NULL, min(rowid)"""
_IN_SECTION = "FROM lines WHERE room = ? AND thread IS ? ORDER BY rowid"


class Transcript:
    """Sorts the lines into threads in a temporary database, as a chat can outgrow memory."""

    def __init__(self, title: Callable[[Sequence[Message]], str], opening: int) -> None:
        """`title` is given the first `opening` messages of a thread."""
        self._title, self._opening = title, opening
        self._store = sqlite3.connect("")
        self._store.execute(
            "CREATE TABLE lines (room, thread, id, day, clock, name, mark, text, system, source)"
        )
        self._rooms: dict[str, int] = {}
        self._sources: Counter[Source] = Counter()
        # A pipe gets one line a message, for grep; a terminal gets wrapped text and colour.
        self._terminal = sys.stdout.isatty()
        self._width = shutil.get_terminal_size().columns

    def extend(self, placed: Iterable[Placed]) -> None:
        self._store.executemany(
            "INSERT INTO lines VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", map(self._row, placed)
        )

    def show(self) -> None:
        with closing(self._store):
            self._store.execute("CREATE INDEX by_thread ON lines (room, thread)")
            self._store.execute(_GATHER_NOTICES)
            sys.stdout.writelines(f"{line}\n" for line in self._lines())

    def _row(self, placed: Placed) -> tuple[object, ...]:
        message, link, thread = placed
        self._sources[link.source] += 1
        mark = "" if link.parent is None else f"↳ {link.parent}"
        if link.source is Source.INFERRED:
            mark = f"~ {link.parent} {link.confidence:.0%}"
        text = printable(message.text[:SHOWN_CHARACTERS]).strip() or "(no text)"
        if len(message.text) > SHOWN_CHARACTERS:
            text += f"… ({len(message.text) - SHOWN_CHARACTERS:,} more characters)"
        room, time = (
            self._rooms.setdefault(message.room, len(self._rooms)),
            message.time.isoformat(),
        )
        name, system = printable(message.name[:64]), message.kind is Kind.SYSTEM
        when = time[:10], time[11:16]
        shown = printable(message.id), *when, name, printable(mark), text, system
        return room, thread, *shown, pickle.dumps(message)  # read back only by this process

    def _lines(self) -> Iterator[str]:
        count, rooms, previous = 0, list(self._rooms), None
        for section in map(_Section._make, self._store.execute(_SECTIONS)):
            if len(rooms) > 1 and section.room != previous:
                yield self._styled(f"=== Room {printable(rooms[section.room])} ===\n", bold=True)
            previous = section.room
            count += section.thread is not None
            yield self._styled(self._heading(section), bold=True)
            if section.thread is not None and section.size > 1:
                yield self._styled(f"  “{self._title_of(section)}”", bold=True)
            yield from self._section(section)
        yield (
            f"{counted(self._sources.total(), 'message')} in {counted(count, 'thread')}. Links: "
            f"{self._sources[Source.NATIVE]:,} native (↳ parent), "
            f"{self._sources[Source.INFERRED]:,} inferred (~ parent, confidence). Times are UTC."
        )

    def _heading(self, section: _Section) -> str:
        if section.thread is None:
            return counted(section.size, "system line")
        spoken = self._store.execute(f"SELECT name {_IN_SECTION}", section[:2])
        names = list(dict.fromkeys(name for (name,) in spoken))
        people = ", ".join(names[:SHOWN_NAMES])
        if len(names) > SHOWN_NAMES:
            people += f" and {len(names) - SHOWN_NAMES} more"
        size = counted(section.size, "message")
        return f"Thread {printable(section.thread)} · {section.start} · {size} · {people}"

    def _title_of(self, section: _Section) -> str:
        query = f"SELECT source {_IN_SECTION} LIMIT {self._opening}"
        opening = [pickle.loads(source) for (source,) in self._store.execute(query, section[:2])]
        return printable(self._title(opening))

    def _section(self, section: _Section) -> Iterator[str]:
        query = f"SELECT id, day, clock, name, mark, text, system {_IN_SECTION}"
        today = section.start
        for message, day, clock, name, mark, text, system in self._store.execute(
            query, section[:2]
        ):
            if day != today:
                today = day
                yield self._styled(f"  {day}", dim=True)
            margin = f"  {message:>{section.id_width}} {clock} {mark:<{section.mark_width}} "
            body = text if system else f"{name}: {text}"
            if self._terminal:
                wrapped = textwrap.wrap(body, max(30, self._width - len(margin)))
                body = f"\n{' ' * len(margin)}".join(wrapped)
                body = body.replace(name, typer.style(name, fg="cyan"), 1)
            yield self._styled(margin, dim=True) + body
        yield ""

    def _styled(self, text: str, bold: bool | None = None, dim: bool | None = None) -> str:
        return typer.style(text, bold=bold, dim=dim) if self._terminal else text
