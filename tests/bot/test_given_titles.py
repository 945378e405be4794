"""`/title`."""

from dataclasses import replace

import pytest

from adapters.commands import as_command
from engine.events import Deleted, Edited, MemberBanned, MemberJoined, RoomRemoved
from tests.bot.rig import ROOM, text
from tests.storage.test_restoring import back_up, log_of, restore

TITLE = "Zebra crossing"
VIEWS = ["/thread 2", "/threads", "/catchup 1d", "/digest", "/find nozzle", "/recap 1"]


@pytest.fixture
async def talk(bot):
    first = await bot.say("ben", "How do I clean a clogged nozzle on my printer?")
    await bot.say("cy", "Heat the nozzle and push a needle through it.", first)
    await bot.say("ben", "thanks, that worked", first)
    return first


async def give(bot, author, words=f"1 {TITLE}"):
    command = as_command(bot.message(author, f"/title {words}"))
    await bot.submit(command)
    return command


@pytest.mark.parametrize("view", VIEWS)
async def test_each_view_shows_it_until_its_writer_is_erased(bot, talk, view):
    await give(bot, "ada")
    assert TITLE in text(await bot.ask("dee", view))
    await bot.ask("ada", "/forget")
    assert "Zebra" not in bot.platform.visible_text()
    assert "Zebra" not in (after := text(await bot.ask("dee", view)))
    assert "nozzle" in after


async def test_only_the_starter_or_an_admin_gives_one(bot, talk):
    assert "Only whoever started thread 1" in text(await bot.ask("cy", "/title 2 Mine"))
    assert "“3 ways”" in text(await bot.ask("ben", "/title 3 ways", talk))
    await bot.submit(Deleted(ROOM, (talk,)))
    assert "Only whoever" in text(await bot.ask("cy", "/title 2 Mine"))
    assert "Thread 1 is now called" in text(await bot.ask("ada", "/title #2 Ours"))


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("", "Usage"),
        ("1", "needs a word"),
        ("Printers", "Usage"),
        ("9 Printers", "do not have that message"),
        ("1 " + "x" * 101, "its length is 101, and the limit is 100"),
    ],
)
async def test_a_bad_call_changes_nothing(bot, talk, argument, cause):
    await give(bot, "ben")
    assert cause in text(await bot.ask("ben", f"/title {argument}"))
    assert TITLE in text(await bot.ask("cy", "/threads"))


async def test_it_is_one_line_without_spoilers_and_is_encrypted(bot, talk):
    hiding = replace(as_command(bot.message("ben", "/title 1 the end")), spoilers=("he dies",))
    assert "spoiler" in text(await bot.answer_to(hiding))
    await give(bot, "ben", "1 Zebra\n\u202e crossing")
    assert TITLE in text(await bot.ask("cy", "/thread 1")).splitlines()
    assert "Zebra" not in repr(await bot.rows("titles"))


@pytest.mark.parametrize(
    "cause", ["opt-out", "ban", "deletion", "edit", "expiry", "room", "removal"]
)
async def test_every_erasure_reaches_it_and_its_posts(bot, talk, cause):
    # Other messages hold each of its words, which must not keep it in a post.
    command = await give(bot, "ada", "1 needle nozzle")
    await bot.ask("cy", "/thread 1")
    assert bot.platform.visible_text().count("needle nozzle") == 2
    match cause:
        case "opt-out":
            await bot.ask("ada", "/optout")
        case "ban":
            await bot.submit(MemberBanned(ROOM, "ada", bot.clock.now))
        case "deletion":
            await bot.submit(Deleted(ROOM, (command.id,)))
        case "edit":
            await bot.submit(Edited(ROOM, command.id, bot.clock.now, "ada", "oops"))
        case "expiry":
            await bot.wait(days=91)
        case "room":
            asked = await bot.ask("ada", "/forget room")
            await bot.press("ada", asked, asked.view.buttons[0].label)
        case "removal":
            await bot.submit(RoomRemoved(ROOM))
    assert "needle nozzle" not in bot.platform.visible_text()
    assert await bot.rows("titles") == []


