"""What becomes of the bot's posts after an edit or an erasure."""

import asyncio
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import update

from adapters.commands import as_command
from adapters.platform import MaybeSent, Refused, RetryLater
from bot.core import courier
from bot.core.publish import Draft, publish
from bot.core.views.text import line
from engine.events import Deleted, Edited, MemberBanned, MemberJoined, RoomRemoved
from engine.spoilers import conceal, mark
from engine.views import Image, MessageRef, Post, Span, View
from storage import schema
from tests import databases
from tests.bot.rig import ROOM, Bot, quoted, text
from tests.bot.test_digests import converse
from tests.storage.test_database import FORMATS

SLIP = "Does anyone know why the password hunter2 fails on the printer?"
CLEAN = "Does anyone know why the password fails on the printer?"


def edit(bot, message, words, author="ben"):
    bot.clock.now += timedelta(seconds=1)
    words, spoilers = conceal(words)
    return Edited(ROOM, message, bot.clock.now, author, words, spoilers=spoilers)


async def stored_text(bot):
    sealed = [each for row in await bot.rows("posts") for each in (row.content, row.envelope)]
    return " ".join(bot.database.cipher.open(each, "post") for each in sealed if each)


async def retry(bot, **period):
    bot.clock.now += timedelta(**period)
    await bot.service.core.courier.wake_all()
    await bot.service.settle()


def refusing(bot, error=Refused):
    calls = []

    async def refuse(post):
        calls.append(post.key)
        raise error("not now")

    bot.platform.before_change = refuse
    return calls


@pytest.mark.parametrize("call", ["/thread 1", "/threads", "/catchup", "/find printer", "/digest"])
@pytest.mark.parametrize("new", [CLEAN, SLIP.replace("hunter2", mark("hunter2")), ""])
async def test_no_post_keeps_what_was_edited_out(bot, call, new):
    slip = await bot.say("ben", SLIP)
    await bot.say("cy", "Restart the printer and it will accept you again.", slip)
    assert "hunter2" in text(await bot.ask("ada", call))
    await bot.start()
    await bot.submit(edit(bot, slip, new))
    assert "hunter2" not in bot.platform.visible_text() + await stored_text(bot)


async def test_a_quoted_line_shows_the_new_text(bot):
    slip, _ = await bot.chain(SLIP, "never mind")
    before = text(await bot.ask("cy", "/thread 1"))
    await bot.submit(edit(bot, slip, CLEAN))
    assert [text(post) for post in bot.platform.redactions] == [before.replace(SLIP, CLEAN)]


async def test_a_run_of_edits_changes_a_post_a_few_times(bot):
    slip, _ = await bot.chain("version 0 of it", "the rest")
    await bot.ask("cy", "/thread 1")
    for n in range(1, 30):
        await bot.submit(edit(bot, slip, f"version {n} of it"))
    assert len(bot.platform.redactions) == 4
    assert "#1 (edited)" in bot.platform.visible_text()
    assert "version" not in bot.platform.visible_text()
    assert "the rest" in bot.platform.visible_text()


async def test_an_addition_or_a_late_edit_changes_no_post(bot):
    slip, _ = await bot.chain("which port", "8080")
    await bot.ask("cy", "/thread 1")
    late = edit(bot, slip, "hunter2")
    await bot.submit(edit(bot, slip, "which port is it?"), late)
    assert bot.platform.redactions == []


async def test_a_private_post_loses_the_text_and_gets_no_new_one(bot):
    slip = await bot.say("ben", SLIP)
    await bot.say("cy", "Is the workshop open on Sunday for everyone?")

    async def edit_meanwhile(post):
        bot.platform.before_send = None
        await bot.handle(edit(bot, slip, CLEAN))

    bot.platform.before_send = edit_meanwhile
    await bot.ask("ada", "/catchup")
    shown = bot.platform.visible_text()
    assert "workshop" in shown and "password" not in shown and CLEAN not in shown


