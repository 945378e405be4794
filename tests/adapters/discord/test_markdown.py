"""Members' text is shown as they wrote it, and never acts."""

import random

import pytest

from adapters.discord.markdown import INVISIBLE, markdown
from engine.views import MessageRef, Paragraph, Span, Style
from tests.adapters.discord.world import plain

LINK = MessageRef("discord:1/2", "4", lane="3")
URL = "https://discord.com/channels/1/3/4"


def line(*spans, quote=False):
    return markdown([Paragraph(spans, quote)]).replace(INVISIBLE, "·")


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("*a* __b__ ~~c~~ ||d|| `e` \\", r"\*a\* \_\_b\_\_ \~\~c\~\~ \|\|d\|\| \`e\` \\"),
        ("<@1> <@&2> <#3> <t:4:R> </ban:5>", r"\<@1> \<@&2> \<#3> \<t:4:R> \</ban:5>"),
        ("@everyone @here", "@·everyone @·here"),
        ("# a\n-# b\n>>> c\n  - d\n1. e", "\\# a\n\\-# b\n\\>>> c\n  \\- d\n1\\. e"),
        ("3.5 is a-b #1", "3.5 is a-b #1"),
        ("[bank](https://a.example)", r"\[bank\](<https://a.example>)"),
        ("see https://a.example/b_c_d.", "see <https://a.example/b_c_d>."),
        ("https://a.example/**b**", r"<https://a.example/>\*\*b\*\*"),
        ("discord.gg/spam", "discord·.gg/spam"),
    ],
)
def test_text_is_inert(text, written):
    assert line(Span(text)) == written


def test_styles_hold_next_to_spaces_lines_and_each_other():
    assert line(Span(" a\nb ", Style.BOLD), Span("c", Style.ITALIC)) == " **a**\n**b** *c*"
    assert line(Span("a", Style.BOLD), Span("b", Style.ITALIC)) == "**a**·*b*"
    assert line(Span("a_b", Style.CODE)) == "`a_b`"
    assert line(Span("``@a`", Style.CODE)) == "``·`·`·@a`·``"


def test_text_cannot_leave_its_quote():
    assert line(Span("a\n\nb\rc"), quote=True) == "> a\n> ·\n> b\n> c"


def test_a_link_takes_only_a_harmless_label():
    assert line(Span("12:05", Style.BOLD, LINK)) == f"[**12:05**](<{URL}>)"
    assert line(Span("a](b", link=LINK)) == f"a\\](b [→](<{URL}>)"


def test_any_text_reads_back_unchanged():
    dice = random.Random(4)
    pieces = [*"*_~`|\\[]()<>#-@. a1\n", "https://a.example/", "everyone"]
    for _ in range(2000):
        spans = [
            Span("".join(dice.choices(pieces, k=6)), style)
            for style in dice.choices([Style.PLAIN, Style.BOLD, Style.ITALIC], k=3)
        ]
        written = markdown([Paragraph(tuple(spans), quote=dice.random() < 0.5)])
        assert plain(written) == "".join(span.text for span in spans)
