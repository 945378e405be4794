from datetime import timedelta

import pytest

from bot.features.subscriptions import alerts
from bot.replay.player import replay
from engine.events import Deleted, MemberJoined
from engine.messages import Message
from engine.views import PostKind
from tests.bot.rig import ROOM, START, quoted, text
from tests.bot.subscriptions.subscribers import QUESTIONS, received, subscribe


async def ask_all(bot, questions):
    """Each by another member, a minute apart."""
    ids = []
    for number, question in enumerate(questions):
        ids.append(await bot.say(f"asker{number}", question))
        await bot.wait(minutes=1)
    return ids


async def test_a_question_is_told_once_after_four_hours_also_across_restarts(bot):
    await subscribe(bot, "dan", "questions")
    [asked] = await ask_all(bot, QUESTIONS[:1])
    await bot.wait(hours=3, minutes=58)
    assert received(bot) == []
    await bot.start()
    await bot.wait(minutes=17)
    [alert] = received(bot, "dan")
    assert quoted(alert) == [asked]
    assert "server port" in text(alert)
    await bot.start()
    await bot.say("cy", "The printer is fixed.")
    for _ in range(3):
        await bot.wait(hours=5)
    assert received(bot) == [alert]


async def test_answered_solved_own_and_old_questions_are_not_told(bot):
    await bot.say("ann", QUESTIONS[0])
    await bot.wait(hours=5)
    await subscribe(bot, "dan", "questions")
    await subscribe(bot, "eve", "questions")
    await bot.say("cy", "In the blue drawer", await bot.say("bob", "Where is the soldering iron?"))
    await bot.ask("gus", "/solved", await bot.say("gus", QUESTIONS[2]))
    own = await bot.say("dan", QUESTIONS[1])
    await bot.wait(hours=5)
    assert [(post.private_to, quoted(post)) for post in received(bot)] == [("eve", [own])]


async def test_each_helper_has_their_own_period(bot):
    assert "30 minutes" in text(await subscribe(bot, "dan", "questions 30m"))
    await subscribe(bot, "eve", "questions 1d")
    await ask_all(bot, QUESTIONS[:1])
    await bot.wait(minutes=31)
    assert [post.private_to for post in received(bot)] == ["dan"]
    await bot.wait(hours=24)
    assert [post.private_to for post in received(bot)] == ["dan", "eve"]


async def test_questions_share_a_post_and_the_rest_follow_an_hour_later(bot):
    await subscribe(bot, "dan", "questions")
    await ask_all(bot, QUESTIONS)
    ids = quoted(await bot.ask("dan", "/unanswered"))
    assert len(ids) > 5
    await bot.wait(hours=4, minutes=10)
    await bot.wait(minutes=59)
    [first] = received(bot)
    assert f"{len(ids) - 5} more in /unanswered" in text(first)
    await bot.wait(minutes=1)
    assert [quoted(post) for post in received(bot)] == [ids[:5], ids[5:]]


async def test_the_days_cap_holds_questions_back_even_after_a_restart_or_an_erasure(
    bot, monkeypatch
):
    monkeypatch.setattr(alerts, "ALERTS_PER_DAY", 2)
    await subscribe(bot, "dan", "questions 1h")
    ids = []
    for number, question in enumerate(QUESTIONS[:4]):
        ids.append(await bot.say(f"asker{number}", question))
        await bot.wait(hours=2)
        if number == 1:
            await bot.submit(Deleted(ROOM, (ids[0],)))
            await bot.start()
            await subscribe(bot, "dan", "questions 1h")
    assert [quoted(post) for post in received(bot)] == [ids[:1], ids[1:2]]
    assert quoted(await bot.ask("dan", "/unanswered")) == ids[1:]
    await bot.wait(hours=18, minutes=10)
    assert quoted(received(bot)[2]) == ids[2:]


async def test_dismissing_clears_the_alert(bot):
    await subscribe(bot, "dan", "questions")
    await bot.say("ann", QUESTIONS[0])
    await bot.wait(hours=5)
    done = await bot.press("dan", received(bot)[0], "Dismiss")
    assert (done.private_to, "Dismissed #1" in text(done)) == ("dan", True)
    assert "server port" not in bot.platform.visible_text()


async def test_dismissing_silences_the_whole_thread_for_that_helper_alone(bot):
    for member in ("dan", "eve"):
        await subscribe(bot, member, "questions")
    asked = await bot.say("ann", QUESTIONS[2], await bot.say("ann", "Hello everyone"))
    await bot.ask("dan", "/dismiss 1")
    await bot.wait(hours=5)
    assert [(post.private_to, quoted(post)) for post in received(bot)] == [("eve", [asked])]


async def test_a_question_from_before_a_helper_joined_is_not_shown_to_them(bot):
    await bot.join(hides_history=True)
    await bot.say("ann", QUESTIONS[0])
    await bot.submit(MemberJoined(ROOM, "newt", bot.clock.now))
    await subscribe(bot, "newt", "questions")
    later = await bot.say("bob", QUESTIONS[1])
    await bot.wait(hours=5)
    assert [quoted(post) for post in received(bot)] == [[later]]


async def test_an_erased_question_leaves_the_alert_and_the_others_can_be_dismissed(bot):
    await subscribe(bot, "dan", "questions")
    first, second = await ask_all(bot, QUESTIONS[:2])
    await bot.wait(hours=5)
    await bot.submit(Deleted(ROOM, (first,)))
    [alert] = bot.platform.redactions
    assert quoted(alert) == [second]
    assert "server port" not in bot.platform.visible_text()
    assert len(await bot.rows("alerts")) == 1
    assert "Dismissed #2:" in text(await bot.press("dan", alert, "Dismiss"))


@pytest.mark.sqlite
async def test_a_replay_delivers_on_the_files_clock(model):
    lines = [
        (0, "dan", "/subscribe questions 2h"),
        (0, "dan", "/subscribe digest"),
        (1, "ann", QUESTIONS[0]),
        *((10 + n, "bob", "The printer is fixed.") for n in range(4)),
        (30, "cy", QUESTIONS[1]),
        (200, "bob", "Good morning"),
    ]
    chat = [
        Message(str(n), START + timedelta(hours=hours), who, who, words, room="main")
        for n, (hours, who, words) in enumerate(lines)
    ]
    posts = await replay(chat, model, {"digest": "off"})
    unasked = [each for each in posts if each.post.private_to and not each.cause]
    hours = [(each.post.kind, (each.time - START) // timedelta(hours=1)) for each in unasked]
    assert hours == [(PostKind.NOTICE, 3), (PostKind.NOTICE, 32), (PostKind.DIGEST, 136)]


async def test_a_helper_who_subscribes_anew_misses_no_question(bot):
    await subscribe(bot, "helen", "questions 1m")
    await bot.say("ben", QUESTIONS[0])
    await bot.wait(minutes=2)
    await bot.ask("helen", "/unsubscribe")
    await subscribe(bot, "helen", "questions")
    await bot.say("cy", QUESTIONS[1])
    await bot.wait(hours=5)
    assert QUESTIONS[1] in text(received(bot, "helen")[-1])
