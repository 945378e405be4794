"""Draws each topic's messages over time, for a phone's screen.

Each topic has a labelled row of its own, so nothing depends on telling colours apart.
"""

import threading
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from PIL import Image

from engine.i18n import number
from engine.text.clipping import clip

WIDTH_INCHES, DOTS_PER_INCH = 4.5, 240
ROW_INCHES, HEAD_INCHES, FOOT_INCHES = 0.8, 0.56, 0.32
LABELLED_BARS = 8  # with more, only a row's tallest bar has its number
LINE_INCHES, INSET = 3.9, 0.015  # a row's label and note share the line
# Okabe and Ito's palette for colour-blind readers, without its pale yellow.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
INK, FAINT, BAND = "#1A1A1A", "#5C5C5C", "#F2F2F2"

_FONT_PACKAGES = (
    "noto_cjk_sans_jp_regular",  # Chinese and Korean too
    "fontpkg_noto_sans_devanagari",
    "fontpkg_noto_sans_thai",
)
_DRAWING = threading.Lock()  # matplotlib shares its caches between threads


class Series(NamedTuple):
    label: str
    note: str  # stands at the end of the row
    counts: Sequence[int]


def draw_chart(title: str, subtitle: str, ticks: Sequence[str], rows: Sequence[Series]) -> bytes:
    """A PNG with one bar for each tick in every row, all on one scale."""
    with _DRAWING:
        height = HEAD_INCHES + ROW_INCHES * len(rows) + FOOT_INCHES
        figure = Figure((WIDTH_INCHES, height), DOTS_PER_INCH)
        canvas = FigureCanvasAgg(figure)
        axes = figure.add_axes((0.04, 0, 0.92, 1), xlim=(0, len(ticks)), ylim=(height, 0))
        axes.set_axis_off()
        _write(axes, 0, 0.3, title, 13, weight="bold")
        _write(axes, 0, 0.5, subtitle, 9.5, FAINT)
        tallest = max(1, *(max(row.counts) for row in rows))
        for place, row in enumerate(rows):
            _draw_row(axes, place, row, tallest)
        for place, tick in enumerate(ticks):
            _write(axes, place + 0.5, height - 0.13, tick, 9.5, FAINT, "center")
        canvas.draw()
        picture = Image.frombytes("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba()))
    png = BytesIO()
    picture.convert("RGB").save(png, "png", compress_level=3)
    return png.getvalue()


def _draw_row(axes: Axes, place: int, row: Series, tallest: int) -> None:
    top = HEAD_INCHES + ROW_INCHES * place
    base, end = top + ROW_INCHES, len(row.counts)
    note = _write(axes, (1 - INSET) * end, top + 0.29, row.note, 11, INK, "right")
    _write_label(axes, top + 0.29, row.label, LINE_INCHES - _inches(note))
    axes.add_patch(Rectangle((0, top + 0.1), end, ROW_INCHES - 0.1, color=BAND, zorder=0))
    bars = []
    for left, count in enumerate(row.counts):
        if count:
            tip = base - max(0.015, 0.33 * count / tallest)
            bars.append(
                [(left + 0.12, base), (left + 0.12, tip), (left + 0.88, tip), (left + 0.88, base)]
            )
            if end <= LABELLED_BARS or left == row.counts.index(max(row.counts)):
                _write(axes, left + 0.5, tip - 0.025, number(count), 8.5, FAINT, "center")
    colour = COLOURS[place % len(COLOURS)]
    axes.add_collection(PolyCollection(bars, facecolors=colour), autolim=False)


def _write(
    axes: Axes,
    x: float,
    y: float,
    text: str,
    size: float,
    colour: str = INK,
    align: str = "left",
    weight: str = "normal",
) -> Text:
    families = ["DejaVu Sans"] if text.isascii() else _fonts()[0]
    font = {"family": families, "size": size, "weight": weight}
    return axes.text(x, y, text, font, color=colour, ha=align, parse_math=False)


def _write_label(axes: Axes, y: float, label: str, room: float) -> None:
    """Without what no font can draw, and short enough for its row."""
    label = "".join(each for each in label if each.isascii() or ord(each) in _fonts()[1]).strip()
    text, limit = _write(axes, INSET * axes.get_xlim()[1], y, label, 11), len(label)
    while (width := _inches(text)) > room:
        limit = min(limit - 1, int(limit * room / width))
        text.set_text(clip(label, limit))


def _inches(text: Text) -> float:
    return text.get_window_extent().width / DOTS_PER_INCH


@cache
def _fonts() -> tuple[list[str], frozenset[int]]:
    """The families to try in turn, and the characters that they have between them."""
    paths = [Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")]
    for package in _FONT_PACKAGES:
        paths.append(next(Path(str(files(package))).rglob("*.[ot]tf")))
        font_manager.fontManager.addfont(paths[-1])
    fonts = [font_manager.get_font(path) for path in paths]
    characters = frozenset(code for font in fonts for code in font.get_charmap())
    return [font.family_name for font in fonts], characters