async def test_an_earlier_page_is_replaced_even_if_turning_it_fails_at_first(bot):
    slip, *_ = await bot.chain(SLIP, *(f"line {n}" for n in range(15)))
    first = await bot.ask("cy", "/thread 1")
    refusing(bot, RetryLater)
    assert await bot.press("cy", first, "Next") is None
    await bot.submit(edit(bot, slip, CLEAN))
    bot.platform.before_change = None
    await retry(bot, minutes=10)
    assert "line 14" in bot.platform.visible_text()
    assert "hunter2" not in bot.platform.visible_text()


async def test_an_edit_while_the_view_is_made_has_it_made_again(bot):
    slip = await bot.say("ben", SLIP)
    change = edit(bot, slip, CLEAN)

    async def edit_meanwhile(references):
        await bot.handle(change)
        return set()

    bot.platform.gone = edit_meanwhile
    assert CLEAN in text(await bot.ask("ben", "/thread 1"))


@pytest.mark.parametrize("outcome", ["arrives", "fails", "arrives unconfirmed"])
async def test_an_edit_catches_a_post_in_flight_or_queued(bot, monkeypatch, outcome):
    monkeypatch.setattr(courier, "FIRST_PAUSE", 0.001)
    slip = await bot.say("ben", SLIP)

    async def edit_meanwhile(post):
        bot.platform.before_send = None
        await bot.handle(edit(bot, slip, CLEAN))
        if outcome == "arrives unconfirmed":
            bot.platform.show(["lost"], post)
        if outcome != "arrives":
            raise RetryLater("no answer")

    bot.platform.before_send = edit_meanwhile
    await bot.ask("ben", "/thread")
    assert bot.platform.visible_text().count(CLEAN) == 1
    assert "hunter2" not in bot.platform.visible_text()


async def test_an_erasure_takes_one_line_out_of_a_digest(bot):
    _, _, answer = await converse(bot)
    digest = await bot.ask("ben", "/digest")
    await bot.submit(Deleted(ROOM, (answer,)))
    [redacted] = bot.platform.redactions
    rest = [each for each in text(digest).splitlines() if "Clean the lens" not in each]
    assert text(redacted).splitlines() == rest != text(digest).splitlines()
    assert redacted.view.image == digest.view.image
    assert "lens" not in await stored_text(bot)
    await bot.ask("ada", "/forget room confirm")
    assert "Digest" not in bot.platform.visible_text()


async def test_an_erased_members_name_goes_and_the_replies_to_them_stay(bot):
    await bot.say("ben", "it is 8080", await bot.say("cy", "which port?"))
    await bot.ask("ben", "/thread 1")
    await bot.ask("cy", "/forget")
    assert "Ben → someone #1: it is 8080" in bot.platform.visible_text()
    assert "Cy" not in await stored_text(bot)


async def test_words_go_from_a_view_that_marks_nothing_once_no_message_holds_them(bot):
    first, second, other = await bot.chain("the kumquats are ripe", "Kumquats!", "see you")
    links = (line(Span("see", link=MessageRef(ROOM, each))) for each in (first, second, other))
    chart = Image(b"png", "Messages per day: kumquats")
    view = View((line("Topics: kumquats, 2 messages"), *links), image=chart)

    async def build(session):
        return Draft(Post("novel", ROOM, view), timedelta(minutes=1))

    async def claim(session, draft):
        return True

    await publish(bot.service.core, build, claim)
    await bot.service.settle()
    await bot.submit(Deleted(ROOM, (first,)))
    assert "kumquats" in text(bot.platform.redactions[-1])
    assert bot.platform.redactions[-1].view.image == chart
    await bot.submit(edit(bot, second, "Oranges!"))
    left = bot.platform.redactions[-1]
    assert ("kumquats" in text(left), left.view.image, other in quoted(left)) == (False, None, True)


