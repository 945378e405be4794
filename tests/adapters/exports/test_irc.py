from itertools import pairwise

import pytest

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
