"""Turns a view into the contents of Matrix messages."""

import html
import json
import re
import struct
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from adapters.matrix.permalinks import permalink
from adapters.matrix.traits import TRAITS
from adapters.matrix.translation import Json
from adapters.splitting import split
from engine.i18n import _, speaking
from engine.views import Image, Paragraph, Post, Span, Style, View

# An event holds 65,536 bytes. Encryption adds a third, and the envelope a little more.
MAX_CONTENT_BYTES = 40_000
_TAGS = {Style.BOLD: "strong", Style.ITALIC: "em", Style.CODE: "code"}
# Clients turn addresses and Matrix ids into links, previews and pills, except inside <code>.
_LINKABLE = re.compile(r"@room|[\w\]][.:][^\W\d]|://|\d\.\d+\.\d|[@#!+]\S{1,255}:\S")
_INDENT = re.compile(r"^ {2,}|(?<=\n) +")


def notices(view: View, via: str) -> list[dict[str, Any]]:
    """The view's text, in as many messages as it needs."""
    hints = [
        Paragraph((Span(f"{button.label}: "), Span(TRAITS.prefix + button.command, Style.CODE)))
        for button in view.buttons
        if button.command
    ]
    paragraphs = [*view.paragraphs, *hints]
    if not paragraphs:
        return []
    # nio encrypts JSON with non-ASCII characters escaped, so that is what must be measured.
    parts = split(paragraphs, lambda part: len(json.dumps(_notice(part, via))) <= MAX_CONTENT_BYTES)
    return [_notice(part, via) for part in parts]


def picture(image: Image, url: str, keys: Json | None) -> dict[str, Any]:
    """The message for an uploaded image; `keys` decrypt it, in an encrypted room."""
    width, height = struct.unpack(">II", image.png[16:24])
    return {
        "msgtype": "m.image",
        "body": image.description,
        "info": {"mimetype": "image/png", "size": len(image.png), "w": width, "h": height},
        "m.mentions": {},
        **({"file": {**keys, "url": url}} if keys else {"url": url}),
    }


def placement(post: Post, first: bool) -> dict[str, Any]:
    """The relation that puts a part in the post's thread, and makes the first part a reply."""
    reply_to = post.in_reply_to if first else None
    relation: dict[str, Any] = {}
    if post.lane:
        relation = {"rel_type": "m.thread", "event_id": post.lane, "is_falling_back": not reply_to}
    if parent := reply_to or post.lane:
        relation["m.in_reply_to"] = {"event_id": parent}
    return {"m.relates_to": relation} if relation else {}


def blanking(event_id: str, language: str) -> dict[str, Any]:
    """An edit that hides a message."""
    with speaking(language):
        # Translators: takes the place of a post of the bot.
        return editing(event_id, {"msgtype": "m.notice", "body": _("(removed)"), "m.mentions": {}})


def editing(event_id: str, content: Json) -> dict[str, Any]:
    relation = {"rel_type": "m.replace", "event_id": event_id}
    return {**content, "m.new_content": content, "m.relates_to": relation}


def _notice(paragraphs: Sequence[Paragraph], via: str) -> dict[str, Any]:
    # Not "> " for quotes: at the start of a reply, clients drop such lines.
    lines = (("│ " if p.quote else "") + "".join(s.text for s in p.spans) for p in paragraphs)
    blocks = []
    for quoted, group in groupby(paragraphs, key=lambda paragraph: paragraph.quote):
        block = "<br>".join("".join(_markup(span, via) for span in p.spans) for p in group)
        blocks.append(f"<blockquote>{block}</blockquote>" if quoted else block)
    return {
        "msgtype": "m.notice",
        "body": "\n".join(lines),
        "format": "org.matrix.custom.html",
        "formatted_body": "".join(blocks),
        "m.mentions": {},  # without it, older push rules ping on names and on @room
        "com.beeper.linkpreviews": [],  # "no previews", for the clients and bridges that read it
    }


def _markup(span: Span, via: str) -> str:
    escape = html.escape if span.style is Style.CODE else _inert
    text = "".join(map(escape, re.split(r"(\s+)", span.hidden or span.text)))
    text = _INDENT.sub(lambda spaces: "&nbsp;" * len(spaces[0]), text).replace("\n", "<br>")
    if tag := _TAGS.get(span.style):
        text = f"<{tag}>{text}</{tag}>"
    if span.hidden:
        text = f"<span data-mx-spoiler>{text}</span>"
    url = permalink(span.link, via) if span.link else None
    return f'<a href="{url}">{text}</a>' if url else text


def _inert(word: str) -> str:
    return f"<code>{html.escape(word)}</code>" if _LINKABLE.search(word) else html.escape(word)
