from datetime import timedelta

import pytest

from bot.settings.operator import OperatorSettings
from engine.events import Deleted, Reacted
from engine.learning.reranker import UNCHANGED, Reranker
from engine.messages import Source
from engine.views import PostKind
from tests.bot.rig import ROOM, quoted, text

FOUND = "Your red multimeter is in the top drawer of the electronics bench"


async def suggested(bot, after=timedelta(hours=2)):
    await bot.ask("ada", "/config suggest_threshold 0.2")
    question = await bot.say(
        "yuki", "Does anyone know where my red multimeter from the electronics bench is?"
    )
    bot.clock.now += timedelta(minutes=15)
    first = await bot.say("ben", "Pizza has arrived, come and get some")
    await bot.say("cy", "on my way", first)
    await bot.say("dee", "save me a slice", first)
    bot.clock.now += after
    return question, await bot.answer_to(bot.message("kofi", FOUND))


async def latest_link(bot):
    link = (await bot.stored())[-1].link
    return link.source, link.parent


async def test_a_late_answer_is_passed_on_once_as_a_reply_to_its_question(bot):
    question, post = await suggested(bot)
    answer = (await bot.stored())[-1].message.id
    assert (post.kind, post.in_reply_to) == (PostKind.LINK_SUGGESTION, question)
    assert (quoted(post), post.caused_by) == ([question, answer], answer)
    assert FOUND in text(post)
    bot.clock.now += timedelta(hours=1)
    assert await bot.answer_to(bot.message("eve", FOUND)) is None


async def test_a_prompt_answer_needs_no_pointing_out(bot):
    assert (await suggested(bot, timedelta(minutes=2)))[1] is None


async def test_the_asker_marks_it_as_the_answer(bot):
    _, post = await suggested(bot)
    assert "Marked as the answer" in text(await bot.press("yuki", post, "Right"))
    assert [(row.number, row.answer) for row in await bot.rows("solutions")] == [(1, 5)]


async def test_none_are_made_when_they_are_turned_off(bot):
    await bot.ask("ada", "/config suggestions_per_day 0")
    assert (await suggested(bot))[1] is None


@pytest.mark.parametrize(("member", "label"), [("kofi", "Right"), ("ada", "Wrong")])
async def test_the_author_or_an_admin_corrects_the_link(bot, member, label):
    question, post = await suggested(bot)
    assert (await bot.press(member, post, label)).view.buttons == ()
    assert await latest_link(bot) == (Source.CORRECTED, question if label == "Right" else None)


async def test_another_members_vote_is_only_feedback_and_is_erased_with_them(bot):
    question, post = await suggested(bot)
    post = await bot.press("ben", await bot.press("ben", post, "Right"), "Wrong")
    assert "0 for, 1 against" in text(post)
    assert await latest_link(bot) == (Source.INFERRED, question)
    await bot.ask("ben", "/optout")
    await bot.press("ben", post, "Wrong")
    assert await bot.rows("votes") == []


async def test_reactions_and_typed_votes_count_like_buttons(bot):
    question, _ = await suggested(bot)
    part = [*bot.platform.showing][-1]
    await bot.submit(Reacted(ROOM, part, "kofi", "👎🏿"))
    assert await latest_link(bot) == (Source.CORRECTED, None)
    await bot.ask("kofi", "/vote yes", part)
    assert await latest_link(bot) == (Source.CORRECTED, question)
    assert "no suggestion" in text(await bot.ask("kofi", "/vote 1 yes"))
    assert "Usage" in text(await bot.ask("kofi", "/vote maybe"))


async def test_config_counts_what_each_threshold_would_have_posted(bot):
    await suggested(bot)
    await bot.ask("ada", "/config suggest_threshold 0")
    assert "0 1.0 a day, too few replies" in text(await bot.ask("ada", "/config suggest_threshold"))
    await bot.ask("ada", "/config suggest_threshold 1")
    assert "Link suggestions: 0.0 a day" in text(await bot.ask("ada", "/config"))
    assert "0.0 a day (in force)" in text(await bot.ask("ada", "/config answer_threshold"))


async def test_what_was_learnt_applies_until_an_erasure_or_until_learning_is_off(bot, monkeypatch):
    contrary = Reranker(-UNCHANGED)
    monkeypatch.setattr("bot.features.answers.learning.adapt", lambda trials: contrary)

    async def is_adapted():
        await bot.submit(*(bot.message(f"m{n}", "yes, move the crate there") for n in range(9)))
        links = [each.link for each in (await bot.stored())[-9:] if each.link.parent]
        return any(link.parent != link.candidates[0].id for link in links)

    first = await bot.say("ann", "shall we move the crate?")
    assert not await is_adapted()
    await bot.ask("ada", "/config learning on")
    await bot.say("ada", "hello")
    assert await is_adapted()
    assert "an adapted linker" in text(await bot.ask("ada", "/config"))
    await bot.submit(Deleted(ROOM, (first,)))
    assert not await is_adapted()
    await bot.wait(hours=2)
    await bot.say("ada", "hello")
    assert await is_adapted()
    await bot.ask("ada", "/config learning off")
    assert not await is_adapted()


def test_only_matrix_allows_learning_by_default():
    forced = OperatorSettings().policy.forced
    assert [name for name, fixed in forced.items() if "learning" not in fixed] == ["matrix"]
