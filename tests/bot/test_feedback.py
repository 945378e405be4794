import csv
import json
import re
from io import StringIO

import pytest

from bot.cli.find import find
from bot.cli.options import Format
from bot.cli.participation import participation
from engine.errors import UserError
from engine.events import Deleted
from tests.bot.rig import ROOM, quoted, text

THREAD = [
    ("mira", "My 3D prints keep peeling off the bed after a few layers. Any ideas?"),
    ("ines", "Raise the bed temperature to 80 degrees for PETG filament"),
    ("omar", "Wipe the glass with alcohol, because fingerprints leave grease"),
    ("mira", "Thanks!"),
]
PROBLEM = "Mira's prints would not stay on the bed."
HEAT = "Ines advised heating the bed to 80 degrees."
CLEAN = "Omar said to clean greasy fingerprints off the glass."


async def converse(bot, room=ROOM):
    ids = []
    for author, said in THREAD:
        ids.append(await bot.say(author, said, ids[min(len(ids) - 1, 0)] if ids else None, room))
    return ids


async def test_recap_outlines_and_checks(bot):
    ids = await converse(bot)
    assert quoted(await bot.ask("cy", "/recap", ids[3])) == ids[:3]
    sound = text(await bot.ask("cy", f"/recap {PROBLEM} {HEAT} {CLEAN} That fixed it.", ids[1]))
    assert "covers 3 of 3" in sound and "Not supported" not in sound and "Too brief" in sound
    faulty = await bot.ask("cy", f"/recap #1 {PROBLEM} The council raised parking fees. {HEAT}")
    assert re.search(
        r"Not supported.*\nSentence 2: The council.*\nDoes not cohere.*sentences 2.*\n"
        r"Missing\n#3 Omar: Wipe.*\nSentence 1 rests on #1. Sentence 3 rests on #2",
        text(faulty),
    )
    await bot.submit(Deleted(ROOM, (ids[2],)))
    assert "Wipe" not in bot.platform.visible_text()


async def test_recap_says_what_it_needs(bot):
    photo = await bot.say("ben", "")
    for command, target, cause in [
        ("/recap", None, "Usage"),
        ("/recap", photo, "no text"),
        ("/recap 99", None, "do not have"),
        ("/recap 👍", photo, "no sentence"),
        ("/recap " + "Some words. " * 26, photo, "at most 25"),
    ]:
        assert cause in text(await bot.ask("cy", command, target))


async def test_me_is_private_and_names_nobody_else(bot):
    ids = await converse(bot)
    first = await bot.ask("ines", "/me")
    assert first.private_to == "ines" and "score" not in text(first)
    assert not re.search("mira|omar", text(first), re.I)
    assert [each.command for each in first.view.buttons] == ["me scores"]
    post = await bot.press("ines", first, "Scores")
    assert post.private_to == "ines" and quoted(post) == [ids[1]]
    assert "gave 1 answer" in text(post) and "You replied to others 1 time" in text(post)
    assert not re.search("mira|omar|rank", text(post), re.I)
    assert "no message of yours" in text(await bot.ask("cy", "/me"))
    await bot.wait(hours=2)
    assert "no message of yours" in text(await bot.ask("ines", "/me 1h"))
    await bot.ask("ines", "/forget")
    assert "80 degrees" not in bot.platform.visible_text()


async def test_me_leads_with_threads_open_questions_and_thanked_answers(bot):
    asked = await bot.say(*THREAD[0])
    answer = await bot.say(*THREAD[1], asked)
    await bot.say(*THREAD[2], asked)
    await bot.say("mira", "Thanks, that worked!", answer)
    await bot.wait(hours=3)
    waiting = await bot.say("ines", "Does anyone know where the pottery kiln manual is?")
    post = await bot.ask("ines", "/me 2d")
    assert re.search(
        r"2 messages in 2 threads.*\n\nYour threads\n#5 Does anyone know.*\n"
        r"#1 My 3D prints keep peeling.* · 2 messages since yours\n\n"
        r"Your open questions\n• Does anyone know where the pottery kiln manual is\?.*\n\n"
        r"Your answers that were thanked\n• My 3D prints.*\nYou: Raise the bed temperature",
        text(post),
    )
    assert set(quoted(post)) == {asked, answer, waiting}
    assert [each.command for each in post.view.buttons] == ["me scores 2d"]
    others = text(await bot.ask("omar", "/me"))
    assert "Your threads" in others and "thanked" not in others and "open" not in others
    assert "Usage" in text(await bot.ask("ines", "/me marks"))
    await bot.submit(Deleted(ROOM, (asked,)))
    assert "peeling" not in bot.platform.visible_text()


