import asyncio
import threading
from datetime import timedelta

import pytest

from bot.features.answers import indexing
from bot.features.answers.backfill import backfill
from bot.features.answers.suggester import Suggester
from bot.replay.player import replay
from engine.events import Deleted, Edited, MemberJoined
from engine.messages import Kind
from engine.views import PostKind
from storage import messages, rooms
from tests.bot.rig import ROOM, quoted, text
from tests.bot.test_query_plans import WHOLE_ROOM, plans_of, record_statements

QUESTION = "How do I reset my router password?"
ANSWER = "Hold the small button on the back for ten seconds"
AGAIN = "How can I reset the password of my router?"
LATER = timedelta(hours=3)


async def answered(bot, question=QUESTION, answer=ANSWER):
    bot.clock.now += LATER
    asked = await bot.say("ann", question)
    return asked, await bot.say("bob", answer, asked)


async def ask(bot, author="cy", words=AGAIN, after=LATER, **fields):
    bot.clock.now += after
    post = await bot.answer_to(bot.message(author, words, **fields))
    return post if post and post.kind is PostKind.ANSWER_SUGGESTION else None


async def test_quotes_the_answer_with_author_date_and_link_after_a_restart(bot):
    question, answer = await answered(bot)
    await bot.start()
    assert await ask(bot, words="How can I make the garden lights dimmer?") is None
    post = await ask(bot)
    assert quoted(post) == [answer, question]
    assert all(part in text(post) for part in (ANSWER, "Bob", "Tue 3 Mar"))


@pytest.mark.parametrize(
    ("answer", "offered"),
    [
        (f"You need to {ANSWER.lower()}", False),
        (f"Ann, you need to {ANSWER.lower()}", True),
        ("You need to hold the router's reset button, and the password is cleared", True),
    ],
)
async def test_an_unmarked_answer_must_name_the_asker_or_the_subject(bot, answer, offered):
    await bot.say("ann", QUESTION)
    await bot.say("ann", "it is the grey one")
    said = await bot.say("bob", answer)
    await bot.say("ann", "thanks, that worked", said)
    assert bool(await ask(bot)) == offered


async def test_finds_a_question_asked_in_another_language(bot):
    _, answer = await answered(bot)
    assert (
        quoted(await ask(bot, words="¿Cómo restablezco la contraseña de mi router?"))[0] == answer
    )


async def test_unanswered_twins_do_not_hide_the_answered_question(bot):
    _, answer = await answered(bot)
    await bot.ask("ada", "/config answer_threshold 1")
    await bot.ask("ada", "/config link_threshold 1")
    twins = []
    for n in range(80):
        bot.clock.now += LATER
        twins.append(bot.message(f"member{n}", AGAIN))
        if n % 8 == 0:
            twins.append(bot.message("dee", "same problem here", twins[-1].id))
    await bot.submit(*twins)
    await bot.ask("ada", "/config answer_threshold reset")
    assert quoted(await ask(bot))[0] == answer


async def test_the_lines_that_complete_an_answer_come_with_it_and_its_age(bot):
    question, answer = await answered(bot)
    rest = await bot.say("bob", "Then log in with the password on the router's label", question)
    post = await ask(bot, after=timedelta(days=22))
    assert set(quoted(post)) == {question, answer, rest}
    assert "(3 weeks ago)" in text(post)
    assert text(post).index(ANSWER) < text(post).index("Then log in")
    assert "Then log in" in text(await bot.press("dee", post, "Helpful"))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (QUESTION, "no worries, still waiting"),
        (QUESTION, "Which router model do you have?"),
        ("Who can bring the projector tomorrow?", "I can bring the projector from my office"),
    ],
)
async def test_an_answer_of_no_use_to_another_is_not_repeated(bot, question, answer):
    await answered(bot, question, answer)
    assert await ask(bot, words=question) is None


async def test_keeps_quiet_where_it_should(bot):
    _, answer = await answered(bot)
    await bot.join("chat:other")
    assert await ask(bot, room="chat:other") is None
    assert await ask(bot, reply_to=answer) is None
    assert await ask(bot, "robot", kind=Kind.BOT) is None
    assert await ask(bot, "bob") is None and await ask(bot, "ann") is None
    assert await ask(bot, time=bot.clock.now) is None
    assert await ask(bot, "dee")


async def test_offers_an_answer_again_only_to_another_asker_after_half_an_hour(bot):
    await bot.ask("ada", "/config link_threshold 1")
    await answered(bot)
    assert await ask(bot, "cy")
    assert await ask(bot, "dee", after=timedelta(minutes=20)) is None
    assert await ask(bot, "eve") and await ask(bot, "cy") is None


async def test_the_cap_survives_a_restart_and_an_erasure(bot):
    await bot.ask("ada", "/config suggestions_per_day 1")
    await answered(bot)
    await bot.submit(Deleted(ROOM, ((await ask(bot, "cy")).in_reply_to,)))
    await bot.start()
    assert await ask(bot, "dee") is None
    assert await ask(bot, "eve", after=timedelta(days=1))


