"""DiscordChatExporter's HTML export. Its dates follow the locale, so times come from the ids."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from adapters.discord import ids
from adapters.exports.chat import Numbered, Reading
from adapters.exports.discord import oldest_first, speaker, time_of
from adapters.exports.html_stream import entries
from adapters.html_text import attribute, text_of
from adapters.media import media_of_file
from engine.messages import Kind, Media, Message
from engine.spoilers import conceal

# Older exports name the author and the parent in a group's heading, before its first message.
_START = re.compile(rb"""<div\s[^<>]{0,300}?(?:chatlog__message-group|data-message-id=)""")
_PARENT = re.compile(r"scrollToMessage\(event,\s*'?(\d+)")
_DISCRIMINATOR = re.compile(r"#(\d{4})$")


class _Author(NamedTuple):
    id: str = ""
    name: str = ""
    kind: Kind = Kind.MESSAGE
    is_bot: bool = False


def recognises(head: bytes) -> bool:
    return b"chatlog" in head or b"preamble__" in head


def read(reading: Reading) -> Iterator[Numbered]:
    reading.is_export("Discord HTML", ids.NAME)
    return oldest_first(_messages(reading))


def _messages(reading: Reading) -> Iterator[Numbered]:
    pieces = entries(reading, reading.path, _START)
    heading = [text_of(node) for node in next(pieces).css(".preamble__entry")[:2]]
    reading.origin.title = " / ".join(heading) or reading.origin.title
    author, parent, number = _Author(), None, 0
    for entry in pieces:
        if named := entry.css_first("span[data-user-id]"):
            author = _author(entry, named)
            link = entry.css_first(".chatlog__reply-link, .chatlog__reference-link")
            answered = _PARENT.search(attribute(link, "onclick"))
            parent = answered[1] if answered else None
        node = entry.css_first("[data-message-id]")
        if node is None:
            continue
        number += 1
        message_id = attribute(node, "data-message-id")
        if time := time_of(message_id):
            marked, kind = _content(node, author)
            text, spoilers = conceal(marked)
            message = Message(
                message_id, time, author.id, author.name, text, parent,
                kind=kind, spoilers=spoilers, media=_media(node),
            )  # fmt: skip
            yield number, message
        else:
            reading.skipped["unreadable message"] += 1
        parent = None


def _media(node: LexborNode) -> Media | None:
    found = node.css_first(".chatlog__attachment :is(a, source), .chatlog__sticker")
    if found is None:
        return None
    address = attribute(found, "href") or attribute(found, "src")
    return media_of_file(address) if address else Media.STICKER


def _author(entry: LexborHTMLParser, named: LexborNode) -> _Author:
    tag = entry.css_first(".chatlog__author-tag, .chatlog__bot-tag, .chatlog__bot-label")
    username = _DISCRIMINATOR.sub("", full_name := attribute(named, "title"))
    # A real bot keeps a discriminator of its own.
    is_webhook = tag is not None and full_name in (username, f"{username}#0000")
    user = attribute(named, "data-user-id")
    author, kind = speaker(user, username, tag is not None, is_webhook)
    return _Author(author, text_of(named), kind, tag is not None)


def _content(node: LexborNode, author: _Author) -> tuple[str, Kind]:
    lines, kind = [], author.kind
    for found in node.css(
        ".chatlog__content, .chatlog__forwarded-content, .chatlog__system-notification-content"
    ):
        if "system-notification" in attribute(found, "class"):
            return " ".join([author.name, *found.text().split()]), Kind.SYSTEM
        for mark in found.css(".chatlog__edited-timestamp"):
            mark.decompose()
        lines.append(text_of(found))
    if author.is_bot and not any(lines):
        cards = node.css(".chatlog__embed-title, .chatlog__embed-description")
        lines, kind = list(map(text_of, cards)), Kind.BOT if cards else kind
    return "\n".join(filter(None, lines)), kind
