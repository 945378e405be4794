import json
from datetime import UTC, datetime

import pytest

from engine.errors import UserError
from engine.links.stretches import AFTER, BEFORE, read_stretches, score_conversations
from engine.messages import Message

CHAT = [
    Message(f"m{n}", datetime(2026, 3, 1, tzinfo=UTC), "a", "a", "", "m0" if n else None)
    for n in range(400)
]
LABELS = {
    "room": "shed",
    "first": 300,
    "last": 305,
    "conversations": [{"messages": [300, 301, 302, 303]}, {"messages": [304, 305]}],
    "questions": [{"id": 300, "answers": [302]}],
    "parents": [299, 300, 300, 302, None, 304],
}


def read(folder, **changes):
    (folder / "a.json").write_text(json.dumps(LABELS | changes))
    return read_stretches(folder, {"shed": CHAT})[0]


def test_a_stretch_comes_with_its_surroundings_and_no_reply_beyond_them(tmp_path):
    stretch = read(tmp_path)
    assert [m.id for m in stretch.messages] == [f"m{n}" for n in range(300 - BEFORE, 306 + AFTER)]
    assert {m.reply_to for m in stretch.messages} == {None}
    assert stretch.questions == {"m300": ("m302",)}
    assert (stretch.parents["m300"], stretch.parents["m304"]) == ("m299", None)


@pytest.mark.parametrize(
    ("threads", "expected"),
    [
        ("aaaabb", (100, 100, 100, 100)),
        ("aaaaaa", (500 / 9, 100, 500 / 7, 0)),
        ("aaccbb", (100, 200 / 3, 80, 100 / 3)),
    ],
)
def test_b_cubed(tmp_path, threads, expected):
    found = {f"m{n}": thread for n, thread in enumerate(threads, 300)}
    assert score_conversations([(read(tmp_path), found)]) == pytest.approx(expected)


@pytest.mark.parametrize(
    "changes", [{"room": "attic"}, {"last": 302}, {"conversations": []}, {"first": "x"}]
)
def test_bad_labels_are_named(tmp_path, changes):
    with pytest.raises(UserError, match=r"a\.json"):
        read(tmp_path, **changes)
