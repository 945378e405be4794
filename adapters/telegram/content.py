"""Reads the words, and the kind of media, out of a Telegram message."""

from collections.abc import Sequence
from typing import Any

import telegram

from engine.messages import Media
from engine.spoilers import Concealed, conceal, mark, mark_ranges

# The fields of a rich message, at any depth, that hold words or further blocks.
_INLINE_FIELDS = ("summary", "text", "alternative_text", "expression", "caption", "credit")
_BLOCK_FIELDS = ("blocks", "items", "cells")
# By a message's field. An animation is also given as a document, so it comes first.
_MEDIA = {
    "photo": Media.PICTURE,
    "animation": Media.GIF,
    "video": Media.VIDEO,
    "video_note": Media.VIDEO,
    "voice": Media.VOICE,
    "audio": Media.AUDIO,
    "sticker": Media.STICKER,
    "document": Media.FILE,
    "location": Media.LOCATION,
    "contact": Media.CONTACT,
    "poll": Media.POLL,
}


def media_of(message: telegram.Message) -> Media | None:
    return next((media for field, media in _MEDIA.items() if getattr(message, field)), None)


def text_of(message: telegram.Message) -> Concealed:
    """Empty for a sticker, a bare photo, or a kind of message that is newer than this code."""
    question = message.poll.question if message.poll else ""
    rich = message.api_kwargs.get("rich_message")
    text = _marked(message.text or "", message.entities)
    caption = _marked(message.caption or "", message.caption_entities)
    return conceal(text or caption or question or _rich_text(rich))


def _marked(text: str, entities: Sequence[telegram.MessageEntity]) -> str:
    def characters(units: int) -> int:
        """Telegram counts in UTF-16 units."""
        return len(encoded[: 2 * units].decode("utf-16-le", "surrogatepass"))

    encoded = text.encode("utf-16-le", "surrogatepass")
    spoilers = (each for each in entities if each.type == telegram.MessageEntity.SPOILER)
    ranges = [(characters(each.offset), characters(each.offset + each.length)) for each in spoilers]
    return mark_ranges(text, ranges)


def _rich_text(node: Any, separator: str = "") -> str:
    if isinstance(node, list):
        # A list inside a list of blocks is a table's row.
        return separator.join(_rich_text(child, " " if separator else "") for child in node)
    if isinstance(node, dict):
        inline = (_rich_text(node.get(field)) for field in _INLINE_FIELDS)
        blocks = (_rich_text(node.get(field), "\n") for field in _BLOCK_FIELDS)
        words = "\n".join(text for text in (*inline, *blocks) if text)
        return mark(words) if node.get("type") == "spoiler" else words
    return node if isinstance(node, str) else ""
