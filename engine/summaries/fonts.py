"""Finds a font for each character of a chart: the bundled DejaVu Sans, or the system's Noto."""

import unicodedata
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

from PIL import ImageFont, features

_BUNDLED = str(Path(__file__).parents[1] / "data" / "DejaVuSans.ttf")
_EAST_ASIAN = "NotoSansCJK-Regular.ttc"
_NO_CHARACTER = "\U0010ffff"  # every font draws its sign for a missing character
_SAMPLE_PIXELS = 16


def drawable(text: str) -> str:
    """Without the characters that no font can draw."""
    return "".join(filter(_font_file, text)).strip()


def runs(text: str, pixels: int) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    """The drawable text, in pieces that each have one font."""
    return [
        ("".join(piece), font)
        for file, piece in groupby(drawable(text), _font_file)
        if file and (font := _load(file, pixels))
    ]


@lru_cache(4096)
def _font_file(character: str) -> str | None:
    # Without FriBiDi, Pillow neither joins nor reorders letters, and would garble such scripts.
    shapes = features.check_feature("raqm")
    if unicodedata.bidirectional(character) in ("R", "AL") and not shapes:
        return None
    files = [_BUNDLED]
    if unicodedata.east_asian_width(character) in ("W", "F", "H"):
        files.append(_EAST_ASIAN)
    elif shapes and unicodedata.category(character)[0] in "LM":
        script = unicodedata.name(character, "").partition(" ")[0]  # as in THAI CHARACTER KO KAI
        files.append(f"NotoSans{script.title()}-Regular.ttf")
    return next((file for file in files if _has(file, character)), None)


def _has(file: str, character: str) -> bool:
    font = _load(file, _SAMPLE_PIXELS)
    if font is None or unicodedata.category(character) == "Cc":
        return False
    # The basic layout adds nothing to a lone combining mark.
    plain = font.font_variant(layout_engine=ImageFont.Layout.BASIC)
    return bytes(plain.getmask(character)) != bytes(plain.getmask(_NO_CHARACTER))


@cache
def _load(file: str, pixels: int) -> ImageFont.FreeTypeFont | None:
    """Pillow looks for a bare file name in the system's font folders."""
    try:
        return ImageFont.truetype(file, pixels)
    except OSError:
        return None
