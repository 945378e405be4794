from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from engine.summaries.chart import Series, draw_chart
from engine.summaries.extracts import key_sentences, question_of, title_of
from engine.topics.meanings import Meanings
from tests.engine.topics.talk import messages


def test_a_title_skips_greetings_and_keeps_the_members_words():
    thread = messages(
        "hi all", "Hello everyone, why does my laser cutter scorch plywood?", "dirty lens"
    )
    title = title_of(thread)
    assert (title.message.id, title.text) == ("1", "why does my laser cutter scorch plywood?")
    assert title_of(messages("", " ")) is None


def test_key_sentences_are_on_the_subject_and_not_quoted_from_others(meanings):
    thread = messages(
        "Why does my laser cutter scorch plywood?",
        "> the laser cutter lens and plywood and laser focus\nno idea",
        "Unrelated, my parrot ate seven biscuits. Clean the laser lens before cutting plywood.",
        "ok",
    )
    [quote] = key_sentences(thread, 1, meanings, title_of(thread))
    assert (quote.message.id, quote.text) == ("2", "Clean the laser lens before cutting plywood.")


def test_a_question_keeps_what_it_is_about():
    [message] = messages("The kiln trips the fuse. Any ideas? I am away until Monday.")
    assert question_of(message).text == "The kiln trips the fuse. Any ideas?"


WORDS = st.sampled_from(
    ["laser", "lens", "plywood.", "why?", "hi,", "\n", "```", "> ", "@x", "İ", "好。"]
)


@given(st.lists(st.lists(WORDS, max_size=60).map(" ".join), min_size=1, max_size=5))
def test_every_extract_stands_in_its_source(encoder, texts):
    thread = messages(*texts)
    title = title_of(thread)
    for message, text in filter(
        None, [title, question_of(thread[0]), *key_sentences(thread, 3, Meanings(encoder), title)]
    ):
        assert text.removesuffix("…") in " ".join(message.text.split())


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
