"""Turns a view into the messages that show it."""

import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby

from adapters.splitting import split
from adapters.telegram.ids import permalink
from engine.views import Image, Paragraph, Span, Style, View

MAX_TEXT = 4096
MAX_CAPTION = 1024
MAX_ALERT = 200
# Telegram drops entities past 100, and with them the guard on a name. It also adds its own.
MAX_ENTITIES = 90

_TAGS = {Style.PLAIN: "", Style.BOLD: "b", Style.ITALIC: "i", Style.CODE: "code"}
# What Telegram would make a ping or a command of, even where the next span supplies the name.
_LIVE = re.compile(r"@(?!\s)|(?<![A-Za-z0-9/])/(?![\s/])")
# What Telegram may add an entity for: a tag, an address or a number.
_DETECTED = re.compile(r"[#$]\d*[^\W\d]|\w\.\w|://|\d{4}")
_WORD_JOINER = "\u2060"
# Telegram removes or refuses these, which could join a harmless "@" to the name after it.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\u2028-\u202e\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Part:
    """One Telegram message: text, or a picture with its caption."""

    html: str
    png: bytes | None = None

    @property
    def fits_photo(self) -> bool:
        """Whether Telegram takes the picture as a photo. Any other goes as a file."""
        png = self.png or b""
        width, height = struct.unpack(">II", png[16:24])
        slim = max(width, height) > 20 * min(width, height)
        return len(png) <= 10_000_000 and width + height <= 10_000 and not slim


def render(view: View, usernames: Mapping[str, str]) -> list[Part]:
    """At least one part. `usernames` holds those of public rooms, for the permalinks."""
    pictures = [_picture(view.image)] if view.image else []
    texts = [
        Part(_html(page, usernames))
        for page in _pages(view.paragraphs, MAX_TEXT, usernames)
        if _shown(page, usernames).strip()
    ]
    return [*pictures, *texts] or [Part("…")]


def alert_text(view: View) -> str | None:
    """The view as the text of a pop-up, if it loses nothing that way."""
    text = _UNPRINTABLE.sub(" ", view.plain_text()).strip()
    rich = view.buttons or view.image or view.references() or _has_spoiler(view.paragraphs)
    return text if not rich and 0 < _units(text) <= MAX_ALERT else None


def _picture(image: Image) -> Part:
    caption = _pages([Paragraph((Span(image.description),))], MAX_CAPTION, {})[0]
    return Part(_html(caption, {}), image.png)


def _pages(
    paragraphs: Sequence[Paragraph], limit: int, usernames: Mapping[str, str]
) -> list[list[Paragraph]]:
    def fits(page: Sequence[Paragraph]) -> bool:
        shown, entities = _shown(page, usernames), _html(page, usernames).count("</")
        if _has_spoiler(page):
            # If its entity were dropped, a spoiler would stand in the clear.
            entities += len(_DETECTED.findall(shown))
        return _units(shown) <= limit and entities <= MAX_ENTITIES

    return split(paragraphs, fits)


def _has_spoiler(paragraphs: Sequence[Paragraph]) -> bool:
    return any(span.hidden for paragraph in paragraphs for span in paragraph.spans)


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _shown(page: Sequence[Paragraph], usernames: Mapping[str, str]) -> str:
    """The text that is left once Telegram has parsed the markup."""
    return re.sub("&(?:lt|gt|amp);", "&", re.sub("<[^>]*>", "", _html(page, usernames)))


def _html(page: Sequence[Paragraph], usernames: Mapping[str, str]) -> str:
    blocks = []
    for quote, paragraphs in groupby(page, lambda paragraph: paragraph.quote):
        lines = ("".join(_span(span, usernames) for span in line.spans) for line in paragraphs)
        blocks.append(_tagged("blockquote" if quote else "", "\n".join(lines)))
    return "\n".join(blocks)


def _span(span: Span, usernames: Mapping[str, str]) -> str:
    text = _UNPRINTABLE.sub(" ", span.hidden or span.text)
    tag = "tg-spoiler" if span.hidden else _TAGS[span.style]
    url = span.link and permalink(span.link, usernames)
    if url or span.hidden:
        # Neither can hold code, so here an invisible character does the guarding.
        label = escape(_LIVE.sub(rf"\g<0>{_WORD_JOINER}", text), quote=False)
        return _tagged(
            "" if tag == "code" else tag, f'<a href="{url}">{label}</a>' if url else label
        )
    runs = [(True, text)] if tag == "code" else _runs(text)
    return "".join(_tagged("code" if live else tag, escape(run, quote=False)) for live, run in runs)


def _runs(text: str) -> Iterator[tuple[bool, str]]:
    """Marks the words to be set as code, in which Telegram finds no names or commands."""
    if not _LIVE.search(text):
        yield False, text
        return
    # Each word is tested with the space after it, so that a lone "/" stays as it is.
    words = re.findall(r"\S+\s?|\s+", text)
    for live, run in groupby(words, lambda word: bool(_LIVE.search(word))):
        joined = "".join(run)
        guarded = joined.rstrip() if live else ""
        yield True, guarded
        yield False, joined[len(guarded) :]


def _tagged(tag: str, html: str) -> str:
    return f"<{tag}>{html}</{tag}>" if tag and html else html
