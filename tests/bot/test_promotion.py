"""`/promote`, on a platform that makes a lane once for each key."""

import asyncio
from dataclasses import replace

import pytest

from adapters.commands import as_command
from adapters.platform import Refused, RetryLater
from adapters.threads import Obstacle
from bot.features.threads.promoter import PATIENCE
from engine.events import ButtonPressed, Deleted, Edited, LaneRemoved, MemberJoined
from tests.bot.rig import ROOM, quoted, text
from tests.storage.test_restoring import back_up, restore

QUESTION = "How do I clean a clogged nozzle on my printer?"
LANE = "lane0"


@pytest.fixture
async def talk(bot):
    first = await bot.say("ben", QUESTION)
    await bot.say("cy", "Heat it and push a needle through the opening.", first)
    await bot.say("ben", "thanks, that worked", first)
    return first


async def promote(bot, author="ben", argument="1"):
    """The answer, if there is one yet."""
    call = as_command(bot.message(author, f"/promote {argument}"))
    await bot.submit(call)
    return next((post for post in bot.platform.sent if post.in_reply_to == call.id), None)


def outlines(bot):
    return [post for post in bot.platform.showing.values() if "Outline of" in text(post)]


async def threads_of(bot):
    return [each.thread for each in await bot.stored()]


async def test_the_lane_is_named_outlined_and_pointed_to(bot, talk):
    answer = await promote(bot, argument="2")
    assert bot.platform.names == {LANE: QUESTION}
    [outline] = outlines(bot)
    assert (outline.lane, quoted(outline)[0], "needle" in text(outline)) == (LANE, talk, True)
    assert (answer.lane, quoted(answer)) == ("", [LANE])
    assert "nozzle" not in repr(await bot.rows("promotions"))


async def test_later_talk_there_stays_in_the_thread(bot, talk):
    await bot.start(replace(bot.policy, defaults={"suggestions_per_day": "0"}))
    await promote(bot)
    await bot.ask("eve", "/optout")
    unread = bot.message("eve", "unread", lane=LANE)
    await bot.submit(
        bot.message("dee", "does anyone know a good bakery?", lane=LANE),
        bot.message("cy", "dee: the bakery on the corner", lane=LANE),
        bot.message("fay", "who is coming to the picnic on sunday?"),
        unread,
        bot.message("cy", "quite", unread.id, lane=LANE),
    )
    await bot.say("gus", "Unrelated: is the library open today?", lane=LANE)
    await bot.ask("ada", "/config link_threshold 1")
    await bot.ask("ada", "/config link_threshold reset")
    assert {each.thread for each in await bot.stored() if each.message.lane} == {1}
    assert [each.number for each in await bot.stored()] == [1, 2, 3, 4, 5, 6, 8, 9]
    assert "#1 " in text(await bot.ask("cy", "/threads", lane=LANE))


async def test_the_button_is_for_the_starter_and_leaves_its_post(bot, talk):
    shown = await bot.ask("cy", "/thread 1")
    refusal = await bot.press("cy", shown, "Make a thread")
    assert (refusal.private_to, bot.platform.lanes) == ("cy", {})
    [part] = [part for part, post in bot.platform.showing.items() if post is shown]
    await bot.submit(ButtonPressed(ROOM, "press", bot.clock.now, "ben", part, "promote 1"))
    assert (len(bot.platform.lanes), bot.platform.showing[part]) == (1, shown)
    assert bot.platform.visible_text().count("continues in") == 1
    assert (await bot.ask("dee", "/thread 2")).view.buttons == ()


async def test_asking_again_makes_no_second(bot, talk):
    calls = [as_command(bot.message(who, "/promote 1")) for who in ("ben", "ada", "ben")]
    await bot.submit(*calls, calls[0])
    await bot.start()
    assert quoted(await promote(bot, "ada", "3 again")) == [LANE]
    assert (len(bot.platform.lanes), len(outlines(bot))) == (1, 1)


@pytest.mark.parametrize("crash", [False, True])
async def test_a_lost_answer_or_a_crash_only_delays_it(bot, talk, crash):
    made = asyncio.Event()

    async def lose():
        made.set()
        if crash:
            await asyncio.Event().wait()
        raise RetryLater("no answer")

    bot.platform.after_lane_change = lose
    await bot.handle(as_command(bot.message("ben", "/promote 1")))
    await made.wait()
    await bot.start()
    await bot.say("dee", "said before the bot knew of the lane", lane=LANE)
    await bot.submit(Deleted(ROOM, (talk,)))
    bot.platform.after_lane_change = None
    await bot.wait(seconds=5)
    assert (bot.platform.names, len(outlines(bot))) == ({LANE: "Thread 1"}, 1)
    assert await threads_of(bot) == [1, 1, 1]
    assert bot.platform.visible_text().count("continues in") == 1


@pytest.mark.parametrize("obstacle", sorted(set(Obstacle) - {Obstacle.UNCONFIRMED}))
async def test_an_obstacle_is_named_and_nothing_is_made_later_unasked(bot, talk, obstacle):
    bot.platform.obstacle = obstacle
    cause = text(await promote(bot))
    assert obstacle.partition(" lacks ")[2] in cause
    assert "continues" not in cause
    bot.platform.obstacle = None
    await bot.wait(hours=2)
    assert bot.platform.lanes == {}
    assert quoted(await promote(bot)) == [LANE]