async def test_a_post_whose_text_was_not_kept_is_withdrawn_on_an_edit(bot):
    slip, _ = await bot.chain(SLIP, "never mind")
    await bot.ask("cy", "/thread 1")
    async with bot.database.write() as session:
        await session.run(update(schema.posts).values(content=None))
    await bot.submit(edit(bot, slip, CLEAN))
    assert "Thread 1" not in bot.platform.visible_text()


@pytest.mark.sqlite
@pytest.mark.parametrize("version", [1, 2])
async def test_posts_queued_in_an_earlier_format_go_out(tmp_path, model, version):
    bot = Bot(tmp_path, model)
    bot.data_dir.mkdir()
    shutil.copy(FORMATS / "key", bot.key_file)
    shutil.copy(FORMATS / f"{version}.db", bot.data_dir / "unbraid.db")
    with closing(sqlite3.connect(bot.data_dir / "unbraid.db")) as old, old:
        old.execute("DELETE FROM post_parts WHERE post = 1")
        old.execute("UPDATE posts SET state = 'waiting', content = envelope WHERE serial = 1")
        old.execute("UPDATE posts SET state = 'withdrawn' WHERE serial = 2")
        [(part,)] = old.execute("SELECT id FROM post_parts WHERE post = 2")
    bot.platform.showing[part] = Post("withdrawn", ROOM, View(()))
    await bot.start()
    await bot.service.settle()
    await bot.stop()
    assert list(bot.platform.showing.values()) == bot.platform.notices() != []


@pytest.mark.parametrize("error", [Refused, RetryLater, ValueError])
async def test_a_withdrawal_is_retried_across_restarts_and_holds_up_nothing(bot, error):
    await bot.say("ben", SLIP)
    await bot.ask("cy", "/thread 1")
    calls = refusing(bot, error)
    assert "will change or remove 1 earlier post" in text(await bot.ask("ben", "/forget"))
    assert await bot.ask("cy", "/help")
    for _ in range(20):
        await retry(bot, hours=1)
    await bot.start()
    await retry(bot, seconds=10)
    assert (len(calls), "hunter2" in bot.platform.visible_text()) == (22, True)
    bot.platform.before_change = None
    await retry(bot, hours=1)
    assert "hunter2" not in bot.platform.visible_text()
    assert "earlier post" not in text(await bot.ask("ben", "/forget"))


async def test_a_retry_needs_no_event_to_wake_it(bot, monkeypatch):
    monkeypatch.setattr(courier, "FIRST_PAUSE", 0.001)
    slip = await bot.say("ben", SLIP)
    await bot.ask("cy", "/thread 1")
    refusing(bot)
    await bot.submit(Deleted(ROOM, (slip,)))
    tried = asyncio.Event()

    async def accept(post):
        tried.set()

    bot.platform.before_change = accept
    bot.clock.now += timedelta(seconds=1)
    await asyncio.wait_for(tried.wait(), 30)


async def test_a_post_that_refuses_to_change_is_withdrawn(bot):
    slip, _ = await bot.chain(SLIP, "never mind")
    await bot.ask("cy", "/thread 1")

    async def refuse_edits(post):
        if post.view.paragraphs:
            raise Refused("may not edit")

    bot.platform.before_change = refuse_edits
    await bot.submit(edit(bot, slip, CLEAN))
    for _ in range(courier.UPDATE_ATTEMPTS):
        await retry(bot, minutes=1)
    assert "Thread 1" not in bot.platform.visible_text()


async def test_a_room_that_refuses_everything_is_asked_rarely_and_at_last_no_more(bot):
    await bot.say("ben", SLIP)
    for _ in range(8):
        await bot.ask("cy", "/thread 1")
    calls = refusing(bot)
    await bot.submit(RoomRemoved(ROOM))
    await retry(bot, minutes=1)
    assert len(calls) == 8 + 1
    await bot.wait(days=38)
    assert await bot.rows("posts") == []


