"""Telegram's ids and links, as the rest of the bot spells them."""

import re
from collections.abc import Mapping

from engine.views import MessageRef

NAME = "telegram"
# The Bot API writes the id of a supergroup or channel as this, minus its id in links and exports.
_CHANNEL_BASE = -(10**12)
_COMMENTS = "post:"
_SIGNED = re.compile(r"(channel[0-9]+):(.*)", re.S)
_PERMALINK = re.compile(
    r"(?:https?://)?(?:t|telegram)\.me/(?:c/(?P<channel>\d{1,18})|(?P<username>[a-z]\w+))"
    r"(?:/(?P<topic>\d{1,10}))?/(?P<id>\d{1,10})/?(?:\?(?P<query>\S*))?",
    re.ASCII | re.IGNORECASE,
)


def room_of(chat: int) -> str:
    return f"{NAME}:{chat}"


def chat_of(room: str) -> int:
    return int(room.removeprefix(f"{NAME}:"))


def supergroup_room(number: int) -> str:
    """The room of a supergroup or channel, from its id in links and exports."""
    return room_of(_CHANNEL_BASE - number)


def is_supergroup(room: str) -> bool:
    return chat_of(room) < _CHANNEL_BASE


def channel_author(chat: int) -> str:
    """Who wrote a message sent as a channel or group, as Telegram Desktop's exports spell it."""
    return f"channel{_CHANNEL_BASE - chat}"


def signed_author(account: str, signature: str | None, is_the_group: bool) -> str:
    """Several people write as one group or channel, and only their signatures tell them apart.

    A group's bare id is left to what formats 0001 and 0002 stored under it for all its admins.
    """
    return f"{account}:{signature or ''}" if signature or is_the_group else account


def split_author(author: str) -> tuple[str, str]:
    """The account and the signature of a `signed_author`. Any other author is its own account."""
    signed = _SIGNED.fullmatch(author)
    return (signed[1], signed[2]) if signed else (author, "")


def comments_lane(post: int | str) -> str:
    """The lane of a channel's post and its comments. A forum topic's lane is a bare number."""
    return f"{_COMMENTS}{post}"


def post_of(lane: str) -> str:
    """The post's id in a `comments_lane`, and empty for any other lane."""
    return lane.removeprefix(_COMMENTS) if lane.startswith(_COMMENTS) else ""


def is_number(text: str) -> bool:
    """Whether Telegram could have given out this id. Imported history can hold others."""
    return text.isascii() and text.isdigit()


def part_id(room: str, chat: int, message: int) -> str:
    """Each chat numbers its own messages, so a post outside its room also names its chat."""
    return str(message) if room == room_of(chat) else f"{chat}:{message}"


def locate(room: str, part: str) -> tuple[int, int]:
    """The chat and the message behind a `part_id`."""
    chat, _, message = part.rpartition(":")
    return int(chat) if chat else chat_of(room), int(message)


def permalink(message: MessageRef, usernames: Mapping[str, str]) -> str | None:
    """None in a basic group, which has no links. `usernames` holds those of public rooms."""
    channel = _CHANNEL_BASE - chat_of(message.room)
    if channel <= 0 or not is_number(message.id):
        return None
    return f"https://t.me/{usernames.get(message.room) or f'c/{channel}'}/{message.id}"


def parse_permalink(text: str, usernames: Mapping[str, str]) -> MessageRef | None:
    link = _PERMALINK.fullmatch(text.strip())
    # With `comment`, the id is that of a channel's post and not of the message meant.
    if link is None or "comment=" in (link["query"] or ""):
        return None
    if link["channel"]:
        room = supergroup_room(int(link["channel"]))
    else:
        rooms = {username.lower(): room for room, username in usernames.items()}
        room = rooms.get(link["username"].lower(), "")
    # Links give the General topic the number 1; its messages have none.
    lane = "" if link["topic"] in (None, "1") else link["topic"]
    return MessageRef(room, link["id"], lane) if room else None
