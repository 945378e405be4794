import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.spoilers import MAX_SPOILERS, conceal, labelled, mark, mark_bars, mark_ranges, uncover


def read(marked):
    text, spoilers = conceal(marked)
    return labelled(text), *spoilers


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("a ||b|| c ||d\ne||", ("a [spoiler] c [spoiler]", "b", "d\ne")),
        ("||a||||b||", ("[spoiler]", "ab")),
        ("||`a`|| b", ("[spoiler] b", "`a`")),
        ("`a || b` ||c||", ("`a || b` [spoiler]", "c")),
        ("a ` ||b||", ("a ` [spoiler]", "b")),
        ("||use `a || b` here||", ("[spoiler]", "use `a || b` here")),
        ("Bo || admin: ||c||", ("Bo [spoiler]", " admin: ||c")),
    ],
)
def test_bars_hide_words(typed, expected):
    assert read(mark_bars(typed)) == expected


@pytest.mark.parametrize(
    "typed",
    [
        "a || b",
        "`a || b || c`",
        "``a || ` || c``",
        "```\na || b\nc || d\n```",
        r"\|\|a\|\|",
        "||||",
    ],
)
def test_bars_that_are_no_spoiler_stay_text(typed):
    assert conceal(mark_bars(typed)) == (typed, ())


def test_an_excerpt_names_its_own_spoilers():
    text, spoilers = conceal(f"{mark('one')} and {mark('two')}.")
    assert uncover(text[text.index("and") :], spoilers) == ["and ", "two", "."]


def test_a_typed_placeholder_stands_for_nothing():
    typed = conceal(mark("a")).text
    assert uncover(*conceal(f"{typed} {mark('b')}")) == ["█ ", "b", ""]


def test_spoilers_past_the_limit_join_the_last():
    text, spoilers = conceal(" ".join(mark(f"w{n}") for n in range(300)) + " end")
    assert (len(spoilers), "w" in text) == (MAX_SPOILERS, False)
    assert "".join(uncover(text, spoilers)).split() == [*(f"w{n}" for n in range(300)), "end"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 26), st.integers(0, 30)), max_size=5))
def test_any_ranges_hide_exactly_their_letters(ranges):
    letters = "abcdefghijklmnopqrstuvwxyz"
    text, spoilers = conceal(mark_ranges(letters, ranges))
    hidden = {letter for start, end in ranges for letter in letters[start:end]}
    assert set(letters) - set(text) == hidden
    assert "".join(uncover(text, spoilers)) == letters
