"""CSV tables as spreadsheets save them: any usual separator, title rows, blank rows."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from io import StringIO
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from adapters.exports.chat import BadLine
from adapters.exports.lines import MAX_LINE_CHARACTERS, read_lines, strictly
from engine.errors import UserError

HEADER_WITHIN_LINES = 50
_SEPARATORS = ",;\t|"

# Each column's name, then the headings that may stand for it, the preferred one first.
Columns = Mapping[str, Sequence[str]]
Row = tuple[int, dict[str, str]]  # its line in the file, and its cells by column


class Header(NamedTuple):
    line: int
    separator: str
    width: int
    places: dict[str, int]


def read_table(path: Path, columns: Columns, required: Collection[str]) -> Iterator[Row]:
    """The rows of a file, for example with `{"text": ["text", "message"]}` as its columns."""
    try:
        with path.open("rb") as file:
            yield from rows(path, strictly(path, read_lines(path, file)), columns, required)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}; give the path of a CSV file") from None


def rows(
    path: Path, lines: Iterable[str], columns: Columns, required: Collection[str]
) -> Iterator[Row]:
    # Excel for the Mac can end rows with a lone carriage return.
    lines = (part for line in lines for part in StringIO(line, newline=""))
    opening = list(islice(lines, HEADER_WITHIN_LINES))
    header = find_header(opening, columns, required)
    if header is None:
        raise UserError(f"{path}: no header row; add one with the columns {', '.join(required)}")
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    body = chain(opening[header.line :], lines)
    reader = csv.reader(body, delimiter=header.separator, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[header.width :]):
                raise BadLine(path, line, "more cells than headings; put the text in double quotes")
            cells += [""] * (header.width - len(cells))
            row = {name: cells[place].strip() for name, place in header.places.items()}
            # Tables that were pasted together repeat their header.
            if any(row.values()) and not all(_is_heading(row[n], columns[n]) for n in required):
                yield line, row
            line = header.line + reader.line_num + 1
    except csv.Error:
        cause = 'a quote is not closed where its cell ends; write "" for a quote inside a cell'
        raise BadLine(path, line, cause) from None


def find_header(lines: Iterable[str], columns: Columns, required: Collection[str]) -> Header | None:
    """The first line that names every required column, which also shows the separator."""
    for number, line in enumerate(islice(lines, HEADER_WITHIN_LINES), 1):
        found = []
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:100_000]], delimiter=separator), [])
            headings = [_plain(cell) for cell in cells]
            places = {}
            for name, spellings in columns.items():
                if known := [each for each in map(_plain, spellings) if each in headings]:
                    places[name] = headings.index(known[0])
            if places.keys() >= set(required):
                found.append(Header(number, separator, len(cells), places))
        if found:
            return max(found, key=lambda header: len(header.places))
    return None


def _is_heading(cell: str, spellings: Sequence[str]) -> bool:
    return _plain(cell) in map(_plain, spellings)


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())
