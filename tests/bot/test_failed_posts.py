"""A post that cannot be delivered finds another way, or leaves a sign."""

from adapters.platform import Refused, RetryLater
from engine.views import Post, View
from storage import delivery, outbox
from storage.outbox import Content
from tests.bot.rig import ROOM, text
from tests.bot.test_digests import converse, daily, digests


async def test_a_digest_leaves_a_closed_topic_for_the_main_chat(bot):
    async def refuse_topics(post):
        if post.lane:
            raise Refused("the topic is closed")

    await daily(bot, lane="7")
    await converse(bot)
    bot.platform.before_send = refuse_topics
    await bot.wait(hours=2)
    assert [post.lane for post in digests(bot)] == [""]
    assert "Failed" not in text(await bot.ask("ada", "/status"))
    assert await bot.ask("ben", "/help", lane="7") is None
    assert "the topic is closed" in text(await bot.ask("ada", "/status"))


async def test_status_counts_failed_posts_for_two_weeks(bot):
    async def refuse(post):
        raise Refused("the bot lacks the right to post it")

    async def outlast(post):
        bot.clock.now += delivery.LONGEST_BACKOFF
        raise RetryLater("away", 0.01)

    bot.platform.before_send = outlast
    async with bot.database.write() as session:
        await outbox.add(session, Content(Post("late", ROOM, View(()))), bot.clock.now)
    await bot.service.core.courier.wake_all()
    await bot.service.settle()
    bot.platform.before_send = refuse
    await bot.ask("ben", "/help")
    bot.platform.before_send = None
    await bot.wait(days=13)
    status = text(await bot.ask("ada", "/status"))
    assert "Failed: 2 posts" in status
    assert "lacks the right" in status
    await bot.wait(days=2)
    assert "Failed" not in text(await bot.ask("ada", "/status"))
