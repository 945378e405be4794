"""Views fit Telegram's limits, and members' words stay words."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from adapters.telegram.ids import parse_permalink
from adapters.telegram.rendering import render
from engine.views import MessageRef, Paragraph, Span, Style, View
from tests.adapters.telegram.markup import Markup
from tests.adapters.telegram.rig import view

ROOM = "telegram:-1001234567890"
REF = MessageRef(ROOM, "7")
PIECES = ["@", "/", "name", " ", "\n", "\r", "\u202e", "<b>", "</code>", "&amp;", "😀", "_", "я"]
SPANS = st.builds(
    Span,
    st.lists(st.sampled_from(PIECES), max_size=8).map("".join),
    st.sampled_from(Style),
    st.sampled_from([None, REF]),
)


def shown(content, usernames=None):
    return [Markup(part.html) for part in render(content, usernames or {})]


def line(*spans, quote=False):
    return View((Paragraph(spans, quote),))


def letters(text):
    return "".join(text.replace("\u2060", "").replace("\u202e", "").split())


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(SPANS, max_size=4), st.booleans())
@example([Span("@"), Span("name", Style.BOLD)], False)
@example([Span("/\rname @\u202ename")], True)
def test_no_words_become_markup_a_ping_or_a_command(spans, quote):
    content = line(Span("."), *spans, quote=quote)
    (markup,) = shown(content)
    assert markup.live() == []
    assert letters(markup.text) == letters(content.plain_text())


def test_styles_quotes_and_links_look_native():
    heading = Paragraph((Span("Ada", Style.BOLD), Span(" "), Span("12:00", Style.ITALIC, REF)))
    quotes = [Paragraph((Span(text),), quote=True) for text in ("ask @ben_tg", "1 / 2 and/or <3")]
    (part,) = render(View((heading, *quotes)), {})
    assert part.html == (
        '<b>Ada</b> <i><a href="https://t.me/c/1234567890/7">12:00</a></i>\n'
        "<blockquote>ask <code>@ben_tg</code>\n1 / 2 and/or &lt;3</blockquote>"
    )


@pytest.mark.parametrize(
    ("text", "parts"), [("😀" * 2048, 1), ("😀" * 2049, 2), ("<" * 4096, 1), ("&lt;" * 1025, 2)]
)
def test_length_is_counted_in_utf16_units_after_parsing(text, parts):
    pages = shown(view(text))
    assert len(pages) == parts
    assert "".join(page.text for page in pages) == text


def test_a_flood_of_names_cannot_push_the_guards_past_the_entity_limit():
    pages = shown(view("@somebody x " * 150))
    assert [name for page in pages for name in page.live()] == []
    assert sum(page.text.count("@somebody") for page in pages) == 150


def test_no_link_is_lost_to_the_entity_limit():
    pages = shown(View((Paragraph((Span("x", Style.BOLD, REF),)),) * 120))
    assert sum(len(page.links()) for page in pages) == 120


def test_no_part_is_blank_or_unencodable():
    assert [page.text for page in shown(view(" "))] == ["…"]
    assert [page.units for page in shown(view("a" * 4096, "", "b" * 4096))] == [4096, 4096]
    assert [page.text for page in shown(view("a\ud83db"))] == ["a b"]


@pytest.mark.parametrize(
    ("target", "usernames", "links"),
    [
        (REF, {ROOM: "makers"}, ["https://t.me/makers/7"]),
        (MessageRef("telegram:-555", "7"), {}, []),
        (MessageRef(ROOM, 'imported"7'), {}, []),
    ],
)
def test_permalinks(target, usernames, links):
    (markup,) = shown(line(Span("here", link=target)), usernames)
    assert (markup.text, markup.links()) == ("here", links)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://t.me/c/1234567890/7", REF),
        ("t.me/c/1234567890/7?thread=3", REF),
        ("https://t.me/c/1234567890/3/7", MessageRef(ROOM, "7", "3")),
        ("https://t.me/c/1234567890/1/7", REF),
        ("https://t.me/MAKERS/7?single", REF),
        ("https://t.me/makers/7?comment=9", None),
        ("https://t.me/strangers/7", None),
        ("https://not-t.me/c/1234567890/7", None),
        ("7", None),
    ],
)
def test_reading_permalinks(text, expected):
    assert parse_permalink(text, {ROOM: "Makers"}) == expected
