"""Posts that were sent or changed after the backup that is restored."""

import pytest

from adapters.commands import as_command
from adapters.platform import MaybeSent, Refused
from engine.events import Deleted, Edited, RoomRemoved
from storage import outbox
from tests import databases
from tests.bot.rig import ROOM
from tests.storage.test_restoring import back_up, log_of, restore


async def refuse(post):
    raise Refused("no right")


def shows(bot, words):
    return words in bot.platform.visible_text()


@pytest.mark.parametrize("cause", ["deleted", "edited", "opted out", "expired"])
async def test_a_later_post_stands_until_its_message_goes(bot, cause):
    slip, _ = await bot.chain("my password is hunter2", "see you")
    back_up(bot)
    await bot.ask("cy", "/thread 1")
    await restore(bot)
    await bot.service.settle()
    assert shows(bot, "hunter2")
    assert b"hunter2" not in log_of(bot).read_bytes()
    if cause == "deleted":
        await bot.submit(Deleted(ROOM, (slip,)))
    elif cause == "edited":
        await bot.submit(Edited(ROOM, slip, bot.clock.now, "ben", "never mind"))
    elif cause == "opted out":
        await bot.ask("ben", "/optout")
    else:
        await bot.wait(days=91)
    assert not shows(bot, "hunter2")


@pytest.mark.parametrize("added_by_an_edit", [False, True])
async def test_a_post_with_words_that_the_backup_lacks_goes_at_once(bot, added_by_an_edit):
    first = await bot.say("ben", "which password?")
    back_up(bot)
    if added_by_an_edit:
        await bot.submit(Edited(ROOM, first, bot.clock.now, "ben", "which password? hunter2"))
    else:
        await bot.say("cy", "hunter2", first)
    await bot.ask("cy", "/thread 1")
    assert shows(bot, "hunter2")
    await restore(bot)
    await bot.service.settle()
    assert not shows(bot, "hunter2")


async def test_a_page_that_was_turned_since_follows_its_messages(bot):
    ids = await bot.chain(*(f"line {n}" for n in range(12)), "hunter2", "the end")
    first_page = await bot.ask("cy", "/thread 1")
    back_up(bot)
    await bot.press("cy", first_page, "Next")
    await restore(bot)
    assert shows(bot, "hunter2")
    await bot.submit(Deleted(ROOM, (ids[12],)))
    assert not shows(bot, "hunter2")


async def test_a_redacted_post_stays_as_it_is(bot):
    slip, _ = await bot.chain("hunter2", "see you")
    back_up(bot)
    await bot.ask("cy", "/thread 1")
    await bot.submit(Deleted(ROOM, (slip,)))
    await restore(bot)
    await bot.service.settle()
    assert (shows(bot, "hunter2"), shows(bot, "see you")) == (False, True)


@pytest.mark.parametrize("command", ["/forget 1", "/forget room confirm"])
@pytest.mark.parametrize("while_sending", [False, True])
async def test_a_change_that_was_still_failing_is_made(bot, command, while_sending):
    async def erase(post=None):
        bot.platform.before_send = None
        await bot.service.submit([as_command(bot.message("ada", command))])

    await bot.chain("hunter2", "see you")
    back_up(bot)
    bot.platform.before_change = refuse
    bot.platform.before_send = erase if while_sending else None
    await bot.submit(as_command(bot.message("cy", "/thread 1")))
    if not while_sending:
        await erase()
    await bot.service.settle()
    await bot.stop()
    assert shows(bot, "hunter2")
    bot.platform.before_change = None
    await restore(bot)
    await bot.service.settle()
    assert not shows(bot, "hunter2")


async def test_a_post_whose_answer_was_lost_is_still_looked_for(bot):
    async def arrive_unconfirmed(post):
        bot.platform.before_send = None
        bot.platform.show(["lost"], post)
        raise MaybeSent("no answer")

    slip, _ = await bot.chain("hunter2", "see you")
    back_up(bot)
    bot.platform.before_send = arrive_unconfirmed
    await bot.ask("cy", "/thread 1")
    await restore(bot)
    assert shows(bot, "hunter2")
    await bot.submit(Deleted(ROOM, (slip,)))
    assert not shows(bot, "hunter2")


async def test_an_answer_that_echoes_its_caller_goes_with_their_opt_out(bot):
    await bot.chain("My prints peel off the bed.", "Heat the bed to 80 degrees.", "That worked.")
    back_up(bot)
    await bot.ask("cy", "/recap #1 My neighbour says that hunter2 is a good password.")
    await restore(bot)
    assert shows(bot, "hunter2")
    await bot.ask("cy", "/optout")
    assert not shows(bot, "hunter2")


@pytest.mark.parametrize("removed", [False, True])
async def test_posts_leave_the_log_once_they_are_gone(bot, removed):
    await bot.chain("hello", "there")
    before = len(await bot.rows("erasures"))
    await bot.ask("cy", "/help")
    for _ in range(5):
        await bot.ask("cy", "/thread 1")
    assert len(await bot.rows("erasures")) == before + 5
    if removed:
        bot.platform.before_change = refuse
        await bot.submit(RoomRemoved(ROOM))
    for days in (92, 2):
        await bot.wait(days=days)
    assert len(await bot.rows("erasures")) <= before + 1
    assert "envelope" not in log_of(bot).read_text()


async def test_a_private_posts_id_is_sealed_since_it_can_name_its_reader(bot):
    async def send(post):
        return bot.platform.show(["4815162342:7"], post)  # as in Telegram's direct chats

    await bot.chain("hunter2", "see you")
    back_up(bot)
    bot.platform.send, original = send, bot.platform.send
    assert (await bot.ask("cy", "/catchup")).private_to == "cy"
    bot.platform.send = original
    await restore(bot)
    assert b"4815162342" not in databases.stored_bytes(bot.folder) + log_of(bot).read_bytes()
    async with bot.database.read() as session:
        assert (await outbox.holding(session, ROOM, "4815162342:7")).parts == ["4815162342:7"]
        assert await outbox.unknown_among(session, ["4815162342:7", "8"]) == ["8"]
    await bot.ask("ben", "/forget")
    assert not shows(bot, "hunter2")


async def test_a_machine_that_missed_a_posts_end_does_not_bring_it_back(bot, caplog):
    await bot.chain("My prints peel off the bed.", "Heat the bed to 80 degrees.", "That worked.")
    await bot.ask("cy", "/recap #1 My neighbour says that hunter2 is a good password.")
    await bot.start()
    on_the_other_machine = log_of(bot).read_bytes()
    await bot.ask("cy", "/optout")
    await bot.wait(days=2)  # the log is compacted
    posts = await bot.rows("posts")
    await bot.stop()
    log_of(bot).write_bytes(on_the_other_machine)
    await bot.start()
    assert await bot.rows("posts") == posts
    assert "Repeating" not in caplog.text
