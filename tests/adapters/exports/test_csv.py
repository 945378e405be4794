from datetime import UTC, datetime

import pytest

from adapters.exports.chat import DateOrder
from adapters.exports.tables import read_table
from engine.errors import UserError
from engine.messages import Message

TIME = datetime(2026, 3, 21, 15, 58, tzinfo=UTC)


def table(*times):
    return "time,author,text\n" + "".join(f'"{time}",Mira,hi\n' for time in times)


@pytest.mark.parametrize(
    "text",
    [
        'time,author,text\n2026-03-21 15:58,Mira,"a, ""b"";\nc"',
        '\ufeffsep=;\r\nTime;Author;Text;;\r\n;;;;\r\n2026-03-21 15:58;Mira;"a, ""b"";\nc";;\r\n',
        'Our chat\n\n Message \tFrom\tDate\tTime\n"a, ""b"";\nc"\tMira \t21.03.2026\t15:58\n',
        'Sent, Sender, Content\r2026-03-21 15:58, Mira, "a, ""b"";\nc"\rSent,Sender,Content',
    ],
    ids=["plain", "semicolons", "title and two time columns", "returns and a second header"],
)
def test_layouts(load, text):
    assert load(text) == [Message("1", TIME, "Mira", "Mira", 'a, "b";\nc')]


@pytest.mark.parametrize(
    "time",
    [
        "2026-03-21T18:58:00+03:00",
        "2026/3/21 15:58",
        "21/03/2026 15:58",
        "3/21/26 3:58 PM",
        "21.03.26 15:58:00",
        "Saturday, March 21st, 2026 at 3:58 p.m.",
        "21-Mar-26 15:58 UTC",
        "46102,66527778",
        "1774108680",
        "1774108680000",
    ],
)
def test_spellings_of_a_time(load, time):
    assert load(table(time))[0].time == TIME


def test_the_whole_column_settles_day_and_month(load):
    assert load(table("01/03/2026 10:00", "13/03/2026 10:00"))[0].time.month == 3
    assert load(table("01/03/2026 10:00", "01/13/2026 10:00"))[0].time.month == 1
    assert load(table("01/03/2026 10:00"), dates=DateOrder.DAY_FIRST)[0].time.month == 3


def test_ids_and_replies_in_a_table_sorted_newest_first(load):
    messages = load("id,reply to,time,author,text\n6,5.0,10:01,Kofi,b\n5,,10:00,Mira,a")
    assert [(message.id, message.reply_to) for message in messages] == [("5", None), ("6", "5")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table("01/03/2026 10:00"), "line 2: .* two ways; add --dates"),
        (table("13/03/2026 10:00", "03/14/2026 10:00"), "line 3: .* is not day-first"),
        (table("soon"), "line 2: cannot read the time"),
        (table("10:00") + "10:01,Kofi,a, b", "line 3: more cells than headings"),
        (table("10:00") + '10:01,Kofi,"a\n10:02,Mira,b', "line 3: a quote is not closed"),
        ("id,time,author,text\n1.41378E+18,10:00,Mira,a", "line 2: a spreadsheet rounded the id"),
        (table(), "read 0 messages"),
    ],
)
def test_doubt_is_refused_with_its_line(load, text, cause):
    with pytest.raises(UserError, match=cause):
        load(text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(load, encoding):
    text = "time,author,text\n10:00,Zoë,café".encode(encoding)
    with pytest.raises(UserError, match=r"not UTF-8.*--encoding"):
        load(text)
    assert load(text, encoding=encoding)[0].text == "café"


def test_a_table_with_other_columns(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("Label;Text\nprinters;it jams\n;hello\n")
    rows = read_table(path, {"text": ["text"], "topic": ["topic", "label"]}, ["text", "topic"])
    assert list(rows) == [
        (2, {"text": "it jams", "topic": "printers"}),
        (3, {"text": "hello", "topic": ""}),
    ]
