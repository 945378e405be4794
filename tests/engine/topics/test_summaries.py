import os
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image, features

from engine.summaries.chart import Series, draw_chart
from engine.summaries.fonts import drawable

NOTO = all(
    any(Path("/usr/share/fonts").rglob(f"NotoSans{script}-Regular.*")) for script in ("CJK", "Thai")
)


def chart(label):
    return draw_chart("Title", "When", ["Mon", "Tue"], [Series(label, "5%", [3, 0])])


@pytest.mark.parametrize("label", ["печать", "εκτυπωτής", "tlačiareň", "$x^$"])
def test_the_bundled_font_draws_european_scripts(label):
    assert drawable(label) == label
    assert chart(label) != chart("")


@pytest.mark.skipif(
    os.environ.get("CI") != "true" and not (NOTO and features.check_feature("raqm")),
    reason="needs Debian's fonts-noto-cjk, fonts-noto-core and libfribidi0",
)
@pytest.mark.parametrize("label", ["打印机", "프린터", "الطابعات", "प्रिंटर", "พิมพ์"])
def test_the_systems_fonts_draw_other_scripts(label):
    assert drawable(label) == label
    assert chart(label) != chart("")


def test_what_no_font_has_is_left_out_and_a_number_stands_for_an_empty_label():
    assert chart("parrots 🦜") == chart("parrots")
    assert chart("🦜") == chart("1.")


def test_a_long_label_stays_clear_of_its_figure():
    long, short = (Image.open(BytesIO(chart(label))) for label in ("W" * 40, "W"))
    right = (int(long.width * 0.86), 0, long.width, long.height)
    assert long.crop(right).tobytes() == short.crop(right).tobytes()
