from io import BytesIO

import pytest
from PIL import Image

from engine.summaries.chart import Series, draw_chart


def chart(label):
    return draw_chart("Title", "When", ["Mon", "Tue"], [Series(label, "5%", [3, 0])])


@pytest.mark.filterwarnings("error")  # matplotlib warns of each glyph that it lacks
@pytest.mark.parametrize(
    "label", ["печать", "打印机", "프린터", "الطابعات", "प्रिंटर", "พิมพ์", "$x^$ 🦜"]
)
def test_labels_are_drawn_in_any_common_script(label):
    assert chart(label) != chart("")


def test_a_long_label_stays_clear_of_its_figure():
    long, short = (Image.open(BytesIO(chart(label))) for label in ("W" * 40, "W"))
    right = (int(long.width * 0.86), 0, long.width, long.height)
    assert long.crop(right).tobytes() == short.crop(right).tobytes()