@pytest.mark.parametrize("error", [MaybeSent, RetryLater])
async def test_a_post_whose_answer_was_lost_is_found_and_withdrawn(bot, monkeypatch, error):
    monkeypatch.setattr(courier, "FIRST_PAUSE", 0.001)
    await bot.say("ben", SLIP)

    async def lose_the_answer(post):
        bot.platform.before_send = None
        bot.platform.show(["lost"], post)
        bot.clock.now += timedelta(minutes=6)
        raise error("no answer")

    bot.platform.before_send = lose_the_answer
    await bot.ask("cy", "/thread 1")
    await bot.start()
    answer = text(await bot.ask("ben", "/forget"))
    assert ("lost track of 1 post" in answer) == (error is MaybeSent)
    assert "hunter2" not in bot.platform.visible_text()


async def test_optout_takes_any_words_after_it(bot):
    await bot.say("ben", "before")
    assert "opted out" in text(await bot.ask("ben", "/optout please, now"))
    await bot.say("ben", "after")
    assert await bot.texts() == []


UNDOINGS = {
    "optout": lambda bot, call: bot.ask("ben", "/optout"),
    "forget": lambda bot, call: bot.ask("ben", "/forget"),
    "ban": lambda bot, call: bot.submit(MemberBanned(ROOM, "ben", bot.clock.now)),
    "delete": lambda bot, call: bot.submit(Deleted(ROOM, (call,))),
    "edit": lambda bot, call: bot.submit(edit(bot, call, "never mind")),
}


@pytest.mark.parametrize("how", UNDOINGS)
async def test_an_answer_that_echoes_its_caller_goes_with_their_words(bot, how):
    await bot.chain("Why does the laser scorch my plywood?", "Clean its lens first.", author="cy")
    await bot.ask("ben", "/thread 1")
    recap = await bot.ask("ben", "/recap #1 My neighbour Zebulon keeps eleven angry goats.")
    assert "Zebulon" in text(recap)
    assert b"Zebulon" not in databases.stored_bytes(bot.folder)
    await bot.wait(days=10)
    await bot.ask("ada", "/optout")
    assert "Zebulon" in bot.platform.visible_text()
    await UNDOINGS[how](bot, recap.in_reply_to)
    assert "Zebulon" not in bot.platform.visible_text() + await stored_text(bot)
    assert "Thread 1" in bot.platform.visible_text()


async def test_an_echo_expires_like_a_message(bot):
    assert "zebulon" in text(await bot.ask("ada", "/config zebulon")).lower()
    await bot.wait(days=91)
    assert "zebulon" not in bot.platform.visible_text().lower()


async def test_an_opt_out_while_an_echo_is_made_keeps_it_from_being_posted(bot):
    await bot.say("cy", "the printer is jammed")
    find = as_command(bot.message("ben", "/find printer"))

    async def opt_out_meanwhile(references):
        await bot.handle(replace(find, id="out", name="optout", argument=""))
        return set()

    bot.platform.gone = opt_out_meanwhile
    assert "opted out" in text(await bot.answer_to(find))


async def test_a_new_retention_withdraws_only_the_echoes_that_expire(bot):
    await bot.ask("ada", "/config zebulon")
    await bot.wait(days=10)
    await bot.ask("ada", "/config yolanda")
    await bot.ask("ada", "/config retention_days 5")
    shown = bot.platform.visible_text().lower()
    assert ("zebulon" in shown, "yolanda" in shown) == (False, True)


async def test_a_private_answer_is_checked_for_deletions_too(bot):
    await bot.join(hides_history=True)
    early = await bot.chain(*(f"line {n}" for n in range(12)))
    await bot.submit(MemberJoined(ROOM, "newt", bot.message("ben", "").time))
    slip = await bot.say("ben", "hunter2", early[-1])
    await bot.say("ben", "see you", slip)
    bot.platform.deleted.add(slip)
    answer = text(await bot.ask("ben", "/thread 1 page 2"))
    assert ("hunter2" in answer, "see you" in answer) == (False, True)
