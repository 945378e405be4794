"""Opens a chat file and picks its reader."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

from adapters.exports import irc, jsonl
from adapters.exports.chat import BadLine, Note, Oddities, checked
from engine.errors import UserError
from engine.messages import Message

MAX_LINE_CHARACTERS = 16_000_000


def read_chat(
    path: Path, note: Note = lambda _: None, advance: Callable[[int], None] = lambda _: None
) -> Iterator[Message]:
    """Stream the file's messages.

    `advance` hears of the bytes as they are read and `note`, at the end, of each kind of oddity.
    """
    oddities = Oddities()
    try:
        # Only a line feed ends a line: IRC ids are line numbers, and texts hold stray returns.
        with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="\n") as file:
            lines = _lines(path, file, advance)
            opening = []
            for line in lines:
                opening.append(line)
                if line.strip():
                    break
            else:
                raise UserError(f"{path}: the file is empty; give a chat with at least one message")
            for reader in (jsonl, irc):
                if reader.recognises(opening[-1]):
                    break
            else:
                cause = "not a chat that Unbraid reads; give chat JSONL or an IRC log"
                raise BadLine(path, len(opening), cause)
            yield from checked(path, reader.read(path, chain(opening, lines), oddities), oddities)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}; give the path of a chat file") from None
    for oddity in oddities.describe():
        note(f"{path}, {oddity}")


def _lines(path: Path, file: TextIO, advance: Callable[[int], None]) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_LINE_CHARACTERS:
            cause = f"longer than {MAX_LINE_CHARACTERS:,} characters; put one message on each line"
            raise BadLine(path, number, cause)
        try:
            advance(len(line.encode()))
        except UnicodeEncodeError:
            raise BadLine(path, number, "not UTF-8; save the file as UTF-8") from None
        yield line
