import json
import re

import pytest

from bot.cli.report import report
from engine.errors import UserError


@pytest.fixture
def chat(tmp_path, model, monkeypatch):
    monkeypatch.setattr("engine.links.model.load_model", lambda *_: model)
    # The page's tests cover the topics, which need the full encoder.
    no_topics = property(lambda self: [None] * len(self.linked))
    monkeypatch.setattr("bot.report.conversation.Conversation.topics", no_topics)
    lines = [("a", "1", None), ("b", "1", None), ("a", "2", "1"), ("b", "2", "1")]
    records = (
        {"room": room, "id": name, "reply_to": parent, "time": 1772380685 + number}
        | {"author": "Mira", "text": room + name}
        for number, (room, name, parent) in enumerate(lines)
    )
    (path := tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, records)))
    return path


def chat_in(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page.read_text())[1])["chat"]


@pytest.mark.parametrize(
    ("options", "texts", "parents"),
    [
        ({}, ["a1", "b1", "a2", "b2"], [-1, -1, 0, 1]),
        ({"room": "b"}, ["b1", "b2"], [-1, 0]),
        ({"last": 3}, ["b1", "a2", "b2"], [-1, -1, 0]),
    ],
)
def test_rooms_keep_their_own_ids(chat, tmp_path, options, texts, parents):
    report(chat, out := tmp_path / "out.html", **options)
    assert (chat_in(out)["text"], chat_in(out)["parent"]) == (texts, parents)


@pytest.mark.parametrize(
    ("content", "zone"),
    [
        ("time,author,text\n2026-03-01T15:58:05+02:00,Mira,hi\n", None),
        ("time,author,text\n2026-03-01 15:58:05,Mira,hi\n", "UTC"),
        ("[12:00] <mira> hi\n", "UTC"),
    ],
)
def test_times_without_a_zone_are_not_moved_to_the_readers(chat, tmp_path, content, zone):
    chat.write_text(content)
    report(chat.rename(tmp_path / "chat"), out := tmp_path / "out.html")
    assert chat_in(out)["zone"] == zone


def test_a_mistake_leaves_every_file_as_it_was(chat, tmp_path):
    (out := tmp_path / "out.html").write_text("an earlier report")
    before = {path: path.read_text() for path in tmp_path.iterdir()}
    for arguments, cause in [
        ((chat, chat), "the chat itself"),
        ((chat, tmp_path), "not a plain file"),
        ((chat, tmp_path / "absent" / "out.html"), "cannot write"),
        ((chat, out, "c"), "has no room 'c'"),
        ((None, out), "nothing to report on"),
    ]:
        with pytest.raises(UserError, match=cause):
            report(*arguments)
    assert {path: path.read_text() for path in tmp_path.iterdir()} == before
