import pytest

from engine.errors import UserError
from engine.messages import Kind


def dialog(*utterances, prologue='<?xml version="1.0"?>'):
    turns = "".join(
        f'<Turn nickname="Mira"><Utterance genid="{number}" ref="{ref}" time="{time}">{text}'
        "</Utterance></Turn>\n"
        for number, (ref, time, text) in enumerate(utterances, 1)
    )
    return f"{prologue}<Dialog><Topics>printers</Topics><Body>{turns}</Body></Dialog>"


@pytest.mark.parametrize(("late", "early"), [("23:59:50", "00.00.10"), ("12:59:50", "01:00:10")])
def test_references_notices_and_clocks_that_wrap(load, late, early):
    first, second = load(dialog((0, late, "joins the room"), (1, early, "a &lt; b")))
    assert (first.kind, first.reply_to) == (Kind.SYSTEM, None)
    assert (second.id, second.name, second.text, second.reply_to) == ("2", "Mira", "a < b", "1")
    assert (second.time - first.time).total_seconds() == 20


@pytest.mark.parametrize("time", ["2005-01-11 09:29:29", "2005-01-11-09:29:29"])
def test_the_reports_own_times(load, time):
    assert load(dialog((-1, time, "hi")))[0].time.isoformat() == "2005-01-11T09:29:29+00:00"


def test_the_declared_encoding_is_used(load):
    text = dialog((0, "10:00:00", "café"), prologue='<?xml version="1.0" encoding="ISO-8859-1"?>')
    assert load(text.encode("latin-1"))[0].text == "café"


@pytest.mark.parametrize(
    ("prologue", "text", "cause"),
    [
        ('<!DOCTYPE Dialog [<!ENTITY a "aaaa">]>', "&a;", "never expanded"),
        ('<!DOCTYPE Dialog [<!ENTITY a SYSTEM "other.txt">]>', "&a;", "never expanded"),
        ("", "<b>" * 200, "nested more than 100"),
        ("", "a & b", "line 1: the XML is damaged"),
    ],
)
def test_refusals(load, prologue, text, cause):
    with pytest.raises(UserError, match=cause):
        load(dialog((0, "10:00:00", text), prologue=prologue))
