"""Turns Matrix events, as plain decrypted JSON, into Unbraid's events.

Senders choose an event's content freely, so no field's type is taken on trust.
"""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from urllib.parse import unquote

from adapters.commands import as_command
from adapters.matrix.spoilers import marked_text
from adapters.matrix.traits import TRAITS
from engine.events import (
    PIN,
    Deleted,
    Edited,
    Event,
    MemberBanned,
    MemberJoined,
    MemberLeft,
    Reacted,
)
from engine.messages import Kind, Media, Message
from engine.spoilers import conceal

Json = Mapping[str, Any]

PREFIX = "matrix:"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LAST_MILLISECOND = 253_370_764_800_000  # the year 9999, where datetime ends
_PROFILES = ("m.per_message_profile", "com.beeper.per_message_profile")
_FILES = {
    "m.image": Media.PICTURE,
    "m.video": Media.VIDEO,
    "m.audio": Media.AUDIO,
    "m.file": Media.FILE,
}
_QUOTED_LINES = re.compile(r"\A(?:>(?: [^\n]*)?\n)+\n?")
_USER_LINK = re.compile(r"https://matrix\.to/#/((?:@|%40)[^\s\"'<>/?]+)")


class Words(NamedTuple):
    text: str = ""
    mentions: tuple[str, ...] = ()
    spoilers: tuple[str, ...] = ()


def room_of(matrix_id: str) -> str:
    return PREFIX + matrix_id


def matrix_id_of(room: str) -> str:
    return room.removeprefix(PREFIX)


def object_at(value: Any, *path: str) -> Json:
    """The JSON object at the end of a path of keys; empty if there is none."""
    for key in path:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value if isinstance(value, Mapping) else {}


def text_at(value: Any, *path: str) -> str:
    """The string at the end of a path of keys; empty if there is none."""
    return _text(object_at(value, *path[:-1]).get(path[-1]))


def time_of(event: Json) -> datetime:
    stamp = event.get("origin_server_ts")
    milliseconds = min(max(stamp, 0), _LAST_MILLISECOND) if isinstance(stamp, int) else 0
    return _EPOCH + timedelta(milliseconds=milliseconds)


def translate(event: Json, room: str, name_of: Callable[[str], str | None]) -> Event | None:
    """What an event means to Unbraid, if anything. `name_of` gives a member's display name."""
    if not text_at(event, "event_id") or not text_at(event, "sender"):
        return None
    content = object_at(event, "content")
    match event.get("type"):
        case "m.room.message" | "m.sticker" if isinstance(content.get("body"), str):
            is_edit = text_at(content, "m.relates_to", "rel_type") == "m.replace"
            return _edit(event, room) if is_edit else _message(event, room, name_of)
        case "m.reaction":
            return _reaction(event, room)
        case "m.room.pinned_events" if event.get("state_key") == "":
            return _pin(event, room)
        case "m.room.redaction":
            # Before room version 11 only the outer field is checked by servers, so it comes first.
            target = text_at(event, "redacts") or text_at(content, "redacts")
            return Deleted(room, (target,)) if target else None
        case "m.room.member":
            return membership_change(event, room)
    return None


def membership_change(event: Json, room: str) -> Event | None:
    member = text_at(event, "state_key")
    before = text_at(event, "unsigned", "prev_content", "membership")
    after = text_at(event, "content", "membership")
    # A new name or avatar comes as a second "join".
    if event.get("type") != "m.room.member" or not member or before == after:
        return None
    if after == "join":
        return MemberJoined(room, member, time_of(event))
    if after == "ban":
        return MemberBanned(room, member, time_of(event))
    return MemberLeft(room, member) if after == "leave" and before == "join" else None


def words(event: Json) -> Words:
    """What a message says, without the quotation of its parent."""
    content = object_at(event, "content")
    if event.get("type") == "m.sticker":
        return Words()
    return _words(content, is_reply=bool(object_at(content, "m.relates_to", "m.in_reply_to")))


