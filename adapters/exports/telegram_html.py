"""Telegram Desktop's HTML export: one page, a chat's folder, or a whole account's."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

from adapters.exports.chat import Numbered, Reading
from adapters.exports.choosing import Listed, choose_chat
from adapters.exports.html_stream import entries
from adapters.exports.times import zoned
from adapters.html_text import attribute, text_of
from adapters.telegram import ids
from engine.messages import Media, Message
from engine.spoilers import conceal

_START = re.compile(rb"""<div\s[^<>]{0,200}\bid=["']?message-?\d""")
_PAGE = re.compile(r"messages(\d*)\.html")
_PARENT = re.compile(r"#go_to_message(-?\d+)")
_DATE = re.compile(r"(\d\d)\.(\d\d)\.(\d{4}) (\d\d:\d\d:\d\d)(?: UTC([+-]\d\d:\d\d))?")
_VIA_BOT = re.compile(r"\s+via @\w+$")
# By a class of the element that shows the media, or that stands for it if it was not exported.
_MEDIA = {
    "photo_wrap": Media.PICTURE,
    "media_photo": Media.PICTURE,
    "animated_wrap": Media.GIF,
    "video_file_wrap": Media.VIDEO,
    "media_video": Media.VIDEO,
    "media_voice_message": Media.VOICE,
    "media_audio_file": Media.AUDIO,
    "sticker_wrap": Media.STICKER,
    "media_file": Media.FILE,
    "media_location": Media.LOCATION,
    "media_live_location": Media.LOCATION,
    "media_contact": Media.CONTACT,
    "media_poll": Media.POLL,
}
_MEDIA_TITLES = {"Sticker": Media.STICKER, "Animation": Media.GIF}


def recognises(head: bytes) -> bool:
    return b"page_wrap" in head and b"page_body" in head


def pages_in(reading: Reading) -> list[Path]:
    """The pages of the chat in a folder, in order."""
    if pages := _pages(reading.path):
        return pages
    chats = []
    for folder in sorted(reading.path.glob("chats/*/")):
        if pages := _pages(folder):
            title = _title(next(entries(reading, pages[0], _START)))
            chats.append((Listed((folder.name,), title), pages))
    return choose_chat(reading, chats)


def _pages(folder: Path) -> list[Path]:
    names = ((_PAGE.fullmatch(page.name), page) for page in folder.glob("messages*.html"))
    return [page for _, page in sorted((int(name[1] or 1), page) for name, page in names if name)]


def _title(heading: LexborHTMLParser) -> str:
    return text_of(heading.css_first(".page_header .text"))


def read(reading: Reading, pages: Sequence[Path]) -> Iterator[Numbered]:
    reading.is_export("Telegram HTML", ids.NAME)
    reading.origin.member_ids = False
    is_alone = _PAGE.fullmatch(pages[0].name) and not reading.choices.further_files
    if is_alone and (others := len(_pages(pages[0].parent)) - len(pages)):
        reading.skipped["neighbouring page"] = others
    name, number = "Deleted Account", 0
    for page in pages:
        for entry in entries(reading, page, _START):
            node = entry.css_first("div.message")
            if node is None:
                reading.origin.title = _title(entry) or reading.origin.title
                continue
            message_id = attribute(node, "id").removeprefix("message")
            if "service" in attribute(node, "class"):
                _notice(reading, node, message_id)
                continue
            number += 1
            # Messages in a row by one author name them once. A forward's own name lies deeper.
            if named := text_of(node.css_first(".message > .body > .from_name")):
                name = _VIA_BOT.sub("", named)
            if (time := _time(reading, node, number)) is None:
                reading.skipped["undated message"] += 1
                continue
            answered = _PARENT.search(attribute(node.css_first(".reply_to a"), "href"))
            parent = answered[1] if answered else None
            said = node.css_first(".body > .text") or node.css_first(".question")
            text, spoilers = conceal(text_of(said))
            media = _media(node.css_first(".media_wrap > *"))
            message = Message(
                message_id, time, name, name, text, parent, spoilers=spoilers, media=media
            )
            yield number, message


def _media(shown: LexborNode | None) -> Media | None:
    if shown is None:
        return None
    media = next(filter(None, map(_MEDIA.get, attribute(shown, "class").split())), None)
    # A sticker or an animation that was not exported has the class of a photo or a video.
    return _MEDIA_TITLES.get(text_of(shown.css_first(".title")), media)


def _notice(reading: Reading, node: LexborNode, notice_id: str) -> None:
    """A notice has no time or author here. One with a negative id only heads a new day."""
    if " created topic «" in node.text():
        reading.lane_roots[notice_id] = notice_id
    if not notice_id.startswith("-"):
        reading.skipped["notice"] += 1


def _time(reading: Reading, node: LexborNode, number: int) -> datetime | None:
    written = _DATE.match(attribute(node.css_first("div.date"), "title"))
    if written is None:
        return None
    day, month, year, clock, zone = written.groups("")
    try:
        time = datetime.fromisoformat(f"{year}-{month}-{day}T{clock}{zone}")
        return zoned(time, number, reading.oddities)
    except (OverflowError, ValueError):
        return None
