"""The lines of a text file."""

from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader, TextIOWrapper
from pathlib import Path

from adapters.exports.chat import DEFAULT_ENCODING, BadLine, Reading
from engine.errors import UserError

MAX_LINE_CHARACTERS = 16_000_000
MAX_DAMAGED_SHARE = 0.01  # of a log's lines
NAME_ENCODING = "name its encoding, as in --encoding cp1252 or --encoding utf-16"
_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"


def read_lines(
    path: Path,
    file: BufferedReader,
    encoding: str = DEFAULT_ENCODING,
    advance: Callable[[int], None] = lambda _: None,
) -> Iterator[str]:
    """Bytes that do not decode stay as surrogates, for `strictly` or `leniently` to judge."""
    # A file has one kind of line end: IRC ids are line numbers, and texts hold stray returns.
    head = file.peek().rstrip()
    newline = "\r" if b"\r" in head and b"\n" not in head else "\n"
    with TextIOWrapper(file, encoding, errors="surrogateescape", newline=newline) as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARACTERS:
                cause = f"longer than {MAX_LINE_CHARACTERS:,} characters"
                raise BadLine(path, number, f"{cause}; put one message on each line")
            advance(len(line.encode(errors="replace")))
            yield line


def strictly(
    path: Path, lines: Iterable[str], encoding: str = DEFAULT_ENCODING, advice: str = ""
) -> Iterator[str]:
    """Refuses the first line that did not decode."""
    for number, line in enumerate(lines, 1):
        if _is_damaged(line):
            name = "UTF-8" if encoding == DEFAULT_ENCODING else encoding
            cause = f'not {name}; save the file as UTF-8 (in Excel, "CSV UTF-8"){advice}'
            raise BadLine(path, number, cause)
        yield line


def leniently(reading: Reading, lines: Iterable[str]) -> Iterator[str]:
    """Replaces what did not decode, since IRC servers cut long lines in mid-character."""
    number = damaged_lines = replaced = 0
    for number, line in enumerate(lines, 1):
        if _is_damaged(line):
            mended = line.encode(errors="surrogateescape").decode(errors="replace")
            count = mended.count(_REPLACEMENT) - line.count(_REPLACEMENT)
            reading.oddities.add(f"an unreadable character, read as {_REPLACEMENT}", number, count)
            line, damaged_lines, replaced = mended, damaged_lines + 1, replaced + count
        yield line
    is_named = reading.choices.encoding != DEFAULT_ENCODING
    if replaced > 1 and damaged_lines > MAX_DAMAGED_SHARE * number and not is_named:
        raise UserError(
            f"{reading.path}: not UTF-8 on {damaged_lines:,} of {number:,} lines; {NAME_ENCODING},"
            " or add --encoding utf-8 to replace what cannot be read"
        )


def _is_damaged(line: str) -> bool:
    try:
        line.encode()
    except UnicodeEncodeError:
        return True
    return False
