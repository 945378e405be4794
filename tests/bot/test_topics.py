import json
from datetime import timedelta

import pytest
import typer
from typer.testing import CliRunner

from bot.cli.options import Format
from bot.cli.topic_comparison import compare_on_labels
from bot.cli.topics import topics
from engine.errors import UserError
from engine.events import Deleted, RoomMoved
from tests import databases
from tests.bot.rig import ROOM, text

PLACES = [
    "kitchen",
    "garden",
    "cellar",
    "office",
    "garage",
    "attic",
    "hall",
    "porch",
    "barn",
    "shed",
]
BEES = [f"the bees in the {place} hive are making honey" for place in PLACES]
BILLS = [f"the invoice for the {place} repairs is overdue" for place in PLACES]


async def test_admins_add_change_list_and_remove_topics(bot):
    assert "Only an admin" in text(await bot.ask("ben", "/topic add bees: hives"))
    assert "Only an admin" in text(await bot.ask("ben", "/topic list"))
    await bot.ask("ada", "/topic add Пчёлы и мёд: ульи")
    assert "Changed" in text(await bot.ask("ada", "/topic add пчёлы и мёд: пасека"))
    await bot.start()
    assert text(await bot.ask("ada", "/topic list")) == "Topics\n• пчёлы и мёд: пасека"
    await bot.database.scrub()
    assert "пасека".encode() not in databases.stored_bytes(bot.folder)
    assert "no topic 'wasps'" in text(await bot.ask("ada", "/topic remove wasps"))
    assert "Usage" in text(await bot.ask("ada", "/topic remove"))
    await bot.ask("ada", "/topic remove ПЧЁЛЫ И МЁД")
    assert "No topics" in text(await bot.ask("ada", "/topic"))


async def test_topics_follow_a_room_that_moves(bot):
    await bot.ask("ada", "/topic add bees: hives")
    await bot.submit(RoomMoved(ROOM, "chat:new"))
    assert "bees" in text(await bot.ask("ada", "/topic list", room="chat:new"))


async def test_labels_need_learning_and_train_a_classifier_that_erasure_undoes(bot):
    bot.platform.admins.add("bo")
    await bot.ask("ada", "/topic add X: our own thing")
    ids = [await bot.say("ben", line) for line in BEES + BILLS]
    assert "learning on" in text(await bot.ask("ada", "/topic yes X", ids[0]))
    await bot.ask("ada", "/config learning on")
    assert "as a reply" in text(await bot.ask("ada", "/topic yes X"))
    for n, labelled in enumerate(ids):
        await bot.ask("ada", f"/topic {'yes' if n < 10 else 'no'} X", labelled)
    assert "9 yes, 10 no; 1 left out" in text(await bot.ask("bo", "/topic no X", ids[0]))
    assert "classifier is in use" in text(await bot.ask("ada", "/topic list"))
    assert "X 50%" in text(await bot.ask("ada", "/digest"))
    await bot.ask("bo", "/optout")
    await bot.submit(Deleted(ROOM, tuple(ids[1:4])))
    assert "7 yes, 10 no. The description is used" in text(await bot.ask("ada", "/topic list"))


async def test_messages_are_encoded_ahead_only_where_topics_are_set(bot):
    await bot.chain(*BEES * 4)
    assert not await bot.rows("vectors")
    await bot.ask("ada", "/topic add bees: hives")
    bot.clock.now += timedelta(minutes=1)
    await bot.chain(*BEES * 3, *["ok"] * 10)
    assert len(await bot.rows("vectors")) == 30


@pytest.fixture
def run(model, monkeypatch, tmp_path):
    monkeypatch.setattr("engine.links.model.load_model", lambda *_: model)
    lines = [
        {"id": "1", "text": BEES[0]},
        {"id": "1", "text": BILLS[0], "room": "other"},
        {"id": "2", "text": "yes, that one \x1b[2J", "reply_to": "1"},
        {"id": "2", "text": "yes, that one", "reply_to": "1", "room": "other"},
    ]
    path = tmp_path / "chat.jsonl"
    path.write_text(
        "\n".join(json.dumps({"time": 1772380685, "author": "Mira"} | each) for each in lines)
    )
    app = typer.Typer()
    app.command()(topics)
    return lambda *options: (
        CliRunner().invoke(app, [str(path), *options], catch_exceptions=False).stdout
    )


def test_the_command_prints_a_line_for_each_message_in_order(run):
    rows = list(
        map(json.loads, run("--topic", "bees: hives, honey", "--format", "jsonl").splitlines())
    )
    assert [(row["id"], row["topic"]) for row in rows] == [
        ("1", "bees"),
        ("1", None),
        ("2", "bees"),
        ("2", None),
    ]
    assert rows[0].keys() == {"id", "topic", "score"}
    assert "\x1b" not in run()


def test_a_topic_given_twice_is_refused(run):
    with pytest.raises(UserError, match="twice"):
        run("--topic", "bees", "--topic", "Bees: honey")


def test_the_comparison_reports_every_classifier_on_agreed_labels(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("engine.topics.comparison.RUNS", 1)
    rows = [f"{each};yes;1" for each in BEES] + [f"{each};no;0" for each in BILLS] + ["hm;1;0"]
    (path := tmp_path / "labels.csv").write_text("\n".join(["Text;Label 1;Label 2", *rows]))
    compare_on_labels(path, Format.JSONL)
    out, err = capsys.readouterr()
    results = list(map(json.loads, out.splitlines()))
    assert len({(row["classifier"], row["features"]) for row in results}) == 14
    assert len({row["training"] for row in results}) > 3
    assert results[0]["f1"] == 100
    assert "1 left out" in err


@pytest.mark.parametrize(
    ("table", "cause"),
    [("text,label\na,maybe", "line 2"), ("text,label\na,1\nb,0", "too few"), ("a,b", "header")],
)
def test_a_bad_table_of_labels_is_explained(tmp_path, table, cause):
    (path := tmp_path / "labels.csv").write_text(table)
    with pytest.raises(UserError, match=cause):
        compare_on_labels(path, Format.TEXT)
