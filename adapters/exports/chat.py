"""What every reader returns, and the checks that every chat passes through."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from engine.errors import UserError
from engine.messages import Message

Note = Callable[[str], None]
Numbered = tuple[int, Message]  # with its line in the file, counted from one


class BadLine(UserError):
    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{path}, line {line}: {cause}")


class Oddities:
    """Counts what was read in a way that the user should hear of, to say each kind once."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first_lines: dict[str, int] = {}

    def add(self, what: str, line: int) -> None:
        self._counts[what] += 1
        self._first_lines.setdefault(what, line)

    def describe(self) -> Iterator[str]:
        for what, count in self._counts.items():
            more = f" and {count - 1:,} more" if count > 1 else ""
            yield f"line {self._first_lines[what]}{more}: {what}"


def checked(path: Path, lines: Iterable[Numbered], oddities: Oddities) -> Iterator[Message]:
    """Messages whose ids are unique in their room, and whose replies point backwards."""
    seen: dict[str, dict[str, tuple[int, int]]] = {}
    latest: dict[str, datetime] = {}
    for line, message in lines:
        room = seen.setdefault(message.room, {})
        content = hash((message.time, message.author, message.text, message.reply_to))
        if message.id in room:
            first_line, first_content = room[message.id]
            if content != first_content:
                cause = f"id {message.id!r} is also on line {first_line}; give each its own id"
                raise BadLine(path, line, cause)
            oddities.add("an exact repeat of an earlier message, read once", line)
            continue
        if message.reply_to is not None and message.reply_to not in room:
            oddities.add("a reply to no earlier message, read as unmarked", line)
            message = replace(message, reply_to=None)
        if message.time < latest.get(message.room, message.time):
            oddities.add("a time before the previous message's, kept in the file's order", line)
        latest[message.room] = message.time
        room[message.id] = (line, content)
        yield message
