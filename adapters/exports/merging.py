"""Reads several exports of one chat as one: parts, overlapping periods, and a channel's threads."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from adapters.exports.chat import Numbered, Origin, OtherFile, Reading, counted
from adapters.exports.choosing import Listed, choose_chat
from engine.errors import UserError
from engine.messages import Message

Reader = Callable[[Reading], Iterator[Numbered]]


class _Part(NamedTuple):
    reading: Reading
    first: Message


def merged(reading: Reading, paths: Sequence[Path], read: Reader) -> Iterator[Numbered]:
    """Held in memory, since any file can add to or change what another says."""
    parts = _of_one_chat(reading, list(_exports_among(reading, paths, read)))
    chats, readings = [], []
    for part in parts:
        readings.append(each := _reading_of(reading, part.reading.path))
        chats.append([message for _, message in read(each)])
    _describe(reading, parts, [each.origin for each in readings])
    # An export that reaches further was made later, and has the later edits.
    chats.sort(key=lambda chat: max(message.time for message in chat))
    if not reading.origin.shared_ids:
        chats = _renumbered(chats)
    messages = _latest_versions(reading, chats)
    if repeats := sum(map(len, chats)) - len(messages):
        reading.skipped["repeated message"] += repeats
    kept = (message for message in messages.values() if message.id not in reading.deleted)
    return enumerate(sorted(kept, key=_order), 1)


def _reading_of(whole: Reading, path: Path) -> Reading:
    """It shares the whole's counts, lanes and deletions."""
    return replace(whole, path=path, origin=Origin(""))


def _exports_among(whole: Reading, paths: Sequence[Path], read: Reader) -> Iterator[_Part]:
    """Looks at the start of each file. One that was named must be an export."""
    named, refusals, found = {whole.path, *whole.choices.further_files}, [], False
    for path in paths:
        if path.is_fifo():
            raise UserError(f"{path}: an export cannot be piped in; give the file")
        reading = Reading(path, whole.choices, lambda _: None, Origin(""))
        try:
            first = next(read(reading), None)
            if not reading.origin.platform:
                cause = "only exports of Telegram, Discord and Element are read together"
                raise OtherFile(f"{path}: {cause}; give this file by itself")
        except OtherFile as error:
            if path in named:
                raise
            refusals.append(error)
            whole.skipped["other file"] += 1
            continue
        if first:
            found = True
            yield _Part(reading, first[1])
    if not found:
        raise refusals[0] if refusals else UserError(f"{whole.path}: holds no messages")


def _of_one_chat(whole: Reading, parts: Sequence[_Part]) -> list[_Part]:
    chats: dict[str, list[_Part]] = defaultdict(list)
    # A channel gives its name to the whole, rather than one of its threads.
    for part in sorted(parts, key=lambda part: bool(part.first.lane)):
        origin, other = part.reading.origin, parts[0].reading
        if origin.format != other.origin.format:
            raise UserError(
                f"{part.reading.path} is {origin.format} and {other.path} is "
                f"{other.origin.format}; give exports of one format"
            )
        chats[origin.room or origin.title].append(part)
    if len(chats) == 1:
        return next(iter(chats.values()))
    listed = [
        (Listed((key, key.rpartition("/")[2]), chat[0].reading.origin.title), chat)
        for key, chat in chats.items()
    ]
    return choose_chat(whole, listed)


def _describe(whole: Reading, parts: Sequence[_Part], origins: Sequence[Origin]) -> None:
    origin, first = whole.origin, origins[0]
    whole.is_export(f"{first.format} in {counted(len(parts), 'file')}", first.platform)
    origin.title, origin.room = first.title or origin.title, first.room
    origin.shared_ids, origin.member_ids = first.shared_ids, first.member_ids
    origin.member_notices += sorted({notice for each in origins for notice in each.member_notices})
    origin.hidden_until = max(filter(None, (each.hidden_until for each in origins)), default=None)


def _renumbered(chats: Sequence[Sequence[Message]]) -> list[list[Message]]:
    """Where each file has its own ids, a message is known by its time and author."""
    # Older tables give the minute only, in which a member often writes twice.
    is_exact = any(message.time.second for chat in chats for message in chat)
    numbers: dict[tuple[object, ...], str] = {}
    renumbered = []
    for chat in chats:
        seen: Counter[tuple[object, ...]] = Counter()
        ids = {}
        for message in chat:
            key = (message.time, message.author, is_exact or message.text)
            seen[key] += 1
            ids[message.id] = numbers.setdefault((key, seen[key]), str(len(numbers) + 1))
        renumbered.append(
            [replace(m, id=ids[m.id], reply_to=ids.get(m.reply_to or "")) for m in chat]
        )
    return renumbered


def _latest_versions(whole: Reading, chats: Iterable[Sequence[Message]]) -> dict[str, Message]:
    messages: dict[str, Message] = {}
    for chat in chats:
        for message in chat:
            known = messages.get(message.id, message)
            if known.time != message.time and known.text != message.text:
                raise UserError(
                    f"{whole.path}: two files give the id {message.id!r} to different messages;"
                    " give exports of one chat, made by one account"
                )
            # A thread's export can repeat the channel's message that it was started on.
            if known.lane or message.lane != message.id:
                parent = message.reply_to or known.reply_to
                is_whole = parent == message.reply_to
                messages[message.id] = message if is_whole else replace(message, reply_to=parent)
    return messages


def _order(message: Message) -> tuple[datetime, int, str]:
    """Ids that are numbers order the messages of one second."""
    number = message.id if message.id.isdigit() else ""
    return message.time, len(number), number