async def test_only_an_admin_can_give_up_on_an_unconfirmed_lane(bot, talk):
    bot.platform.obstacle = Obstacle.UNCONFIRMED
    for author, argument in [("ben", "1"), ("ben", "1 again"), ("ada", "1")]:
        assert await promote(bot, author, argument) is None
        for _ in range(PATIENCE):
            await bot.wait(seconds=10)
        assert "/promote 1 again" in text(bot.platform.sent[-1])
    [before] = await bot.rows("promotions")
    bot.platform.obstacle = None
    await promote(bot, "ada", "1 again")
    assert len(bot.platform.lanes) == 1
    assert before.key not in bot.platform.lanes


@pytest.mark.parametrize("cause", ["deletion", "edit", "opt-out", "expiry", "restore"])
async def test_erasure_reaches_the_name_and_the_outline(bot, talk, cause):
    back_up(bot)
    await promote(bot)
    match cause:
        case "deletion":
            await bot.submit(Deleted(ROOM, (talk,)))
        case "edit":
            await bot.submit(Edited(ROOM, talk, bot.clock.now, "ben", "never mind"))
        case "opt-out":
            await bot.ask("ben", "/optout")
        case "expiry":
            await bot.wait(days=91)
        case "restore":
            await restore(bot)
            await bot.ask("ben", "/forget")
            assert quoted(await promote(bot, "ada", "2")) == [LANE]
    await bot.wait(seconds=2)
    assert "nozzle" not in bot.platform.names[LANE] + bot.platform.visible_text()
    assert len(bot.platform.lanes) == 1


async def test_a_refused_renaming_is_retried_across_restarts(bot, talk):
    async def refuse(change):
        raise Refused("no right")

    await promote(bot)
    bot.platform.before_change = refuse
    await bot.ask("ben", "/forget")
    await bot.wait(minutes=1)
    assert bot.platform.names[LANE] == QUESTION
    bot.platform.before_change = None
    await bot.start()
    await bot.wait(minutes=1)
    assert bot.platform.names[LANE] == "Thread 1"


async def test_the_name_follows_given_titles(bot, talk):
    await bot.ask("ben", "/title 1 Nozzles")
    await promote(bot)
    assert bot.platform.names[LANE] == "Nozzles"
    assert "Nozzles" in text(outlines(bot)[0])
    await bot.ask("ada", "/title 1 Zebras")
    assert bot.platform.names[LANE] == "Zebras"
    await bot.ask("ada", "/forget")
    await bot.wait(seconds=2)
    assert bot.platform.names[LANE] == "Thread 1"


async def test_a_message_that_was_deleted_unannounced_never_becomes_the_name(bot, talk):
    async def first_name():
        assert bot.platform.names == {LANE: "Thread 1"}

    bot.platform.deleted.add(talk)
    bot.platform.after_lane_change = first_name
    assert quoted(await promote(bot)) == [LANE]


async def test_hidden_history_stays_out_of_it(bot):
    await bot.join(hides_history=True)
    first = await bot.say("ben", QUESTION)
    await bot.wait(seconds=5)
    await bot.submit(MemberJoined(ROOM, "new", bot.clock.now))
    assert "hides its history" in text(await promote(bot))
    await bot.say("cy", "Heat it and push a needle through the opening.", first)
    await promote(bot)
    assert "needle" in bot.platform.names[LANE]
    assert "nozzle" not in bot.platform.visible_text()


@pytest.mark.parametrize("announced", [True, False])
async def test_a_deleted_lane_can_be_asked_for_anew(bot, talk, announced):
    await promote(bot)
    del bot.platform.names[LANE]
    if announced:
        await bot.submit(LaneRemoved(ROOM, LANE))
    await bot.wait(hours=1)
    assert bot.platform.names == {}
    assert quoted(await promote(bot)) == ["lane1"]


async def test_a_native_thread_is_not_promoted(bot):
    bot.platform.name = "discord"
    await bot.start()
    await bot.join(room := "discord:1/2")
    root = await bot.say("ben", QUESTION, room=room)
    await bot.say("cy", "with a needle", room=room, lane=root)
    assert (await bot.ask("ben", "/thread 1", room=room)).view.buttons == ()
    assert "already has" in text(await bot.ask("ben", "/promote 1", room=room))


async def test_a_private_answer_does_not_widen_what_the_lane_shows(bot):
    await bot.join(hides_history=True)
    await bot.ask("ada", "/config answers private")
    first = await bot.say("ben", QUESTION)
    await bot.wait(seconds=5)
    await bot.submit(MemberJoined(ROOM, "new", bot.clock.now))
    await bot.say("cy", "Heat it and push a needle through the opening.", first)
    answer = await promote(bot)
    assert (answer.private_to, quoted(answer)) == ("ben", [LANE])
    assert "nozzle" not in bot.platform.names[LANE] + bot.platform.visible_text()


async def test_a_message_that_was_unlinked_there_can_be_linked_to_the_root_again(bot, talk):
    await promote(bot)
    await bot.say("dee", "mine too", lane=LANE)
    await bot.ask("dee", "/unlink 4")
    assert await threads_of(bot) == [1, 1, 1, 4]
    await bot.ask("dee", "/link 4 1")
    assert await threads_of(bot) == [1, 1, 1, 1]
