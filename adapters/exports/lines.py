"""The lines of a text file."""

from collections.abc import Callable, Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import BinaryIO

from adapters.exports.chat import BadLine

MAX_LINE_CHARACTERS = 16_000_000


def read_lines(
    path: Path,
    file: BinaryIO,
    encoding: str = "utf-8-sig",
    advance: Callable[[int], None] = lambda _: None,
    advice: str = "",
) -> Iterator[str]:
    # Only a line feed ends a line: IRC ids are line numbers, and texts hold stray returns.
    with TextIOWrapper(file, encoding, errors="surrogateescape", newline="\n") as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARACTERS:
                cause = f"longer than {MAX_LINE_CHARACTERS:,} characters"
                raise BadLine(path, number, f"{cause}; put one message on each line")
            try:
                advance(len(line.encode()))
            except UnicodeEncodeError:
                name = "UTF-8" if encoding == "utf-8-sig" else encoding
                cause = f'not {name}; save the file as UTF-8 (in Excel, "CSV UTF-8"){advice}'
                raise BadLine(path, number, cause) from None
            yield line
