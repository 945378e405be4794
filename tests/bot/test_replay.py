import json

import pytest
from typer.testing import CliRunner

from bot.cli.app import app
from engine.errors import UserError


@pytest.fixture
def unbraid(model, monkeypatch):
    monkeypatch.setattr("engine.links.model.load_model", lambda *_: model)
    monkeypatch.setattr("bot.operating.logs.start_logging", lambda **_: None)
    return lambda *words: CliRunner().invoke(app, words, catch_exceptions=False).stdout


@pytest.fixture
def replay(unbraid, tmp_path):
    def play(lines, *options):
        defaults = {"time": "2026-03-01T15:58:05Z", "author": "Mira"}
        records = (json.dumps({"id": str(at), **defaults, **line}) for at, line in enumerate(lines))
        (tmp_path / "chat.jsonl").write_text("\n".join(records))
        output = unbraid("replay", str(tmp_path / "chat.jsonl"), "--format", "jsonl", *options)
        return [json.loads(line) for line in output.splitlines()]

    return play


def test_each_post_is_one_line_on_the_files_clock(replay):
    lines = [
        {"text": "which port?"},
        {"text": "8080", "author": "Jon", "reply_to": "0"},
        {"text": "/etc/hosts is talk", "room": "side"},
        {"text": "/weather"},
        {"text": "/thread", "reply_to": "1", "time": "2026-03-01T17:00:00+01:00"},
        {"text": "/threads", "room": "side"},
        {"text": "/help", "time": "2026-03-01T15:00:00Z"},
    ]
    *notices, thread, threads = replay(lines, "--set", "timezone=Asia/Tokyo")
    assert [(post["room"], post["kind"], post["in_reply_to"]) for post in notices] == [
        ("main", "notice", None),
        ("side", "notice", None),
    ]
    assert "00:58 Jon → Mira" in thread.pop("text")
    assert thread == {
        "room": "main",
        "time": "2026-03-01T16:00:00Z",
        "kind": "reply",
        "in_reply_to": "4",
        "refers_to": ["0", "1"],
    }
    assert threads["refers_to"] == ["2"]


def test_admins_come_from_the_line_and_messages_expire_on_the_files_clock(replay):
    lines = [
        {"text": "which port?"},
        {"text": "/config retention_days 2"},
        {"text": "/threads", "time": "2026-03-05T00:00:00Z"},
        {"text": "/config retention_days 5", "admin": True, "time": "2026-03-05T00:00:00Z"},
        {"text": "/threads", "time": "2026-03-07T00:00:00Z"},
    ]
    _, refused, before, _, after = (p for p in replay(lines) if p["kind"] in ("reply", "notice"))
    assert "Only an admin" in refused["text"]
    assert (before["refers_to"], after["refers_to"]) == (["0"], [])


@pytest.mark.parametrize("setting", ["timezone", "timezone=Mars", "colour=red"])
def test_a_bad_setting_is_a_users_mistake(replay, setting):
    with pytest.raises(UserError, match="timezone"):
        replay([{"text": "hi"}], "--set", setting)


def test_the_demo_shows_a_tangle_then_its_threads_then_the_posts(unbraid):
    _, tangle, _, *rest = unbraid("demo").split("\n\n")
    threads = rest[:3]
    assert all(word in tangle for word in ("PETG", "fair", "wifi"))
    assert [
        [word in each for word in ("PETG", "fair", "wifi")].count(True) for each in threads
    ] == [1] * 3
    assert sorted("\n".join(threads).splitlines()) == sorted(tangle.splitlines())
    assert "Kofi ⇢ Tomas" in "".join(rest[3:])


def test_a_title_and_a_promotion(replay):
    lines = [
        {"text": "which port does the server use?"},
        {"text": "8080", "author": "Jon", "reply_to": "0"},
        {"text": "/title 1 Ports"},
        {"text": "/promote", "reply_to": "1"},
    ]
    _, titled, answer, outline = replay(lines)
    assert [each["in_reply_to"] for each in (titled, answer, outline)] == ["2", "3", "3"]
    assert "\nPorts\n" in outline["text"]
    assert outline["refers_to"][0] == "0"
    assert "Thread 1 continues" in answer["text"]
