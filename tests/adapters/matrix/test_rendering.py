import pytest

from adapters.matrix.permalinks import parse_link, permalink
from adapters.matrix.rendering import notices, placement
from engine.views import Button, MessageRef, Paragraph, Post, Span, Style, View
from tests.adapters.matrix.rig import view

MESSAGE = MessageRef("matrix:!room", "$a/b+c")
LINK = "https://matrix.to/#/%21room/%24a%2Fb%2Bc?via=example.org"


def render(shown):
    (content,) = notices(shown, via="example.org")
    return content


def test_members_text_is_inert():
    content = render(view("<b>hi</b> @room, @ada:x see https://x.test/a?b&c or spam.example. Ok."))
    assert content["formatted_body"] == (
        "&lt;b&gt;hi&lt;/b&gt; <code>@room,</code> <code>@ada:x</code> see "
        "<code>https://x.test/a?b&amp;c</code> or <code>spam.example.</code> Ok."
    )
    assert (content["msgtype"], content["m.mentions"]) == ("m.notice", {})


def test_styles_quotes_links_and_buttons():
    paragraphs = (
        Paragraph((Span("Title", Style.BOLD),)),
        Paragraph((Span("  "), Span("12:30", link=MESSAGE), Span(" a\nb")), quote=True),
    )
    content = render(View(paragraphs, (Button("Next", "p2", "thread 4 2"), Button("Mute", "x"))))
    assert content["body"] == "Title\n│   12:30 a\nb\nNext: !thread 4 2"
    assert content["formatted_body"] == (
        f'<strong>Title</strong><blockquote>&nbsp;&nbsp;<a href="{LINK}">12:30</a> a<br>b'
        "</blockquote>Next: <code>!thread 4 2</code>"
    )


def test_only_the_first_part_is_a_reply_and_all_stay_in_the_thread():
    post = Post("key", "matrix:!room", view("x"), lane="$root", in_reply_to="$call")
    first, later = (placement(post, first)["m.relates_to"] for first in (True, False))
    assert (first["m.in_reply_to"], first["is_falling_back"]) == ({"event_id": "$call"}, False)
    assert (later["event_id"], later["is_falling_back"]) == ("$root", True)


@pytest.mark.parametrize(
    "link",
    [
        LINK,
        "https://matrix.to/#/!room/$a%2Fb+c",
        "https://chat.example.org/#/room/!room/$a%2Fb%2Bc?via=x",
        "matrix:roomid/room/e/a%2Fb+c?via=x",
    ],
)
def test_permalinks(link):
    assert parse_link(link) == MESSAGE


def test_what_is_no_permalink():
    assert parse_link("https://matrix.to/#/@ada:x") is None
    assert permalink(MessageRef("telegram:1", "2"), "x") is None
