"""Small pieces of views, and members' words made safe to show."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from engine.i18n import _, ngettext
from engine.messages import Message
from engine.redaction import NAMELESS
from engine.spoilers import LABEL, labelled, uncover
from engine.text.clipping import clip
from engine.views import MessageRef, Paragraph, Span, Style, View
from storage.messages import Stored

NAME_LENGTH = 32
EXCERPT_LENGTH = 300  # a short excerpt can grow to this once its spoilers are back in it
# Control characters can drive a terminal, and direction overrides can reorder the bot's own words.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str) -> str:
    """On one line, a member's text cannot pose as the next line of a view."""
    return " ".join(_UNSAFE.sub(" ", labelled(text)).split()).replace(LABEL, _(LABEL))


def spans_of(text: str, spoilers: Sequence[str], style: Style = Style.PLAIN) -> list[Span]:
    """A piece of a line, with the spaces at its ends. Only here do hidden words enter a view."""
    # The "|" at each end stops `one_line` from stripping those spaces.
    parts = [one_line(f"|{part}|")[1:-1] for part in uncover(text, spoilers)]
    return [
        Span(_(LABEL), hidden=part) if at % 2 else Span(part, style)
        for at, part in enumerate(parts)
        if part
    ]


def quote(
    text: str,
    spoilers: Sequence[str],
    length: int = EXCERPT_LENGTH,
    link: MessageRef | None = None,
) -> list[Span]:
    """A member's text, or an excerpt of it, cut to length. Its spoilers stay spoilers."""
    spans = spans_of(_UNSAFE.sub(" ", text).strip(), spoilers) or [Span(_("(no text)"))]
    whole = "".join(span.hidden or span.text for span in spans)
    if len(whole) > length:
        spans = _cut(spans, len(clip(whole, length)) - 1)
    # One link is enough, and a tap on a spoiler should only uncover it.
    at = next((at for at, span in enumerate(spans) if not span.hidden and span.text.strip()), 0)
    spans[at] = replace(spans[at], link=link)
    return spans


def _cut(spans: Sequence[Span], length: int) -> list[Span]:
    """The first `length` characters, and an ellipsis."""
    span, *rest = spans
    words = span.hidden or span.text
    if rest and len(words) < length:
        return [span, *_cut(rest, length - len(words))]
    end = words[:length] + "…"
    return [replace(span, hidden=end) if span.hidden else replace(span, text=end)]


def quote_of(message: Message, length: int, link: MessageRef | None = None) -> list[Span]:
    return quote(message.text, message.spoilers, length, link)


def length_of(message: Message) -> int:
    """The length of the message when it is quoted whole."""
    return sum(len(span.hidden or span.text) for span in quote_of(message, sys.maxsize))


def name_of(message: Message) -> str:
    return clip(one_line(message.name), NAME_LENGTH) or _(NAMELESS)


def words_of(message: Message) -> str:
    """For a title, where a spoiler is only named."""
    return one_line(message.text) or _("(no text)")


def reference(message: Message) -> MessageRef:
    return MessageRef(message.room, message.id, message.lane)


def number_of(stored: Stored) -> Span:
    return Span(f"#{stored.number}", link=reference(stored.message))


def counted(count: int, noun: str) -> str:
    """English only, and so for the command line and the log."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def some_of(names: Sequence[str], total: int) -> str:
    return ", ".join(names) + (f" +{total - len(names)}" if total > len(names) else "")


def bold(text: str) -> Span:
    return Span(text, Style.BOLD)


def italic(text: str) -> Span:
    return Span(text, Style.ITALIC)


def code(text: str) -> Span:
    return Span(text, Style.CODE)


def line(*parts: str | Span | Sequence[Span]) -> Paragraph:
    pieces = (Span(part) if isinstance(part, str) else part for part in parts if part)
    return Paragraph(
        tuple(span for each in pieces for span in ([each] if isinstance(each, Span) else each))
    )


def say(*parts: str | Span | Sequence[Span]) -> View:
    """A view of one line."""
    return View((line(*parts),))


def message_count(count: int) -> str:
    """For a list of facts. Inside a sentence, the whole sentence needs plural forms."""
    return ngettext("{count} message", "{count} messages", count)


def people_count(count: int) -> str:
    return ngettext("{count} person", "{count} people", count)


def dotted(*facts: str) -> str:
    """Facts side by side, without the empty ones."""
    return " · ".join(filter(None, facts))


def heading(title: str, *facts: str) -> Paragraph:
    return line(bold(title), *(f" · {fact}" for fact in facts if fact))
