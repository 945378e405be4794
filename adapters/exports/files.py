"""Opens a chat file and picks its reader."""

import re
from collections.abc import Callable, Iterator
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from adapters.exports import concertchat, csv_chat, irc, jsonl
from adapters.exports.chat import (
    BadLine,
    Choices,
    Note,
    Numbered,
    Origin,
    Reading,
    checked,
    counted,
)
from adapters.exports.lines import read_lines
from adapters.exports.tables import HEADER_WITHIN_LINES
from engine.errors import UserError
from engine.messages import Kind, Message

SUPPORTED = (
    "Telegram Desktop JSON or HTML, DiscordChatExporter JSON or HTML, Element JSON, "
    "ConcertChat XML, a CSV with time, author and text columns, chat JSONL, or an IRC log"
)
_HEAD_BYTES = 1 << 16
_EXPORT_KEY = re.compile(
    rb'"(?:messages|chats|left_chats|personal_information|contacts)"\s*:\s*[\[{]'
)
_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")  # zip and xlsx, gzip, xls


def read_chat(
    path: Path,
    note: Note = lambda _: None,
    advance: Callable[[int], None] = lambda _: None,
    choices: Choices = Choices(),  # noqa: B008  (frozen)
    origin: Origin | None = None,
) -> Iterator[Message]:
    """Stream the file's messages, and fill in `origin`.

    `advance` hears of the bytes as they are read and `note`, at the end, of each kind of oddity.
    """
    reading = Reading(path, choices, advance, origin or Origin(path.stem))
    total = notices = 0
    system = Kind.SYSTEM  # an enum is slow to look up
    try:
        for message in checked(reading, _read(reading)):
            total += 1
            notices += message.kind is system
            yield message
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}; give the path of a chat file") from None
    except UnicodeError:
        raise UserError(f"{path}: not {choices.encoding} text; save it as UTF-8") from None
    if not total:
        raise UserError(f"{path}: {_summary(reading, total, notices)}; give a chat that has some")
    if reading.origin.format:
        note(f"{path}: {_summary(reading, total, notices)}")
    for oddity in reading.oddities.describe():
        note(f"{path}, {oddity}")


def _summary(reading: Reading, total: int, notices: int) -> str:
    read = counted(total - notices, "message")
    if notices:
        read += f" and {counted(notices, 'system line')}"
    skipped = ", ".join(counted(count, noun) for noun, count in reading.skipped.items())
    return f"{reading.origin.format}, read {read}, skipped {skipped or 'nothing'}"


def _read(reading: Reading) -> Iterator[Numbered]:
    # The readers of JSON and HTML are imported here, as their parsers take time to load.
    if reading.path.is_dir():
        if not (reading.path / "result.json").is_file():
            from adapters.exports import telegram_html

            if not (pages := telegram_html.pages_in(reading)):
                raise UserError(f"{reading.path}: no Telegram export here; give {SUPPORTED}")
            yield from telegram_html.read(reading, pages)
            return
        reading.path /= "result.json"
    with BufferedReader(reading.path.open("rb", buffering=0), _HEAD_BYTES) as file:
        head = file.peek().removeprefix(b"\xef\xbb\xbf").lstrip()
        if head.startswith(_ARCHIVES):
            cause = "an archive or a workbook; unpack it or save it as CSV, and give"
            raise UserError(f"{reading.path}: {cause} {SUPPORTED}")
        is_json = head.startswith(b"{") and _EXPORT_KEY.search(head) and not jsonl.opens(head)
        if (is_json or head.startswith(b"<")) and not file.seekable():
            raise UserError(f"{reading.path}: an export cannot be piped in; give the file")
        if is_json:
            yield from _json_export(reading, file)
        elif head.startswith(b"<") and (marked_up := _marked_up(reading, file, head)):
            yield from marked_up
        else:
            yield from _by_line(reading, file)


def _json_export(reading: Reading, file: BinaryIO) -> Iterator[Numbered]:
    from adapters.exports import discord_json, element, telegram_json
    from adapters.exports.json_stream import JsonExport

    export = JsonExport(reading, file)
    if discord_json.recognises(export):
        return discord_json.read(reading, export)
    if element.recognises(export):
        return element.read(reading, export)
    if telegram_json.recognises(export):
        return telegram_json.read(reading, export)
    raise UserError(f"{reading.path}: not a chat that Unbraid reads; give {SUPPORTED}")


def _marked_up(reading: Reading, file: BinaryIO, head: bytes) -> Iterator[Numbered] | None:
    from adapters.exports import discord_html, telegram_html

    if concertchat.recognises(head):
        return concertchat.read(reading, file)
    if telegram_html.recognises(head):
        return telegram_html.read(reading, [reading.path])
    return discord_html.read(reading) if discord_html.recognises(head) else None


def _by_line(reading: Reading, file: BinaryIO) -> Iterator[Numbered]:
    path = reading.path
    advice = ", or name its encoding, as in --encoding cp1252 or --encoding utf-16"
    lines = read_lines(path, file, reading.choices.encoding, reading.advance, advice)
    opening = []
    try:
        for line in lines:
            opening.append(line)
            if line.strip():
                break
        else:
            raise UserError(f"{path}: the file is empty; give a chat with at least one message")
    except BadLine as error:
        raise UserError(f"{error}. Unbraid reads {SUPPORTED}") from None
    if jsonl.recognises(opening[-1]):
        return jsonl.read(path, chain(opening, lines), reading.oddities)
    if irc.recognises(opening[-1]):
        return irc.read(path, chain(opening, lines), reading.oddities)
    first = len(opening)
    opening += islice(lines, HEADER_WITHIN_LINES)
    if csv_chat.recognises(opening):
        return csv_chat.read(reading, chain(opening, lines))
    raise BadLine(path, first, f"not a chat that Unbraid reads; give {SUPPORTED}")
