"""Reads the words out of a Telegram message."""

from typing import Any

import telegram

# The fields of a rich message, at any depth, that hold words or further blocks.
_INLINE_FIELDS = ("summary", "text", "alternative_text", "expression", "caption", "credit")
_BLOCK_FIELDS = ("blocks", "items", "cells")


def text_of(message: telegram.Message) -> str:
    """Empty for a sticker, a bare photo, or a kind of message that is newer than this code."""
    question = message.poll.question if message.poll else ""
    rich = message.api_kwargs.get("rich_message")
    return message.text or message.caption or question or _rich_text(rich)


def _rich_text(node: Any, separator: str = "") -> str:
    if isinstance(node, list):
        # A list inside a list of blocks is a table's row.
        return separator.join(_rich_text(child, " " if separator else "") for child in node)
    if isinstance(node, dict):
        inline = (_rich_text(node.get(field)) for field in _INLINE_FIELDS)
        blocks = (_rich_text(node.get(field), "\n") for field in _BLOCK_FIELDS)
        return "\n".join(text for text in (*inline, *blocks) if text)
    return node if isinstance(node, str) else ""
