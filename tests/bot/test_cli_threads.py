import json
import os
import subprocess
import sys

import pytest

from bot.cli.app import main
from engine.links.settings import LINKERS, SHIPPED_WEIGHTS
from tests.adapters.exports.test_telegram import chat, entry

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


def test_questions_come_with_their_answers(unbraid, tmp_path):
    asked = ("Yuki", "Hi, does anyone know a good book about growing tomatoes?", None)
    answer = ("Kofi", "You need to update your graphics drivers \x1b[2J", "1")
    command = ("Omar", "/find how do I mount a disk?", None)
    file = write(tmp_path / "chat.jsonl", [*LINES[:3], answer, asked, command])
    code, out, err = unbraid("questions", file, "--format", "jsonl")
    found = [(q["id"], q["open"], q["answer"]) for q in map(json.loads, out.splitlines())]
    assert (code, err, found) == (0, "", [("0", False, "2"), ("1", False, "3"), ("4", True, None)])
    assert "\x1b" not in unbraid("questions", file)[1]
    out = unbraid("questions", file, "--open")[1]
    assert "tomatoes" in out and "usb" not in out and out.endswith("Questions: 3. Open: 1.\n")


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


def test_commands_change_no_other_link(unbraid, tmp_path):
    def links(lines):
        _, out, _ = unbraid("threads", write(tmp_path / "chat.jsonl", lines), "--format", "jsonl")
        return [json.loads(line) for line in out.splitlines()]

    before, after = [("Ines", "/find mount my usb disk", None)], [("Kofi", "/thread", "1")]
    first, *talk, last = links(before + LINES[:3] + after)
    assert [link["confidence"] for link in talk] == [
        link["confidence"] for link in links(LINES[:3])
    ]
    assert (first["source"], first["candidates"]) == ("none", [])
    assert (last["source"], last["parent"]) == ("native", "1")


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
        (["threads", "x", "--two-sided"], "add --linker poslan"),
        (["evaluate", "x", "--linker", "magic"], "choose from default"),
        (["train", "x", "--linker", "poslan"], "leave out --linker"),
        (["train", "x", "--linker", "kernel-mlp", "--epochs", "2"], "no --epochs"),
        (["train", "x", "--first-pass", "y", "--without", "hawkes"], "leave out --first-pass"),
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


def test_evaluate_scores_the_links_that_threads_gives_where_there_are_commands(unbraid, tmp_path):
    said = [LINES[0][:2], ("Ines", "/find Mira: mount the usb disk"), LINES[2][:2]]
    (tmp_path / "a.ascii.txt").write_text("\n".join(f"[10:00] <{a}> {text}" for a, text in said))
    _, out, _ = unbraid("threads", tmp_path / "a.ascii.txt", "--format", "jsonl")
    links = map(json.loads, out.splitlines())
    labels = "".join(f"{link['parent'] or link['id']} {link['id']} -\n" for link in links)
    (tmp_path / "a.annotation.txt").write_text(labels)
    _, out, _ = unbraid("evaluate", tmp_path, "--format", "jsonl", "--linker", "default")
    assert json.loads(out.splitlines()[0])["link_f1"] == 100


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
    assert list(scores) == [*LINKERS, "previous line"]
    [line] = [line for line in unbraid("evaluate", tmp_path)[1].splitlines() if "Link F1" in line]
    assert line.split()[2:] == [f"{score:.1f}" for score in scores.values()]
    _, out, _ = unbraid("evaluate", tmp_path, "--format", "jsonl", "--linker", "poslan")
    assert [json.loads(line)["linker"] for line in out.splitlines()] == ["poslan", "previous line"]


def test_evaluate_hides_every_reference_of_a_debate(unbraid, tmp_path):
    turns = (
        f'<Turn nickname="{author}"><Utterance genid="{n + 1}" time="10.00.0{n}" '
        f'ref="{int(n == 2)}">{text}</Utterance></Turn>'
        for n, (author, text, _) in enumerate(LINES[:3])
    )
    (tmp_path / "a.xml").write_text(f"<Dialog><Body>{''.join(turns)}</Body></Dialog>")
    _, out, _ = unbraid("evaluate", tmp_path, "--format", "jsonl")
    exact = {row["linker"]: row["exact"] for row in map(json.loads, out.splitlines())}
    assert (exact["kernel-mlp"], exact["previous line"]) == (100, 0)


