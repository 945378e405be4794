"""Telegram Desktop's JSON export, of one chat or of a whole account."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from adapters.exports.chat import MemberNotice, Numbered, Reading
from adapters.exports.choosing import Listed, choose_chat
from adapters.exports.json_stream import JsonExport, objects, part, string
from adapters.exports.times import zoned
from adapters.telegram import ids
from engine.messages import Kind, Media, Message
from engine.spoilers import conceal, mark

_CHANNEL = re.compile(r"channel[0-9]+")
_ACCOUNT_LISTS = ("chats.list", "left_chats.list")
_CHAT_PATHS = {f"{name}.item" for name in _ACCOUNT_LISTS}
_DETAIL_PATHS = {f"{chat}.{key}" for chat in _CHAT_PATHS for key in ("id", "name", "type")}
_MESSAGE_PATHS = {f"{chat}.messages.item" for chat in _CHAT_PATHS}
# Around 2020, an id had its kind added as a multiple of this: 1 a user, 2 a group or channel.
_KIND_SHIFT = 1 << 32
# The fields of a rich message, at any depth, that hold words or blocks, in the order shown.
_WORD_FIELDS = ("title", "author", "text", "formula", "source", "description")
_BLOCK_FIELDS = ("block", "blocks", "items", "rows", "cells", "articles", "caption", "credit")
# By the value of "media_type", and otherwise by a field's name.
_MEDIA_TYPES = {
    "animation": Media.GIF,
    "video_file": Media.VIDEO,
    "video_message": Media.VIDEO,
    "voice_message": Media.VOICE,
    "audio_file": Media.AUDIO,
    "sticker": Media.STICKER,
}
_MEDIA_FIELDS = {
    "photo": Media.PICTURE,
    "file": Media.FILE,
    "location_information": Media.LOCATION,
    "contact_information": Media.CONTACT,
    "poll": Media.POLL,
}
_TELEGRAM_ITSELF = "777000"  # older exports name it as the sender of a channel's posts


@dataclass
class _Chat:
    details: dict[str, Any] = field(default_factory=dict)
    path: str = "messages"
    start: int = 0  # among the messages of all chats at that path
    stop: int | None = None

    @property
    def room(self) -> str:
        number, kind = self.details.get("id"), string(self.details.get("type"))
        if type(number) is not int or not kind.endswith(("group", "channel")):
            return ""
        number = number % _KIND_SHIFT if number >= 2 * _KIND_SHIFT else number
        return ids.room_of(-number) if kind == "private_group" else ids.supergroup_room(number)

    def listed(self) -> Listed:
        known = (string(self.details.get("id")), self.room, self.room.partition(":")[2])
        return Listed(known, string(self.details.get("name")))


def recognises(export: JsonExport) -> bool:
    if "messages" not in export.header:
        return any(name in export.header for name in _ACCOUNT_LISTS)
    is_dated = not export.first.keys().isdisjoint(("date", "date_unixtime"))
    return is_dated or not export.first or export.first.get("type") == "unsupported"


def read(reading: Reading, export: JsonExport) -> Iterator[Numbered]:
    reading.is_export("Telegram JSON", ids.NAME)
    chats = [_Chat(export.header)] if "messages" in export.header else _account(export)
    chat = choose_chat(reading, [(chat.listed(), chat) for chat in chats])
    origin = reading.origin
    origin.title, origin.room = chat.listed().name or origin.title, chat.room
    # Outside supergroups and channels, each account numbers the messages for itself.
    origin.shared_ids = chat.details.get("type") not in ("private_group", "personal_chat")
    itself = f"channel{chat.details.get('id')}"
    for number, entry in export.entries(chat.path, chat.start, chat.stop):
        if time := _time(entry, number, reading):
            origin.member_notices += _member_notices(entry, time)
            message = _message(entry, number, time, itself)
            if entry.get("action") == "topic_created":
                reading.lane_roots[message.id] = message.id
            elif _is_channel_post(entry, itself):
                reading.lane_roots[message.id] = ids.comments_lane(message.id)
            yield number, message
        elif entry.get("type") == "unsupported":
            reading.skipped["unsupported message"] += 1
        else:
            reading.skipped["undated message"] += 1


def _account(export: JsonExport) -> list[_Chat]:
    chats: list[_Chat] = []
    counts: Counter[str] = Counter()
    for path, event, value in export.events():
        if path in _MESSAGE_PATHS:
            if event not in ("map_key", "end_map", "end_array"):
                counts[chats[-1].path] += 1
                chats[-1].stop = counts[chats[-1].path]
        elif path in _DETAIL_PATHS:
            chats[-1].details[path.rpartition(".")[2]] = value
        elif path in _CHAT_PATHS and event == "start_map":
            chats.append(_Chat({}, f"{path}.messages", counts[f"{path}.messages"]))
    return [chat for chat in chats if chat.stop]


def _time(entry: dict[str, Any], number: int, reading: Reading) -> datetime | None:
    try:
        if "date_unixtime" in entry:
            return datetime.fromtimestamp(float(entry["date_unixtime"]), UTC)
        return zoned(datetime.fromisoformat(entry["date"]), number, reading.oddities)
    except (KeyError, OSError, OverflowError, TypeError, ValueError):
        return None


def _is_channel_post(entry: dict[str, Any], itself: str) -> bool:
    """Telegram forwards each post to the channel's discussion group, in the channel's name."""
    if "saved_from" not in entry and entry.get("forwarded_from", False) != entry.get("from"):
        return False
    sender = _sender(entry.get("from_id"))
    return sender != itself and (sender == _TELEGRAM_ITSELF or bool(_CHANNEL.fullmatch(sender)))


def _message(entry: dict[str, Any], number: int, time: datetime, itself: str) -> Message:
    message_id = string(entry.get("id")) or str(number)
    is_notice = entry.get("type") == "service"
    who = "actor" if is_notice else "from"
    name = string(entry.get(who)) or "Deleted Account"
    author = _sender(entry.get(f"{who}_id")) or name
    admin = author == itself
    if _CHANNEL.fullmatch(author):
        author = ids.signed_author(author, string(entry.get("author")), is_the_group=admin)
    is_here = entry.get("reply_to_peer_id", itself) == itself
    answered = string(entry.get("reply_to_message_id")) if is_here else ""
    parts = entry.get("text_entities") or entry.get("text")
    text, spoilers = conceal(
        _words(entry.get("text") or parts)
        or _words(entry.get("rich_message"))
        or _words(part(entry.get("poll")).get("question"))
        or _words(part(entry.get("todo_list")).get("title"))
    )
    if is_notice:
        action = string(entry.get("action")).replace("_", " ")
        text = " ".join(filter(None, (f"{name}:", action, string(entry.get("title")), text)))
    named = (string(each["user_id"]) for each in objects(parts) if "user_id" in each)
    return Message(
        id=message_id,
        time=time,
        author=author,
        name=name,
        text=text,
        reply_to=answered or None,
        kind=Kind.SYSTEM if is_notice else Kind.MESSAGE,
        mentions=tuple(dict.fromkeys(named)),
        admin=admin,
        spoilers=spoilers,
        media=None if is_notice else _media(entry),
    )


def _media(entry: dict[str, Any]) -> Media | None:
    if _MEDIA_FIELDS.keys().isdisjoint(entry):
        return None
    by_field = next(media for name, media in _MEDIA_FIELDS.items() if name in entry)
    return _MEDIA_TYPES.get(string(entry.get("media_type")), by_field)


def _member_notices(entry: dict[str, Any], time: datetime) -> list[MemberNotice]:
    action, names = string(entry.get("action")), entry.get("members")
    if action.startswith("join_group"):
        return [MemberNotice(time, True, _sender(entry.get("actor_id")))]
    if action in ("invite_members", "remove_members") and isinstance(names, list):
        return [MemberNotice(time, action == "invite_members", name=string(name)) for name in names]
    return []


def _sender(value: Any) -> str:
    if type(value) is int:
        kind, number = divmod(value, _KIND_SHIFT)
        return f"channel{number}" if kind == 2 else str(number if kind == 1 else value)
    return string(value).removeprefix("user")


def _words(node: Any, separator: str = "") -> str:
    """The text of a string, a list of parts, or the blocks of a rich message, spoilers marked."""
    if isinstance(node, str):
        return node
    if isinstance(node, list):
        return separator.join(filter(None, map(_words, node)))
    if not isinstance(node, dict):
        return ""
    lines = [_words(node[key]) for key in _WORD_FIELDS if key in node]
    lines += [_words(node[key], "\n") for key in _BLOCK_FIELDS if key in node]
    words = "\n".join(filter(None, lines))
    return mark(words) if node.get("type") == "spoiler" else words