async def test_an_edit_that_keeps_it_or_is_someone_elses_changes_nothing(bot, talk):
    command = await give(bot, "ben")
    await bot.submit(Edited(ROOM, command.id, bot.clock.now, "ben", f"/title 1  {TITLE}"))
    await bot.submit(Edited(ROOM, command.id, bot.clock.now, "cy", "gone"))
    assert TITLE in text(await bot.ask("cy", "/threads"))


async def test_a_replaced_title_never_returns_and_is_still_erased(bot, talk):
    await bot.ask("ben", "/title 1 Rude words")
    await bot.ask("cy", "/threads")
    await give(bot, "ada")
    await bot.ask("ada", "/forget")
    assert "Rude" not in text(await bot.ask("cy", "/thread 1"))
    await bot.ask("ben", "/forget")
    assert "Rude" not in bot.platform.visible_text()


async def test_reset_brings_back_the_automatic_title(bot, talk):
    await give(bot, "ben")
    await bot.ask("ben", "/title 1 reset")
    assert "clogged nozzle" in text(await bot.ask("cy", "/threads"))


async def test_a_member_who_is_not_read_cannot_give_one(bot, talk):
    await bot.ask("ada", "/optout")
    assert "/optin" in text(await bot.ask("ada", f"/title 1 {TITLE}"))
    assert await bot.rows("titles") == []


async def test_it_follows_its_thread_through_merges_and_splits(bot, talk):
    await bot.say("dee", "mine is blocked too")
    await bot.ask("dee", "/title 4 Blocked")
    await bot.ask("ada", "/link 4 1")
    assert "#1 Blocked" in text(await bot.ask("cy", "/threads"))
    await bot.ask("ada", "/unlink 4")
    await give(bot, "ben")
    await bot.ask("ada", "/link 4 1")
    assert f"#1 {TITLE}" in text(await bot.ask("cy", "/threads"))
    await bot.ask("ada", "/unlink 4")
    listed = text(await bot.ask("cy", "/threads"))
    assert (f"#1 {TITLE}" in listed, "#4 Blocked" in listed) == (True, True)


async def test_a_link_does_not_let_a_member_rename_anothers_thread(bot, talk):
    await bot.say("dee", "hello")
    await bot.ask("dee", "/title 4 Cheap watches")
    assert "Linked" in text(await bot.ask("dee", "/link 4 1"))
    assert "watches" not in text(await bot.ask("cy", "/threads"))


async def test_a_newcomer_does_not_see_one_from_before_their_time(bot):
    await bot.join(hides_history=True)
    first = await bot.say("ben", "which port?")
    await give(bot, "ben")
    await bot.wait(seconds=5)
    await bot.submit(MemberJoined(ROOM, "new", bot.clock.now))
    await bot.say("cy", "8080", first)
    for view in ("/thread 1", "/threads", "/catchup 1d", "/find 8080"):
        assert "Zebra" not in text(await bot.ask("new", view))
    own = await bot.ask("ben", "/thread 1")
    assert (own.private_to, TITLE in text(own)) == ("ben", True)


async def test_a_restore_neither_brings_one_back_nor_leaves_one_out_of_reach(bot, talk):
    await give(bot, "ada")
    back_up(bot)
    await bot.ask("ada", "/forget")
    await bot.ask("ben", "/title 1 Giraffe")
    await bot.ask("cy", "/threads")
    await restore(bot)
    await bot.service.settle()
    assert await bot.rows("titles") == []
    assert "Giraffe" not in bot.platform.visible_text()
    assert b"Zebra" not in log_of(bot).read_bytes()


async def test_one_that_is_erased_while_a_view_is_made_is_not_posted(bot, talk):
    command = await give(bot, "ben")

    async def gone(references):
        await bot.handle(Deleted(ROOM, (command.id,)))
        return set()

    bot.platform.gone = gone
    assert "Zebra" not in text(await bot.ask("cy", "/threads"))
