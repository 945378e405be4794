from datetime import timedelta

import pytest

from engine.events import Deleted
from tests.bot.rig import ROOM, quoted, text


@pytest.fixture
async def asked(bot):
    await bot.ask("ada", "/config link_threshold 1")
    await bot.ask("ada", "/config suggestions_per_day 0")
    return await bot.say("ann", "how do I change the server port")


async def listed(bot, argument=""):
    return quoted(await bot.ask("zed", f"/unanswered {argument}"))


async def test_lists_open_questions_oldest_first(bot, asked):
    await bot.say("bob", "same problem here", asked)
    await bot.say("cy", "In the blue drawer", await bot.say("bob", "Where is the soldering iron?"))
    await bot.say("cy", "The printer is fixed.")
    bot.clock.now += timedelta(days=2)
    newer = await bot.say("cy", "Weiß jemand, wo ich die Anleitung finde")
    assert await listed(bot) == [asked, newer]
    assert await listed(bot, "1d") == [newer]
    assert "Usage" in text(await bot.ask("zed", "/unanswered soon"))


async def test_a_long_list_has_pages(bot, asked, monkeypatch):
    monkeypatch.setattr("bot.features.answers.unanswered.PAGE_SIZE", 1)
    bot.clock.now += timedelta(days=1)
    newer = await bot.say("cy", "Hi, does anyone know a good book about growing tomatoes?")
    second = await bot.press("zed", await bot.ask("zed", "/unanswered"), "Next")
    assert quoted(second) == [newer]


async def test_the_asker_closes_and_reopens_a_question(bot, asked):
    assert "Only the asker" in text(await bot.ask("bob", "/solved", asked))
    await bot.ask("ann", "/solved")
    assert await listed(bot) == []
    await bot.ask("ann", "/solved undo", asked)
    assert await listed(bot) == [asked]


async def test_an_unlinked_answer_can_be_marked_until_it_is_erased(bot, asked):
    answer = await bot.say("bob", "Have you tried the port option in the config file?")
    assert quoted(await bot.ask("ann", "/solved", answer)) == [answer, asked]
    assert await listed(bot) == []
    await bot.submit(Deleted(ROOM, (answer,)))
    assert await listed(bot) == [asked]


async def test_an_answerer_cannot_overrule_the_asker(bot, asked):
    first, second = [await bot.say(who, "Edit the config file", asked) for who in ("bob", "cy")]
    await bot.ask("ann", "/solved", first)
    assert "Only the asker" in text(await bot.ask("cy", "/solved", second))
    assert quoted(await bot.ask("ada", "/solved", second)) == [second, asked]
