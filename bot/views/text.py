"""Small pieces of views, and members' words made fit to show."""

import re
from collections.abc import Sequence
from datetime import datetime

from engine.messages import Message
from engine.text.clipping import clip
from engine.views import MessageRef, Paragraph, Span, Style, View
from storage.messages import Stored

NAME_LENGTH = 32
# Control characters can drive a terminal, and direction overrides can reorder the bot's own words.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str) -> str:
    """On one line, a member's text cannot pose as the next line of a view."""
    return " ".join(_UNSAFE.sub(" ", text).split())


def name_of(message: Message) -> str:
    return clip(one_line(message.name), NAME_LENGTH) or "someone"


def words_of(message: Message) -> str:
    return one_line(message.text) or "(no text)"


def reference(message: Message) -> MessageRef:
    return MessageRef(message.room, message.id, message.lane)


def number_of(stored: Stored) -> Span:
    return Span(f"#{stored.number}", link=reference(stored.message))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def some_of(names: Sequence[str], total: int) -> str:
    return ", ".join(names) + (f" +{total - len(names)}" if total > len(names) else "")


def day(time: datetime, now: datetime) -> str:
    return f"{time:%a} {time.day} {time:%b}" + (f" {time.year}" if time.year != now.year else "")


def moment(time: datetime, now: datetime) -> str:
    """`time` in the zone of `now`, with its day unless that is today."""
    time = time.astimezone(now.tzinfo)
    return f"{time:%H:%M}" if time.date() == now.date() else f"{day(time, now)} {time:%H:%M}"


def bold(text: str) -> Span:
    return Span(text, Style.BOLD)


def italic(text: str) -> Span:
    return Span(text, Style.ITALIC)


def code(text: str) -> Span:
    return Span(text, Style.CODE)


def line(*parts: Span | str) -> Paragraph:
    return Paragraph(tuple(Span(part) if isinstance(part, str) else part for part in parts if part))


def say(*parts: Span | str) -> View:
    """A view of one line."""
    return View((line(*parts),))
