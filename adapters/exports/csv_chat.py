"""A chat as a table with time, author and text columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from adapters.exports import discord_csv, jsonl, tables
from adapters.exports.chat import BadLine, Numbered, Reading
from adapters.exports.times import read_times
from engine.errors import UserError

# The rows are held in memory, since the last of them can change how the first is read.
MAX_ROWS = 1_048_576  # as many as a spreadsheet holds

_COLUMNS = {
    "time": ("time", "timestamp", "datetime", "date time", "sent", "sent at", "created at", "date"),
    "date": ("date", "day"),
    "author": (
        "author",
        "from",
        "sender",
        "speaker",
        "username",
        "user",
        "nickname",
        "nick",
        "name",
    ),
    "text": ("text", "message", "content", "body", "utterance"),
    "id": ("id", "message id"),
    "reply_to": ("reply to", "reply to id", "in reply to", "reply to message id"),
    "room": ("room",),
    "lane": ("lane",),
    "kind": ("kind",),
    "admin": ("admin",),
    "author id": ("author id",),
    # With "author id", this marks a table written by DiscordChatExporter.
    "attachments": ("attachments",),
}
_REQUIRED = ("time", "author", "text")
_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0+")
_ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")
_TIME_OF_DAY = re.compile(r"\d\d?(?::\d\d|\.\d\d\.\d\d$)")


def recognises(opening: Sequence[str]) -> bool:
    lines = (part for line in opening for part in line.splitlines())
    return tables.find_header(lines, _COLUMNS, _REQUIRED) is not None


def read(reading: Reading, lines: Iterable[str]) -> Iterator[Numbered]:
    reading.origin.format = "CSV"
    rows: list[tables.Row] = []
    for row in tables.rows(reading.path, lines, _COLUMNS, _REQUIRED):
        if len(rows) == MAX_ROWS:
            raise UserError(f"{reading.path}: over {MAX_ROWS:,} rows; split it, or use chat JSONL")
        rows.append(row)
    reading.origin.shared_ids = all("id" in cells for _, cells in rows[:1])
    is_discord = any({"author id", "attachments"} <= cells.keys() for _, cells in rows[:1])
    if is_discord:
        discord_csv.describe(reading)
    times = list(read_times(reading, [(line, _time_cell(cells)) for line, cells in rows]))
    numbered = list(enumerate(zip(rows, times, strict=True), 1))
    if times and times[0] > times[-1] and all(a >= b for a, b in pairwise(times)):
        reading.oddities.add("the newest message comes first, so read from the end", rows[0][0])
        numbered.reverse()
    for number, ((line, cells), time) in numbered:
        if is_discord:
            cells |= discord_csv.fields_of(cells, time)
        try:
            ids = {"id": _id(cells.get("id", str(number))), "reply_to": _id(cells.get("reply_to"))}
            message = jsonl.message_of(cells | ids, time)
            if author := _id(cells.get("author id")):
                message = replace(message, author=author)
            yield line, message
        except ValueError as error:
            raise BadLine(reading.path, line, str(error)) from None


def _time_cell(cells: dict[str, str]) -> str:
    time, date = cells["time"], cells.get("date", "")
    return f"{date} {time}" if date not in ("", time) and _TIME_OF_DAY.match(time) else time


def _id(cell: str | None) -> str:
    if _ROUNDED_NUMBER.fullmatch(cell or ""):
        raise ValueError(f"a spreadsheet rounded the id to {cell}; format the column as text")
    whole = _WHOLE_NUMBER.fullmatch(cell or "")
    return whole[1] if whole else cell or ""
