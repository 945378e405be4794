from itertools import pairwise

import pytest

from adapters.exports.chat import DateOrder
from adapters.exports.files import read_chat
from adapters.exports.irc_labels import labelled_logs, read_labelled
from engine.errors import UserError
from engine.messages import Kind


@pytest.fixture
def read(tmp_path):
    def read(*lines):
        path = tmp_path / "2026-03-01.ascii.txt"
        path.write_text("\n".join(lines))
        return list(read_chat(path))

    return read


@pytest.mark.parametrize(
    ("line", "name", "text", "kind"),
    [
        ("[09:05] <Mira> which <port>?", "Mira", "which <port>?", Kind.MESSAGE),
        ("[09:05] <Mira>", "Mira", "", Kind.MESSAGE),
        ("[09:05]  * Mira waves", "Mira", "waves", Kind.MESSAGE),
        ("[09:05] <helpbot> see the wiki", "helpbot", "see the wiki", Kind.BOT),
        ("room 2026-03-01 [09:05:00] <Mira>\t hello  ", "Mira", "hello", Kind.MESSAGE),
        ("room 2026-03-01 [09:05:00] * Mira  waves ", "Mira", "waves", Kind.MESSAGE),
        ("=== Mira has joined #room", "Mira", "Mira has joined #room", Kind.SYSTEM),
        ("room 2026-03-01 === Mira left", "Mira", "Mira left", Kind.SYSTEM),
    ],
)
def test_each_form_of_line(read, line, name, text, kind):
    message = read(line, "[09:05] <Kofi> hi")[0]
    assert (message.name, message.text, message.kind) == (name, text, kind)
    assert message.time.isoformat() == "2026-03-01T09:05:00+00:00"


def test_ids_are_line_numbers_from_zero(read):
    messages = read("", "[09:05] <a> one\x0cline\rstill", "", "[09:06] <b> two")
    assert [message.id for message in messages] == ["1", "3"]


@pytest.mark.parametrize(
    ("clocks", "minutes"),
    [
        (["12:59", "01:01"], [2]),
        (["23:59", "00:01"], [2]),
        (["11:59", "12:01", "13:01"], [2, 60]),
        (["11:59", "00:01"], [2]),
        (["10:01", "10:00", "10:02"], [-1, 2]),
        (["01:59", "01:00", "08:00"], [-59, 420]),
        (["22:00", "10:00", "09:00"], [720, 1380]),
    ],
)
def test_clocks_wrap_at_12_or_24_hours(read, clocks, minutes):
    times = [message.time for message in read(*(f"[{clock}] <a> hi" for clock in clocks))]
    assert [(b - a).total_seconds() / 60 for a, b in pairwise(times)] == minutes


def test_a_line_of_another_kind_is_named(read):
    with pytest.raises(UserError, match="line 2: not an IRC line"):
        read("[09:05] <a> hi", "what is this")


def test_labels(read, tmp_path):
    read("[09:05] <a> one", "[09:05] <b> two", "[09:05] <c> three")
    labels = tmp_path / "2026-03-01.annotation.txt"
    labels.write_text("1 1 -\n0 2 -\n2 1 -\n")
    (log,) = labelled_logs(tmp_path)
    assert read_labelled(log)[1] == {"1": ["1"], "2": ["0", "1"]}
    labels.write_text("1 1 -\n1 9 -\n")
    with pytest.raises(UserError, match=r"annotation\.txt, line 2"):
        read_labelled(log)


@pytest.mark.parametrize(
    ("line", "name", "text"),
    [
        ("[2026-03-01 09:05] <~Mira> hi", "Mira", "hi"),
        ("[2026-03-01T11:05:00.250+02:00] * Mira waves", "Mira", "waves"),
        ("[01.03.2026 9:05 AM] <Mira> hi", "Mira", "hi"),
        ("09:05:00 <%Mira> hi", "Mira", "hi"),
        ("2026-03-01T09:05:00  <Mira> hi", "Mira", "hi"),
        ("2026-03-01 09:05:00\t *\tMira waves", "Mira", "waves"),
        ("2026-03-01 09:05:00\t+Mira\t* <a>\tb", "Mira", "* <a>\tb"),
        ("2026-03-01 09:05:00\tMira\t", "Mira", ""),
    ],
)
def test_other_loggers(read, line, name, text):
    (message,) = read(line)
    assert (message.name, message.text, message.kind) == (name, text, Kind.MESSAGE)
    assert message.time.isoformat() == "2026-03-01T09:05:00+00:00"


@pytest.mark.parametrize("prefix", ["<--", "--", "=!=", ""])
def test_weechats_notices(read, prefix):
    line = read(f"2026-03-01 09:05:00\t{prefix}\tMira left", "2026-03-01 09:06:00\tKofi\thi")[0]
    assert (line.text, line.kind) == ("Mira left", Kind.SYSTEM)


@pytest.mark.parametrize("text", ["[2026-03-01 09:05] Mira: hi", "09:05 lunch", "=====\nMinutes"])
def test_what_only_looks_like_a_log_is_refused(read, text):
    with pytest.raises(UserError, match="not a chat that Unbraid reads"):
        read(text)


def test_a_doubtful_date_is_not_guessed(load):
    with pytest.raises(UserError, match="two ways; add --dates"):
        load("[01/03/2026 09:05] <a> hi")
    assert load("[01/03/2026 09:05] <a> hi", dates=DateOrder.DAY_FIRST)[0].time.month == 3


@pytest.mark.parametrize("name", ["a_20160810.log", "a.2016_08_10.log", "2016/08/10/a.txt"])
def test_the_date_in_a_files_name(load, tmp_path, name):
    (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text("[09:05] <a> hi")
    assert str(load(path)[0].time.date()) == "2016-08-10"


def test_cut_characters_are_counted_up_to_one_line_in_a_hundred(load):
    cut, whole = b"[09:05] <a> caf\xe9 \xf0\x9f\n", b"[09:05] <a> hi\n"
    assert load(cut * 2 + whole * 198)[0].text == "caf\ufffd \ufffd"
    assert "line 1 and 3 more: an unreadable character" in load.notes[0]
    with pytest.raises(UserError, match=r"3 of 200 lines.*--encoding"):
        load(cut * 3 + whole * 197)
    assert load(cut * 3, encoding="cp1252")[0].text.startswith("café")
    assert len(load(cut * 3, encoding="utf-8")) == 3
