import json
import subprocess
import sys
from datetime import timedelta

import pytest

from engine.events import PIN, Deleted, Reacted
from tests.bot.rig import ROOM, quoted, text

THINGS = ("kiln", "lathe", "loom", "welder", "plotter", "compressor", "bandsaw", "microscope")


@pytest.fixture
async def bot(bot):
    """Only native replies join threads."""
    for setting in ("link_threshold 1", "suggestions_per_day 0", "digest off"):
        await bot.ask("ada", f"/config {setting}")
    return bot


async def questions(bot):
    asking = "How do I book the {} for a whole Saturday afternoon?"
    return [await bot.say("cy", asking.format(thing)) for thing in THINGS]


async def test_the_first_page_has_the_callers_threads_then_five_then_a_count(bot):
    own = await bot.say("ben", "Which port does the new print server listen on?")
    await questions(bot)
    answer = await bot.say("dee", "The print server listens on port 8080 since March.", own)
    await bot.say("dee", "good morning all")
    warning = await bot.say("eve", "Warning: the side door no longer locks, so use the bolt.")
    post = await bot.ask("ben", "/catchup")
    assert post.private_to == "ben"
    assert quoted(post)[:3] == [own, answer, warning] and len(quoted(post)) == 2 + 5
    assert "replies to you" in text(post) and "Still open" in text(post)
    assert "Not shown: 4 more threads and 1 thread of small talk." in text(post)
    assert len(quoted(await bot.press("ben", post, "Next"))) == 4


async def test_a_mention_is_quoted_even_in_small_talk(bot):
    await bot.say("ben", "I have put the drill bits back in the cabinet.")
    await bot.chain("morning all", "hey", author="cy")
    await bot.say("dee", "happy birthday", "2", mentions=("ben",))
    shown = text(await bot.ask("ben", "/catchup"))
    assert "mentions you" in shown and "happy birthday" in shown


@pytest.mark.parametrize("hello", ["hi all", "Back from Lisbon, what did I miss about the lasers?"])
async def test_saying_hello_on_returning_does_not_reset_the_period(bot, hello):
    old = await bot.say("cy", "The workshop is closed on Monday for repairs to the roof.")
    await bot.say("ben", "I have put the drill bits back in the cabinet.")
    bot.clock.now += timedelta(days=1)
    missed = await bot.say("cy", "Where can I buy clay for the pottery wheel?")
    bot.clock.now += timedelta(days=3)
    await bot.say("ben", hello)
    assert quoted(await bot.ask("ben", "/catchup")) == [missed]
    assert "Nothing new in the last 2d" in text(await bot.ask("ben", "/catchup 2d"))
    assert set(quoted(await bot.ask("ben", "/catchup 1w"))) == {old, missed}


async def test_a_pin_and_reactions_raise_a_thread(bot):
    *_, liked, pinned = await questions(bot)
    fans = [Reacted(ROOM, liked, f"fan{n}", "🔥") for n in range(5)]
    await bot.submit(Reacted(ROOM, pinned, "ada", PIN), *fans)
    assert quoted(await bot.ask("ben", "/catchup"))[:2] == [pinned, liked]


async def test_every_view_gives_a_thread_the_same_title_and_follows_its_erasure(bot):
    asked = await bot.say("ben", "Hi all! Quick question: why does the kiln trip the main fuse?")
    await bot.say("cy", "The kiln needs its own fuse, so use the red socket.", asked)
    for call in ("/threads", "/catchup", "/digest", "/recap #1"):
        shown = text(await bot.ask("dee", call))
        assert " why does the kiln trip the main fuse?\n" in shown and "Quick" not in shown
    await bot.submit(Deleted(ROOM, (asked,)))
    assert "main fuse" not in bot.platform.visible_text()


async def test_only_its_owner_pages(bot):
    await questions(bot)
    post = await bot.ask("ben", "/catchup 3d")
    assert "someone else's view" in text(await bot.press("cy", post, "Next"))
    assert "last 3d · 8 messages · page 2 of 2" in text(await bot.press("ben", post, "Next"))


def test_the_command_line_lists_every_thread_since_a_time(tmp_path):
    said = [
        (1, "Why does the laser cutter scorch my plywood?", None),
        (1, "Clean the lens of the laser cutter with the wipes.", "0"),
        (5, "Version 2.1 of the booking app is out, with a calendar.", None),
        (9, "", None),
    ]
    records = (
        {"id": str(n), "time": f"2026-03-0{day}T09:0{n}:00Z", "author": f"u{n}", "text": words}
        | {"reply_to": parent}
        for n, (day, words, parent) in enumerate(said)
    )
    (chat := tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, records)))

    def run(*options):
        command = [sys.executable, "-m", "bot", "catchup", chat, "--threshold", "1", *options]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    lines = [json.loads(line) for line in run("--format", "jsonl").stdout.splitlines()]
    assert [(each["thread"], each["quotes"]) for each in lines] == [
        ("2", ["2"]),
        ("0", ["0", "1"]),
        ("3", ["3"]),
    ]
    recent = run("--since", "5d").stdout
    assert "booking app" in recent and "laser" not in recent and "1 of small talk" in recent
    refused = run("--since", "lately")
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (2, "", 1)