def test_evaluate_tells_topic_labels_from_a_chat_by_the_header(unbraid, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("Time;Author;Text;Label\n2026-03-01 10:00;Mira;hello;1\n")
    assert "1 messages on the topic" in unbraid("evaluate", table)[2]
    table.write_text("time,author,text\n2026-03-01 10:00,text,label\n")
    assert "too few native replies" in unbraid("evaluate", table)[2]


def test_each_linker_gives_links_of_its_own(unbraid, file):
    choices = [[name] for name in LINKERS] + [["poslan", "--two-sided"]]
    results = [unbraid("threads", file, "--format", "jsonl", "--linker", *c) for c in choices]
    assert {(code, len(out.splitlines())) for code, out, _ in results} == {(0, len(LINES))}
    assert len({out for _, out, _ in results[: len(LINKERS)]}) == len(LINKERS)


def test_weights_go_to_the_linker_that_they_were_trained_for(unbraid, file):
    weights = SHIPPED_WEIGHTS.with_name("kernel-mlp.safetensors")
    assert unbraid("threads", file, "--linker", "kernel-mlp", "--weights", weights)[0] == 0
    code, _, err = unbraid("threads", file, "--weights", weights)
    assert code == 2
    assert "add --linker kernel-mlp" in err


def test_evaluate_scores_labelled_conversations(unbraid, file, tmp_path):
    conversations = [{"messages": [0, 2, 4]}, {"messages": [1, 3, 5]}]
    labels = {"room": "chat", "first": 0, "last": 5, "conversations": conversations}
    (tmp_path / "a.json").write_text(json.dumps(labels))
    arguments = "evaluate", file, "--labels", tmp_path, "--linker", "default"
    _, out, _ = unbraid(*arguments, "--format", "jsonl")
    ours, baseline = map(json.loads, out.splitlines())
    assert (ours["conversation_f1"], ours["right_thread"]) == (100, 100)
    assert (baseline["pure"], baseline["whole"], baseline["right_thread"]) == (50, 100, 0)
    assert "Right thread" in unbraid(*arguments)[1]


def test_several_exports_are_one_chat_and_none_is_overwritten(unbraid, tmp_path):
    files = [tmp_path / "a.json", tmp_path / "b.json"]
    files[0].write_text(json.dumps(chat(entry(1), entry(2))))
    files[1].write_text(json.dumps(chat(entry(2), entry(3, reply_to_message_id=1))))
    _, out, _ = unbraid("threads", *files, "--format", "jsonl")
    links = [json.loads(line) for line in out.splitlines()]
    assert ([link["id"] for link in links], links[2]["parent"]) == (["1", "2", "3"], "1")
    code, _, err = unbraid("report", *files, "-o", files[1])
    assert (code, "another input" in err) == (2, True)


@pytest.mark.parametrize(
    "command",
    [
        ["threads"],
        ["threads", "--format", "jsonl"],
        ["find", "disk"],
        ["find", "disk", "--format", "jsonl"],
        ["topics"],
        ["questions"],
        ["replay"],
        ["catchup"],
        ["catchup", "--format", "jsonl"],
        ["participation"],
    ],
    ids=" ".join,
)
def test_direction_overrides_are_never_printed(unbraid, tmp_path, command):
    lines = [*LINES, ("Ines", "/find disk", None)]
    records = (
        {"id": f"{n}\u202e", "time": 1772380685 + n, "author": f"\u202e{who}", "room": "\u2067r"}
        | {"text": f"{text} \u202d\x9b"}
        for n, (who, text, _) in enumerate(lines)
    )
    (path := tmp_path / "\u202e.jsonl").write_text("\n".join(map(json.dumps, records)))
    code, out, err = unbraid(command[0], path, *command[1:])
    assert (code, bool(out)) == (0, True)
    assert not set(out + err) & set("\u202d\u202e\u2067\x9b")


@pytest.mark.parametrize(
    ("locale", "shown"),
    [({"LC_ALL": "C", "PYTHONUTF8": "0"}, "Zoë"), ({"PYTHONIOENCODING": "ascii"}, r"Zo\xeb")],
)
def test_an_ascii_locale(tmp_path, locale, shown):
    path = tmp_path / "é.json"
    path.write_text(json.dumps(chat(entry(1, **{"from": "Zoë"}), name="Café")))
    start = [sys.executable, "-c", "from bot.cli.app import main; main()"]
    command = [*start, "threads", path, "--chat", "Café"]
    assert shown in subprocess.check_output(command, env=os.environ | locale).decode()
