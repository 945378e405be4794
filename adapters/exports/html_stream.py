"""Cuts an HTML export into its messages, so that a page of any size is parsed in small pieces."""

import re
from collections.abc import Iterator
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from adapters.exports.chat import Reading
from engine.errors import UserError

MAX_ENTRY_BYTES = 16_000_000
# This bounds the nesting too, whose cost to the parser grows with its square.
MAX_ENTRY_TAGS = 20_000
_CHUNK = 1 << 18


def entries(reading: Reading, page: Path, start: re.Pattern[bytes]) -> Iterator[LexborHTMLParser]:
    """What precedes the first match of `start`, then each stretch from one match to the next."""
    pending = b""
    with page.open("rb") as file:
        while chunk := file.read(_CHUNK):
            reading.advance(len(chunk))
            pending += chunk
            cut = 0
            for found in start.finditer(pending, 1):
                yield _parsed(page, pending[cut : found.start()])
                cut = found.start()
            pending = pending[cut:]
            _check(page, pending)
    yield _parsed(page, pending)


def _parsed(page: Path, markup: bytes) -> LexborHTMLParser:
    _check(page, markup)
    return LexborHTMLParser(markup.decode(errors="replace"))


def _check(page: Path, markup: bytes) -> None:
    if len(markup) > MAX_ENTRY_BYTES or markup.count(b"<") > MAX_ENTRY_TAGS:
        limits = f"{MAX_ENTRY_BYTES:,} bytes or {MAX_ENTRY_TAGS:,} tags"
        raise UserError(f"{page}: one message is over {limits}; export the chat again")