async def test_me_follows_the_rooms_topics_and_weights(bot):
    await converse(bot)
    await bot.ask("ada", "/topic add printing: 3D prints, filament and the bed")
    await bot.ask("ada", "/topic add cooking: recipes and food")
    before = text(await bot.ask("mira", "/me scores"))
    assert "Topics that you spoke on: printing." in before and "cooking" not in before
    assert "must be" in text(await bot.ask("ada", "/config score_weights charm=3"))
    await bot.ask("ada", "/config score_weights in_degree_by_count=100, pagerank_by_count=100")
    after = text(await bot.ask("mira", "/me scores"))
    old, new = (float(re.search(r"score: ([\d.]+)", each)[1]) for each in (before, after))
    assert new > old


async def test_me_on_discord_says_nothing_of_who_answers_whom(bot):
    bot.platform.name = "discord"
    await bot.start()
    await bot.join("discord:1")
    await converse(bot, "discord:1")
    told = text(await bot.ask("mira", "/me scores", room="discord:1"))
    assert "Your score" in told and "replied" not in told


NAMES = ["=1+1", " @SUM(A1)", "a;=cmd|x", "\t-2", "Оля"]


@pytest.fixture
def chat(tmp_path, model, monkeypatch):
    monkeypatch.setattr("engine.links.model.load_model", lambda *_: model)
    records = (
        {"id": f"+{n}", "time": 1772380685 + n, "author": NAMES[n * n % 7 % 5 if n > 4 else n]}
        | {"text": THREAD[n % 4][1], "reply_to": f"+{n // 2}" if n else None}
        for n in range(12)
    )
    (path := tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, records)))
    return path


def test_no_cell_is_a_formula_and_the_table_serves_for_grading(chat, tmp_path, capsys):
    participation(chat, out := tmp_path / "out.csv")
    sheet = out.read_text("utf-8-sig")
    for separator in ",;\t":
        cells = [cell for row in csv.reader(StringIO(sheet), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if re.match(r"\s*([=+@]|-(?![\d.]+$))", cell)]
    rows = list(csv.DictReader(StringIO(sheet)))
    assert len(rows) == 5 and sum(float(row["score"]) for row in rows) == pytest.approx(
        100, abs=0.1
    )

    grades = tmp_path / "grades.csv"
    graded = [row for row in rows if ";" not in row["id"]]
    grades.write_text("Member,Grade\n" + "".join(f"{r['id']},{r['messages']}\n" for r in graded))
    participation(chat, out, grades=grades)
    assert "Pearson's r over 4 members" in capsys.readouterr().err
    assert out.read_text("utf-8-sig") != sheet
    for content, cause in [
        ("Zed,3", "'Zed' is graded"),
        ("Оля,good", "no number"),
        ("Оля,3", "at least"),
    ]:
        grades.write_text(f"member,grade\n{content}\n")
        with pytest.raises(UserError, match=cause):
            participation(chat, out, grades=grades)
    with pytest.raises(UserError, match="another input"):
        participation(chat, grades, grades=grades)


def test_find_in_a_file(chat, capsysbinary):
    find([str(chat), "glass * grease # thanks"], output=Format.JSONL, limit=2)
    printed = capsysbinary.readouterr()
    found = [json.loads(line) for line in printed.out.splitlines()]
    assert [(each["id"], each["then"]["id"]) for each in found] == [("+10", "+11"), ("+6", "+7")]
    assert found[0]["thread"] == "+0" and found[0]["then"]["matches"] == ["Thanks"]
    assert b"raise --limit" in printed.err
    find([str(chat), "greasy", "fingerprint"])
    assert b"3 matches in 1 thread" in capsysbinary.readouterr().out
