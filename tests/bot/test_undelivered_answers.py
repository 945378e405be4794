"""What members get when an answer cannot be delivered, or has to wait."""

import asyncio
from datetime import timedelta

import pytest

from adapters.commands import as_command
from adapters.platform import Refused, RetryLater
from bot.core.commands.recent_views import JUST_NOW, RecentViews
from engine.events import Deleted, Edited, MemberJoined
from tests.bot.rig import ROOM, text

HOW_TO_GET_IT = "open a direct chat"


def fail_in_private(bot, error):
    async def fail(post):
        if post.private_to:
            raise error

    bot.platform.before_send = fail


async def thread_across_a_join(bot):
    """Ben, who cannot be reached, may read more than Newt. Returns a message that both may read."""
    await bot.join(hides_history=True)
    early = await bot.say("ben", "the vault code is 4711")
    await bot.submit(MemberJoined(ROOM, "newt", bot.message("ben", "").time))
    slip = await bot.say("ben", "hunter2", early)
    await bot.say("ben", "see you", slip)
    bot.platform.has_private = False
    return slip


async def test_the_room_gets_its_shorter_answer_if_the_fuller_cannot_be_delivered(bot):
    bot.get(RecentViews).period = JUST_NOW
    slip = await thread_across_a_join(bot)
    answer = await bot.ask("ben", "/thread 1")
    assert answer.private_to is None and "vault" not in text(answer)
    assert all(words in text(answer) for words in ("hunter2", "left out 1", HOW_TO_GET_IT))
    assert len((await bot.ask("ben", "/thread 1")).view.paragraphs) == 1
    await bot.submit(Deleted(ROOM, (slip,)))
    shown = bot.platform.visible_text()
    assert ("hunter2" in shown, "see you" in shown) == (False, True)


@pytest.mark.parametrize("change", ["deleted", "edited", "joined"])
async def test_a_shorter_answer_that_is_outdated_is_not_posted(bot, change):
    slip = await thread_across_a_join(bot)
    event = {
        "deleted": Deleted(ROOM, (slip,)),
        "edited": Edited(ROOM, slip, bot.clock.now, "ben", "never mind"),
        "joined": MemberJoined(ROOM, "zoe", bot.message("ben", "").time),
    }[change]

    async def meanwhile(post):
        bot.platform.before_send = None
        await bot.handle(event)

    bot.platform.before_send = meanwhile
    answer = await bot.ask("ben", "/thread 1")
    assert len(answer.view.paragraphs) == 1 and HOW_TO_GET_IT in text(answer)


async def test_where_answers_are_private_the_room_gets_no_shorter_one(bot):
    await thread_across_a_join(bot)
    await bot.ask("ada", "/config answers private")
    assert len((await bot.ask("ben", "/thread 1")).view.paragraphs) == 1


async def test_a_command_that_awaits_confirmation_is_not_called_done(bot):
    await bot.say("ben", "hello")
    await bot.ask("ada", "/config answers private")
    bot.platform.has_private = False
    answer = text(await bot.ask("ada", "/forget room"))
    assert "done" not in answer and HOW_TO_GET_IT in answer
    assert await bot.texts() == ["hello"]


@pytest.mark.parametrize("error", [Refused("forbidden"), RetryLater("too many new rooms", 600)])
async def test_a_private_answer_that_will_never_arrive_becomes_one_line(bot, error):
    await bot.say("ben", "Does anyone know how to tune a xylophone?")
    fail_in_private(bot, error)
    answer = await bot.ask("cy", "/catchup")
    assert answer.private_to is None and HOW_TO_GET_IT in text(answer)


async def test_a_private_answer_that_has_waited_goes_only_to_those_who_may_still_read(bot):
    await bot.say("ben", "hunter2")
    await bot.ask("ada", "/config answers private")
    fail_in_private(bot, RetryLater("a rate limit", 60))
    for member in ("cy", "dee"):
        assert await bot.ask(member, "/thread 1") is None
    before, bot.platform.before_send = len(bot.platform.sent), None
    bot.platform.readers.add((ROOM, "dee"))
    bot.clock.now += timedelta(seconds=60)
    await bot.service.core.courier.wake_all()
    await bot.service.settle()
    assert [post.private_to for post in bot.platform.sent[before:]] == ["dee"]


async def test_nothing_points_to_a_post_that_never_arrived(bot):
    async def refuse_the_first(post):
        bot.platform.before_send = None
        while len(await bot.rows("posts")) < before + 2:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        raise Refused("no right to post it")

    bot.get(RecentViews).period = JUST_NOW
    await bot.chain("hello", "there")
    before, bot.platform.before_send = len(await bot.rows("posts")), refuse_the_first
    await bot.submit(*(as_command(bot.message(who, "/thread 1")) for who in ("ben", "cy")))
    assert "a moment ago" not in bot.platform.visible_text()
