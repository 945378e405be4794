import json
from datetime import UTC, datetime

import pytest

from adapters.exports.files import read_chat
from engine.errors import UserError
from engine.messages import Kind, Message

TIME = datetime(2026, 3, 1, 15, 58, 5, tzinfo=UTC)


def line(**fields):
    base = {"id": "1", "time": "2026-03-01T15:58:05Z", "author": "Mira", "text": "hi"}
    return json.dumps(base | fields)


@pytest.fixture
def read(tmp_path):
    def read(*lines, ending="\n", encoding="utf-8"):
        path = tmp_path / "chat.jsonl"
        path.write_bytes(ending.join(lines).encode(encoding))
        read.notes = []
        return list(read_chat(path, read.notes.append))

    return read


def test_every_field(read):
    messages = read(line(room="r"), line(id="2", room="r", reply_to="1", kind="bot", admin=True))
    expected = Message("2", TIME, "Mira", "Mira", "hi", "1", "r", kind=Kind.BOT, admin=True)
    assert (messages[1], read.notes) == (expected, [])


def test_a_bom_crlf_and_blank_lines_read_like_a_clean_file(read):
    lines = (line(), line(id="2"))
    untidy = read("", lines[0], " ", lines[1], "", ending="\r\n", encoding="utf-8-sig")
    assert untidy == read(*lines)


def test_numeric_ids_are_strings_and_zero_is_an_id(read):
    messages = read(line(id=0, author=7), line(id=1, reply_to=0), line(id=2, reply_to=1.0))
    assert [(m.id, m.reply_to) for m in messages] == [("0", None), ("1", "0"), ("2", "1")]


@pytest.mark.parametrize(
    "time",
    ["2026-03-01T18:58:05+03:00", "2026-03-01 15:58:05 UTC", 1772380685, 1772380685000],
)
def test_spellings_of_a_time(read, time):
    assert read(line(time=time))[0].time == TIME


def test_a_time_without_a_zone_is_utc_and_said_so(read):
    assert read(line(time="2026-03-01 15:58:05"))[0].time == TIME
    assert "without a zone" in read.notes[0]


def test_times_out_of_order_keep_the_files_order(read):
    messages = read(line(), line(id="2", time="2026-02-01T00:00:00Z"))
    assert [message.id for message in messages] == ["1", "2"]
    assert "line 2" in read.notes[0]


@pytest.mark.parametrize("parent", ["unknown", "3", "2"], ids=["unknown", "later", "itself"])
def test_an_impossible_reply_is_kept_as_unmarked(read, parent):
    messages = read(line(), line(id="2", reply_to=parent), line(id="3"))
    assert [message.reply_to for message in messages] == [None, None, None]
    assert "line 2: a reply to no earlier message" in read.notes[0]


def test_an_exact_repeat_is_read_once_and_said_so(read):
    assert len(read(line(), line())) == 1
    assert "repeat" in read.notes[0]


def test_ids_belong_to_their_room(read):
    messages = read(line(room="a"), line(room="b"), line(id="2", room="c", reply_to="1"))
    assert [(m.room, m.reply_to) for m in messages] == [("a", None), ("b", None), ("c", None)]


def test_odd_text_is_kept(read):
    texts = ["x" * 1_000_000, "", "a\u2028b\nc\x00"]
    messages = read(*(line(id=n, text=text) for n, text in enumerate([*texts, "half \ud83d"])))
    assert [message.text for message in messages] == [*texts, "half ?"]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ('{"id": "2", ', "not JSON"),
        ("[1, 2]", "not a JSON object"),
        ("[" * 100_000, "nested too deeply"),
        (line(text="other"), "also on line 1"),
        (line(id=None), 'no "id"'),
        (line(id="2", author=None), 'no "author"'),
        (line(id="2", time="01/02/2026"), "cannot read the time"),
        (line(id="2", text=["a"]), '"text" is a list'),
        (line(id="2", kind="sticker"), 'unknown "kind"'),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_named_with_its_cause(read, second, cause):
    with pytest.raises(UserError, match=f"chat.jsonl, line 2: .*{cause}"):
        read(line(), second)


def test_other_encodings_are_refused(read):
    with pytest.raises(UserError, match="line 2: not UTF-8"):
        read(line(), '{"text": "café"}', encoding="latin-1")


def test_empty_and_missing_files(read, tmp_path):
    with pytest.raises(UserError, match=r"chat\.jsonl.*empty"):
        read("", "  ")
    with pytest.raises(UserError, match=r"absent\.jsonl: No such file"):
        list(read_chat(tmp_path / "absent.jsonl"))
