"""Draws each topic's messages over time, for a phone's screen.

Each topic has a labelled row of its own, so nothing depends on telling colours apart.
All lengths are in pixels.
"""

import threading
from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

from PIL import Image
from PIL.ImageDraw import ImageDraw

from engine.summaries.fonts import drawable, runs
from engine.text.clipping import clip

WIDTH, MARGIN, INSET = 1080, 44, 15
INNER_WIDTH = WIDTH - 2 * MARGIN
HEAD, ROW, FOOT = 134, 192, 77  # heights
ROW_GAP, LOWEST_BAR, TALLEST_BAR = 24, 4, 76
LABELLED_BARS = 8  # with more, only a row's tallest bar has its number
# Okabe and Ito's palette for colour-blind readers, without its pale yellow.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
INK, FAINT, BAND = "#1A1A1A", "#5C5C5C", "#F2F2F2"
LEFT, CENTRE, RIGHT = 0, 0.5, 1  # the share of a text that lies before its position

_DRAWING = threading.Lock()  # the fonts are shared, and are not safe for several threads


class Series(NamedTuple):
    label: str
    note: str  # stands at the end of the row
    counts: Sequence[int]


class _Style(NamedTuple):
    size: int
    colour: str
    outline: int = 0  # makes any font bold


_TITLE, _LABEL = _Style(43, INK, outline=1), _Style(36, INK)
_SCALE, _COUNT = _Style(32, FAINT), _Style(28, FAINT)


def draw_chart(title: str, subtitle: str, ticks: Sequence[str], rows: Sequence[Series]) -> bytes:
    """A PNG with one bar for each tick in every row, all on one scale."""
    picture = Image.new("RGB", (WIDTH, HEAD + ROW * len(rows) + FOOT), "white")
    pen, tallest = ImageDraw(picture), max(1, *(max(row.counts) for row in rows))
    with _DRAWING:
        _write(pen, MARGIN, 72, _fitted(title, _TITLE, INNER_WIDTH), _TITLE)
        _write(pen, MARGIN, 120, _fitted(subtitle, _SCALE, INNER_WIDTH), _SCALE)
        for place, row in enumerate(rows):
            _draw_row(pen, place, row, tallest)
        for place, tick in enumerate(ticks):
            middle = MARGIN + INNER_WIDTH * (place + 0.5) / len(ticks)
            _write(pen, middle, picture.height - 31, tick, _SCALE, CENTRE)
    png = BytesIO()
    picture.save(png, "png", compress_level=3)
    return png.getvalue()


def _draw_row(pen: ImageDraw, place: int, row: Series, tallest: int) -> None:
    top = HEAD + ROW * place
    base, slot = top + ROW, INNER_WIDTH / len(row.counts)
    pen.rectangle((MARGIN, top + ROW_GAP, WIDTH - MARGIN, base), BAND)
    # The digest's text lists the topics in this order, so a number can stand for a name.
    label = drawable(row.label) or f"{place + 1}."
    room = INNER_WIDTH - 4 * INSET - _width(row.note, _LABEL)
    _write(pen, MARGIN + INSET, top + 68, _fitted(label, _LABEL, room), _LABEL)
    _write(pen, WIDTH - MARGIN - INSET, top + 68, row.note, _LABEL, RIGHT)
    for at, count in enumerate(row.counts):
        if count:
            left, tip = MARGIN + slot * at, base - max(LOWEST_BAR, TALLEST_BAR * count / tallest)
            bar = (left + 0.12 * slot, tip, left + 0.88 * slot, base)
            pen.rectangle(bar, COLOURS[place % len(COLOURS)])
            if len(row.counts) <= LABELLED_BARS or at == row.counts.index(max(row.counts)):
                _write(pen, left + slot / 2, tip - 6, f"{count:,}", _COUNT, CENTRE)


def _write(
    pen: ImageDraw, x: float, baseline: float, text: str, style: _Style, align: float = LEFT
) -> None:
    x -= align * _width(text, style)
    for piece, font in runs(text, style.size):
        pen.text((x, baseline), piece, style.colour, font, anchor="ls", stroke_width=style.outline)
        x += font.getlength(piece)


def _width(text: str, style: _Style) -> float:
    return sum(font.getlength(piece) for piece, font in runs(text, style.size))


def _fitted(text: str, style: _Style, room: float) -> str:
    """Cut short until it is no wider than `room`."""
    shown, limit = text, len(text)
    while limit > 1 and (width := _width(shown, style)) > room:
        limit = max(1, min(limit - 1, int(limit * room / width)))
        shown = clip(text, limit)
    return shown
