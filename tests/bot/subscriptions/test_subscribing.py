import pytest

from adapters.commands import as_command
from engine.events import MemberBanned, MemberJoined, MemberLeft, RoomMoved, RoomRemoved
from tests.bot.rig import ROOM, text
from tests.bot.subscriptions.subscribers import QUESTIONS, converse, received, subscribe
from tests.storage.test_restoring import back_up, restore

ENDINGS = {
    "unsubscribing": lambda bot: as_command(bot.message("dan", "/unsubscribe")),
    "leaving": lambda bot: MemberLeft(ROOM, "dan"),
    "a ban": lambda bot: MemberBanned(ROOM, "dan", bot.clock.now),
    "an opt-out": lambda bot: as_command(bot.message("dan", "/optout")),
    "forgetting": lambda bot: as_command(bot.message("dan", "/forget")),
}


async def test_a_member_sees_changes_and_ends_their_subscriptions(bot):
    assert "/subscribe digest" in text(await bot.ask("dan", "/subscribe"))
    await subscribe(bot, "dan", "Digest")
    await subscribe(bot, "dan", "questions")
    await subscribe(bot, "dan", "questions 90m")
    shown = await bot.ask("dan", "/subscribe")
    assert shown.private_to == "dan"
    assert "/unsubscribe digest" in text(shown)
    assert "90 minutes" in text(shown)
    assert "no longer" in text(await bot.ask("dan", "/unsubscribe digest"))
    assert [row.feed for row in await bot.rows("subscriptions")] == ["questions"]
    assert "no such" in text(await bot.ask("dan", "/unsubscribe digest"))
    assert "no such" in text(await bot.ask("eve", "/unsubscribe"))


@pytest.mark.parametrize(
    ("call", "hint"),
    [
        ("/subscribe weather", "Usage"),
        ("/subscribe digest 4h", "Usage"),
        ("/subscribe questions soon", "Usage"),
        ("/subscribe questions 0h", "Usage"),
        ("/subscribe questions 2w", "at most 7 days"),
        ("/unsubscribe weather", "Usage"),
        ("/dismiss", "Usage"),
        ("/dismiss 1", "nothing to dismiss"),
    ],
)
async def test_a_wrong_call_gets_a_hint_and_stores_nothing(bot, call, hint):
    assert hint in text(await bot.ask("dan", call))
    assert await bot.rows("subscriptions") == []


@pytest.mark.parametrize("ending", ENDINGS)
async def test_what_ends_a_subscription_is_not_undone_by_restoring_a_backup(bot, ending):
    for member in ("dan", "eve"):
        await subscribe(bot, member, "digest")
        await subscribe(bot, member, "questions")
    back_up(bot)
    await bot.submit(ENDINGS[ending](bot))
    assert len(await bot.rows("subscriptions")) == 2
    await restore(bot)
    await bot.submit(MemberJoined(ROOM, "dan", bot.clock.now))
    await converse(bot)
    await bot.say("ann", QUESTIONS[0])
    await bot.wait(hours=5)
    await bot.wait(days=6)
    assert [post.private_to for post in received(bot)] == ["eve", "eve"]


async def test_a_restored_backup_repeats_nothing_that_was_sent_since(bot):
    await subscribe(bot, "dan", "digest")
    await subscribe(bot, "dan", "questions")
    await converse(bot)
    await bot.wait(days=5, hours=12)
    await bot.say("ann", QUESTIONS[0])
    back_up(bot)
    await bot.wait(hours=5)
    assert len(received(bot)) == 2
    await restore(bot)
    await bot.wait(minutes=10)
    assert len(received(bot)) == 2


async def test_an_opt_out_takes_back_what_the_subscriber_was_sent(bot):
    await subscribe(bot, "dan", "questions")
    await bot.say("ann", QUESTIONS[0])
    await bot.wait(hours=5)
    assert "server port" in bot.platform.visible_text()
    await bot.ask("dan", "/optout")
    assert "server port" not in bot.platform.visible_text()
    assert await bot.rows("alerts") == []


async def test_subscribers_follow_a_room_that_moves_and_go_with_one_that_is_removed(bot):
    await subscribe(bot, "dan", "questions")
    await bot.submit(RoomMoved(ROOM, "chat:new"))
    bot.platform.readers = {("chat:new", "dan")}
    await bot.say("ann", QUESTIONS[0], room="chat:new")
    await bot.wait(hours=5)
    assert [post.room for post in received(bot, "dan")] == ["chat:new"]
    await bot.submit(RoomRemoved("chat:new"))
    assert await bot.rows("subscriptions") == await bot.rows("alerts") == []


@pytest.mark.sqlite
async def test_a_subscribers_id_is_not_stored_in_the_clear(bot):
    await subscribe(bot, "dandelion", "questions")
    await bot.say("ann", QUESTIONS[0])
    await bot.wait(hours=5)
    assert received(bot, "dandelion")
    files = [file for file in bot.folder.rglob("*") if file.is_file()]
    assert not [file for file in files if b"dandelion" in file.read_bytes()]