def _message(event: Json, room: str, name_of: Callable[[str], str | None]) -> Event | None:
    msgtype = text_at(event, "content", "msgtype")
    if msgtype == "m.key.verification.request":
        return None
    relation = object_at(event, "content", "m.relates_to")
    in_thread = relation.get("rel_type") == "m.thread"
    # A fallback points at the thread's latest message, which the author did not choose.
    is_fallback = in_thread and relation.get("is_falling_back") is True
    author = event["sender"]
    text, mentions, spoilers = words(event)
    message = Message(
        id=event["event_id"],
        time=time_of(event),
        author=author,
        name=name_of(author) or author.removeprefix("@").partition(":")[0],
        text=text,
        reply_to=None if is_fallback else text_at(relation, "m.in_reply_to", "event_id") or None,
        room=room,
        lane=text_at(relation, "event_id") if in_thread else "",
        kind=Kind.BOT if msgtype == "m.notice" else Kind.MESSAGE,
        mentions=mentions,
        spoilers=spoilers,
        media=_media(event, msgtype),
    )
    # A relay's account speaks for many, so a command from one of them would decide for all.
    relayed = any(object_at(event, "content", key) for key in _PROFILES)
    return as_command(message, TRAITS.prefixes) if msgtype == "m.text" and not relayed else message


def _media(event: Json, msgtype: str) -> Media | None:
    if event.get("type") == "m.sticker":
        return Media.STICKER
    if msgtype == "m.audio" and "org.matrix.msc3245.voice" in object_at(event, "content"):
        return Media.VOICE
    return Media.LOCATION if msgtype == "m.location" else _FILES.get(msgtype)


def _edit(event: Json, room: str) -> Edited | None:
    original = text_at(event, "content", "m.relates_to", "event_id")
    content = object_at(event, "content", "m.new_content")
    if not original or not isinstance(content.get("body"), str):
        return None
    return Edited(room, original, time_of(event), event["sender"], *_words(content, is_reply=False))


def _pin(event: Json, room: str) -> Reacted | None:
    """The event lists every pinned message, so the new one is told by the list before it."""
    now = object_at(event, "content").get("pinned")
    before = object_at(event, "unsigned", "prev_content").get("pinned")
    if not isinstance(now, list) or not now or (isinstance(before, list) and now[-1] in before):
        return None
    return Reacted(room, target, event["sender"], PIN) if (target := _text(now[-1])) else None


def _reaction(event: Json, room: str) -> Reacted | None:
    relation = object_at(event, "content", "m.relates_to")
    target, emoji = text_at(relation, "event_id"), text_at(relation, "key")
    if relation.get("rel_type") != "m.annotation" or not target or not emoji:
        return None
    return Reacted(room, target, event["sender"], emoji, id=event["event_id"])


def _words(content: Json, is_reply: bool) -> Words:
    text = text_at(content, "body")
    html = text_at(content, "formatted_body")
    # Current clients add no quotation, so one that their HTML shows to be typed is kept.
    if is_reply and (not html or "<mx-reply>" in html):
        text = _QUOTED_LINES.sub("", text)
    # The body of a file is its name, unless a different name is given: then it is a caption.
    if text_at(content, "msgtype") in _FILES and text_at(content, "filename") in ("", text):
        text = ""
    marked = marked_text(html)
    text, spoilers = conceal(text if marked is None else marked)
    listed = object_at(content, "m.mentions").get("user_ids")
    if "m.mentions" not in content:
        listed = [unquote(link) for link in _USER_LINK.findall(html.rpartition("</mx-reply>")[2])]
    mentions = map(_text, listed) if isinstance(listed, list) else ()
    users = dict.fromkeys(user for user in mentions if user.startswith("@"))
    return Words(text, tuple(users), spoilers)


def _text(value: Any) -> str:
    # JSON can spell half of a surrogate pair, which nothing downstream could encode.
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