@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize("announced", [True, False])
async def test_an_erased_message_is_withdrawn_and_never_offered(bot, which, announced):
    gone = (await answered(bot))[which]
    assert await ask(bot)
    if announced:
        await bot.submit(Deleted(ROOM, (gone,)))
    else:
        bot.platform.deleted.add(gone)
    assert await ask(bot, "dee") is None
    assert ANSWER not in bot.platform.visible_text()
    assert (1 in [row.number for row in await bot.rows("vectors")]) == bool(which)


async def test_an_edit_changes_what_a_question_matches(bot):
    question, _ = await answered(bot)
    await bot.submit(Edited(ROOM, question, bot.clock.now, "ann", "How do I pair my headphones?"))
    assert await ask(bot) is None
    assert await ask(bot, "dee", "How can I pair the headphones?")


async def test_a_question_that_waits_together_with_its_edit_is_indexed_once(bot):
    await bot.say("ann", QUESTION)
    async with bot.service.core.database.read() as session:
        room = await rooms.find(session, ROOM)
        [question] = await messages.latest(session, room, 1)
    found = await indexing.new_questions(bot.service.core, [(room, [question, question])])
    assert [each for each, _ in found[room.key]] == [question]


async def test_history_hidden_from_a_newcomer_is_not_quoted(bot):
    await bot.join(hides_history=True)
    await answered(bot)
    await bot.submit(MemberJoined(ROOM, "cy", bot.clock.now + timedelta(minutes=1)))
    assert await ask(bot) is None


async def test_only_the_asker_or_an_admin_can_retire_an_answer(bot):
    await answered(bot)
    voted = await bot.press("dee", await ask(bot), "Not helpful")
    assert "0 for, 1 against" in text(voted)
    rejected = await bot.press("eve", await ask(bot, "eve"), "Not helpful")
    assert ANSWER not in text(rejected)
    assert await ask(bot, "fay") is None


async def test_solved_outranks_the_first_reply(bot):
    question, _ = await answered(bot)
    better = await bot.say("dee", "Open the admin page and choose Security", question)
    await bot.ask("ann", "/solved", better)
    assert quoted(await ask(bot))[0] == better


async def test_a_catch_up_is_silent_and_indexed_later(bot):
    old = bot.clock.now - LATER
    question = bot.message("ann", QUESTION, time=old)
    await bot.submit(question, bot.message("bob", ANSWER, question.id, time=old))
    assert await bot.rows("vectors") == []
    assert await backfill(bot.service.core)
    assert not await backfill(bot.service.core)
    assert await ask(bot)


async def test_the_backfill_stops_at_what_the_suggester_is_about_to_search(bot, monkeypatch):
    await bot.submit(bot.message("ann", QUESTION, time=bot.clock.now - LATER))
    go_on = asyncio.Event()
    monkeypatch.setattr(Suggester, "_take_turn", lambda *_, **__: go_on.wait())
    await bot.handle(bot.message("cy", AGAIN))
    assert await backfill(bot.service.core)
    assert not await backfill(bot.service.core)
    assert [row.number for row in await bot.rows("vectors")] == [1]
    go_on.set()


@pytest.mark.sqlite
async def test_a_look_up_never_walks_a_whole_room(bot):
    await answered(bot)
    for thing in ("lamp", "fan", "kettle"):
        await answered(bot, f"How do I reset the password of the router behind the {thing}?")
    statements = record_statements(bot)
    assert await ask(bot)
    for statement, plan in plans_of(bot, statements):
        assert not WHOLE_ROOM.search(plan), statement


async def test_a_stalled_encoder_holds_up_no_message(bot, encoder, monkeypatch):
    release, encode = threading.Event(), encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts: release.wait(30) and encode(texts))
    await bot.start()
    try:
        for words in (QUESTION, "hello"):
            await asyncio.wait_for(bot.service.submit([bot.message("ann", words)]), 20)
        await bot.handle(Deleted(ROOM, ((await bot.stored())[0].message.id,)))
        assert await bot.texts() == ["hello"]
    finally:
        release.set()
    await bot.service.settle()
    assert await bot.rows("vectors") == []


async def test_a_replay_dates_each_suggestion_by_its_cause(bot, model):
    chat = [bot.message("ann", QUESTION)]
    chat.append(bot.message("bob", ANSWER, chat[0].id))
    for author in ("cy", "dee"):
        bot.clock.now += LATER
        chat.append(bot.message(author, AGAIN))
    chat.append(bot.message("eve", AGAIN, time=chat[0].time))
    posts = (await replay(chat, model, {}))[1:]
    assert [(each.cause, each.time) for each in posts] == [(m, m.time) for m in chat[2:4]]
