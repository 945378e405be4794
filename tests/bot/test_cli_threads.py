import json
import sys

import pytest

from bot.cli.app import main

LINES = [
    ("Mira", "how do I mount my usb disk?", None),
    ("Tomas", "does anyone know why firefox crashes on youtube?", None),
    ("Ines", "Mira: run sudo mount on the usb disk", None),
    ("Kofi", "update your drivers \x1b[2J[bold]now", "1"),
    ("Mira", "thanks Ines " + "so much " * 130_000, None),
    ("Tomas", "", "3"),
]


@pytest.fixture
def unbraid(model, monkeypatch, capsys):
    monkeypatch.setattr("engine.links.model.load_model", lambda *_: model)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["unbraid", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return run


def write(path, lines):
    records = (
        {"id": n, "time": 1772380685 + 20 * n, "author": author, "text": text, "reply_to": parent}
        for n, (author, text, parent) in enumerate(lines)
    )
    path.write_text("\n".join(map(json.dumps, records)))
    return path


@pytest.fixture
def file(tmp_path):
    return write(tmp_path / "chat.jsonl", LINES)


def test_jsonl_follows_the_contract(unbraid, file):
    code, out, err = unbraid("threads", file, "--format", "jsonl")
    links = [json.loads(line) for line in out.splitlines()]
    assert (code, err) == (0, "")
    assert [link["thread"] for link in links] == ["0", "1", "0", "1", "0", "1"]
    assert [link["source"] for link in links[:3]] == ["none", "none", "inferred"]
    assert (links[1]["parent"], links[1]["candidates"][0]["id"]) == (None, "0")
    assert links[3] == {
        "id": "3",
        "parent": "1",
        "source": "native",
        "confidence": 1.0,
        "thread": "1",
        "candidates": [{"id": "1", "p": 1.0}],
    }


def test_the_highest_threshold_leaves_only_native_replies(unbraid, file):
    _, out, _ = unbraid("threads", file, "--format", "jsonl", "--threshold", "1")
    links = [json.loads(line) for line in out.splitlines()]
    assert [link["thread"] for link in links] == ["0", "1", "2", "1", "4", "1"]
    assert links[2]["candidates"][0]["id"] == "0"


def test_text_goes_thread_by_thread_and_cannot_steer_the_terminal(unbraid, file):
    _, out, _ = unbraid("threads", file)
    first, second, summary = out.split("\n\n")
    assert first.startswith("Thread 0 · 2026-03-01 · 3 messages · Mira, Ines")
    assert "~ 0" in first
    assert "more characters)" in first
    assert "↳ 1 Kofi: update your drivers  [2J[bold]now" in second
    assert summary.startswith("6 messages in 2 threads")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["threads", "absent.jsonl"], "absent.jsonl"),
        (["threads"], "FILE"),
        (["threads", "x", "--linker", "magic"], "choose from default"),
        (["threads", "x", "--threshold", "nan"], "from 0 to 1"),
        (["threads", "x", "--format", "xml"], "jsonl"),
        (["train", "nowhere"], "no labelled logs"),
        (["thread"], "No such command"),
    ],
)
def test_a_mistake_is_one_line_and_exit_2(unbraid, arguments, cause):
    code, out, err = unbraid(*arguments)
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err


def test_a_late_bad_line_leaves_no_half_result(unbraid, file, monkeypatch):
    monkeypatch.setattr("bot.cli.reading.FIRST_MESSAGES", 2)
    monkeypatch.setattr("engine.links.chat.BATCH", 2)
    file.write_text(file.read_text() + "\n{broken")
    code, out, err = unbraid("threads", file, "--format", "jsonl")
    assert (code, out) == (2, "")
    assert "line 7" in err


def test_evaluate_hides_a_quarter_of_the_replies(unbraid, tmp_path):
    lines = []
    for n in range(0, 48, 3):
        question = (f"asker{n}", "can anyone help me?", None)
        lines += [question, ("Kofi", "lunch!", None), ("Ines", f"asker{n}: go ahead", str(n))]
    _, out, _ = unbraid("evaluate", write(tmp_path / "room.jsonl", lines), "--format", "jsonl")
    row = json.loads(out.splitlines()[0])
    assert (row["hidden"], row["accuracy"], row["chosen"], row["baseline"]) == (4, 100, 100, 0)


def test_evaluate_says_when_there_is_nothing_to_measure(unbraid, tmp_path):
    code, _, err = unbraid("evaluate", write(tmp_path / "room.jsonl", LINES[:3]))
    assert code == 2
    assert "too few native replies" in err


def test_evaluate_scores_labelled_logs_beside_a_baseline(unbraid, tmp_path):
    log = "\n".join(f"[10:00] <{author}> {text}" for author, text, _ in LINES[:3])
    (tmp_path / "a.ascii.txt").write_text(log)
    (tmp_path / "a.annotation.txt").write_text("0 0 -\n1 1 -\n0 2 -\n")
    _, out, _ = unbraid("evaluate", tmp_path, "--format", "jsonl")
    scores = {row["linker"]: row["link_f1"] for row in map(json.loads, out.splitlines())}
    assert (scores["default"], scores["previous line"]) == (100, 33.33)
    assert "33.3" in unbraid("evaluate", tmp_path)[1]
