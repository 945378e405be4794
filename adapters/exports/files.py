"""Opens a chat file and picks its reader."""

import re
from collections.abc import Callable, Iterator
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from adapters.exports import concertchat, csv_chat, irc, jsonl, telegram
from adapters.exports.chat import (
    BadLine,
    Choices,
    Note,
    Numbered,
    Origin,
    OtherFile,
    Reading,
    checked,
    counted,
)
from adapters.exports.lines import NAME_ENCODING, leniently, read_lines, strictly
from adapters.exports.merging import merged
from adapters.exports.tables import HEADER_WITHIN_LINES
from adapters.exports.times import NO_ZONE
from adapters.telegram.ids import NAME as TELEGRAM
from engine.errors import UserError
from engine.messages import Kind, Message

SUPPORTED = (
    "Telegram Desktop JSON or HTML, DiscordChatExporter JSON, HTML or CSV, Element JSON, "
    "ConcertChat XML, a CSV with time, author and text columns, chat JSONL, or an IRC log"
)
_HEAD_BYTES = 1 << 16
_EXPORT_KEY = re.compile(
    rb'"(?:messages|chats|left_chats|personal_information|contacts)"\s*:\s*[\[{]'
)
_DISCORD_TEXT = re.compile(r"={10,}\s+Guild: ")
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
    # A file's name need not be valid text.
    reading.origin.title = reading.origin.title.encode(errors="replace").decode()
    total = notices = 0
    system = Kind.SYSTEM  # an enum is slow to look up
    try:
        for message in checked(reading, _read(reading)):
            total += 1
            notices += message.kind is system
            yield message
    except OSError as error:
        raise UserError(
            f"{error.filename or path}: {error.strerror}; give the path of a chat file"
        ) from None
    except UnicodeError:
        raise UserError(f"{path}: not {choices.encoding} text; save it as UTF-8") from None
    if not total:
        raise UserError(f"{path}: {_summary(reading, total, notices)}; give a chat that has some")
    reading.origin.has_zone &= NO_ZONE not in reading.oddities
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
    given = (reading.path, *reading.choices.further_files)
    paths = [part for path in given for part in _parts(path)]
    is_one = paths == [reading.path]
    entries = _read_one(reading) if is_one else merged(reading, paths, _read_one)
    first = list(islice(entries, 1))  # by which the platform is known
    entries = chain(first, entries)
    return telegram.in_lanes(reading, entries) if reading.origin.platform == TELEGRAM else entries


def _parts(path: Path) -> list[Path]:
    """The files of a folder. Telegram's and Element's exports are folders themselves."""
    if not path.is_dir() or (_is_telegram_folder(path) and len(list(path.glob("*.json"))) < 2):
        return [path]
    shown = sorted(each for each in path.iterdir() if not each.name.startswith("."))
    found = [each for each in shown if each.is_file() or _is_telegram_folder(each)]
    if not (found := found + sorted(path.glob("*/export.json"))):
        raise UserError(f"{path}: no export in this folder; give {SUPPORTED}")
    return found


def _is_telegram_folder(path: Path) -> bool:
    names = ("result.json", "messages.html", "messages[0-9]*.html", "chats/*/messages*.html")
    return any(any(path.glob(pattern)) for pattern in names)


def _read_one(reading: Reading) -> Iterator[Numbered]:
    # The readers of JSON and HTML are imported here, as their parsers take time to load.
    if reading.path.is_dir():
        if not (reading.path / "result.json").is_file():
            from adapters.exports import telegram_html

            yield from telegram_html.read(reading, telegram_html.pages_in(reading))
            return
        reading.path /= "result.json"
    with BufferedReader(reading.path.open("rb", buffering=0), _HEAD_BYTES) as file:
        head = file.peek().removeprefix(b"\xef\xbb\xbf").lstrip()
        if head.startswith(_ARCHIVES):
            cause = "an archive or a workbook; unpack it or save it as CSV, and give"
            raise OtherFile(f"{reading.path}: {cause} {SUPPORTED}")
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
    raise OtherFile(f"{reading.path}: not a chat that Unbraid reads; give {SUPPORTED}")


def _marked_up(reading: Reading, file: BinaryIO, head: bytes) -> Iterator[Numbered] | None:
    from adapters.exports import discord_html, telegram_html

    if concertchat.recognises(head):
        return concertchat.read(reading, file)
    if telegram_html.recognises(head):
        return telegram_html.read(reading, [reading.path])
    return discord_html.read(reading) if discord_html.recognises(head) else None


def _by_line(reading: Reading, file: "BufferedReader[Any]") -> Iterator[Numbered]:
    path, encoding = reading.path, reading.choices.encoding
    rest = read_lines(path, file, encoding, reading.advance)
    opening = []
    for line in rest:
        opening.append(line)
        if line.strip():
            break
    else:
        raise OtherFile(f"{path}: the file is empty; give a chat with at least one message")
    first = len(opening)
    opening += islice(rest, HEADER_WITHIN_LINES)
    if _DISCORD_TEXT.match("".join(opening[first - 1 : first + 1])):
        cause = "DiscordChatExporter's plain text, which has no ids or replies"
        raise OtherFile(f"{path}: {cause}; export the channel as JSON (-f Json)")
    if irc.recognises(opening):
        return irc.read(reading, leniently(reading, chain(opening, rest)))
    lines = strictly(path, chain(opening, rest), encoding, f", or {NAME_ENCODING}")
    if jsonl.recognises(opening[first - 1]):
        return jsonl.read(path, lines, reading.oddities)
    if csv_chat.recognises(opening):
        return csv_chat.read(reading, lines)
    try:
        list(islice(lines, len(opening)))
    except BadLine as error:
        raise OtherFile(f"{error}. Unbraid reads {SUPPORTED}") from None
    raise OtherFile(f"{path}, line {first}: not a chat that Unbraid reads; give {SUPPORTED}")
