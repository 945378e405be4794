"""Small files in the shapes that real programs write."""

from pathlib import Path

import pytest

from engine.errors import UserError
from engine.messages import Kind

CASES = Path(__file__).with_name("cases")


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("irc-compact-date/#bakers_20260314.log", ["03-14 09:12", "03-14 09:13"]),
        ("irc-dated-bracket.log", ["03-14 09:12", "03-14 09:13"]),
        ("irc-irssi.log", ["03-14 09:00", "03-14 09:12", "03-14 09:13", "03-15 00:02"]),
        ("irc-weechat.weechatlog", ["03-14 09:00", "03-14 09:12", "03-14 09:13"]),
        (
            "irc-clock-back/2025-10-26.log",
            ["10-26 02:51", "10-26 02:58", "10-26 02:03", "10-26 09:30", "10-26 18:15"],
        ),
    ],
)
def test_irc_times(load, name, times):
    assert [f"{message.time:%m-%d %H:%M}" for message in load(CASES / name)] == times


@pytest.mark.parametrize(
    ("name", "ids"), [("irc-irssi.log", "123"), ("irc-weechat.weechatlog", "012")]
)
def test_irc_clients(load, name, ids):
    joined, asked, answered, *_ = load(CASES / name)
    assert joined.id + asked.id + answered.id == ids
    assert (joined.kind, joined.author) == (Kind.SYSTEM, "nora")
    assert (asked.author, asked.text) == ("nora", "is rye flour fine for a starter?")
    assert (answered.author, answered.text, answered.kind) == ("piet", "nora: yes", Kind.MESSAGE)


def test_irc_lines_that_end_in_returns(load):
    messages = load(CASES / "irc-cr-line-ends.log")
    assert [(m.id, m.text) for m in messages] == [("0", "one"), ("1", "two"), ("2", "three")]


def test_one_stray_byte(load):
    messages = load(CASES / "irc-one-stray-byte.log")
    assert [m.text for m in messages] == ["crème brûlée anyone?", "tr\ufffds bien", "ok 👍"]
    assert load.notes[0].endswith("line 2: an unreadable character, read as \ufffd")


def test_an_unsupported_first_entry(load):
    messages = load(CASES / "tg-unsupported-first.json")
    assert [(m.id, m.reply_to) for m in messages] == [("41", None), ("42", "41")]
    assert load.notes[0].endswith("skipped 1 unsupported message")


def test_a_forum_from_a_date(load):
    messages = load(CASES / "tg-forum-date-range.json")
    assert [(m.lane, m.reply_to) for m in messages] == [("12", None), ("30", None)] * 3


def test_rich_titles_and_formulas(load):
    texts = [message.text for message in load(CASES / "tg-rich-titles.json")]
    assert texts == ["Why do my leeks bolt?\nsown in March", "a = w * l"]


def test_a_forum_posts_title(load):
    assert [message.text for message in load(CASES / "discord-forum-title.json")] == [
        "Why does my kiln trip the breaker?\nsee title, photo below",
        "put it on its own circuit",
    ]


def test_discords_table(load):
    assert [(m.author, m.name, m.kind) for m in load(CASES / "discord-csv-ids.csv")] == [
        ("900000000000000001", "sam", Kind.MESSAGE),
        ("900000000000000002", "piet", Kind.MESSAGE),
        ("900000000000000003", "ola", Kind.SYSTEM),
    ]


def test_discords_plain_text(load):
    with pytest.raises(UserError, match=r"DiscordChatExporter's plain text.*as JSON"):
        load(CASES / "discord-txt.txt")


def test_a_matrix_thread_answers_its_root(load):
    messages = load(CASES / "element-thread-root.json")
    assert [(m.lane, m.reply_to) for m in messages] == [("", None), ("$e1", "$e1"), ("$e1", None)]
