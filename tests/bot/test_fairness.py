"""No room or member waits for another's work, and what is acknowledged early is not lost."""

import asyncio
import threading
from dataclasses import replace

import pytest

from adapters.commands import as_command
from adapters.platform import RetryLater
from bot.core import codes, ingest
from bot.core.commands.turns import Turns
from bot.features.participation import me
from engine.events import Deleted, Edited
from storage import erasing, inbox
from tests.adapters.recording_host import until
from tests.bot.rig import ROOM, text

OTHER = "chat:other"


def call(bot, author, words, **fields):
    return as_command(bot.message(author, words, **fields))


async def answered(bot, command):
    await until(lambda: any(post.in_reply_to == command.id for post in bot.platform.sent))


def hold_rights_checks(bot):
    """Returns the event that lets them finish, and the members asked about so far."""
    go_on, asked = asyncio.Event(), []

    async def is_admin(room, member):
        asked.append(member)
        return await go_on.wait()

    bot.platform.is_admin = is_admin
    return go_on, asked


async def queued(bot):
    async with bot.database.read() as session:
        return [event for _, event in await inbox.waiting(session)]


async def test_turns_go_round_the_rooms_and_their_members():
    turns, order = Turns(slots=1, per_room=1), []

    async def work(room, member):
        async with turns.take(room, member):
            order.append(room + member)
            await asyncio.sleep(0)

    await asyncio.gather(*(work(*name) for name in ["a1", "a1", "a1", "a2", "b1", "b1"]))
    assert order == ["a1", "b1", "a1", "b1", "a2", "a1"]


async def test_a_cancelled_waiter_takes_no_turn_with_it():
    turns = Turns(slots=1, per_room=1)

    async def work():
        async with turns.take("room", "member"):
            return True

    async with turns.take("room", "member"):
        waiting = [asyncio.create_task(work()) for _ in range(3)]
        await asyncio.sleep(0)
        waiting[1].cancel()
    waiting[0].cancel()  # just as its turn came
    assert await asyncio.wait_for(waiting[2], 30)


async def test_quick_commands_pass_model_work_in_many_rooms_and_repeats_are_merged(
    bot, monkeypatch
):
    finish, real = threading.Event(), me.analyse

    async def slow(core, session, room, chat, work, *rest):
        return await real(core, session, room, chat, lambda m: finish.wait() and work(m), *rest)

    monkeypatch.setattr(me, "analyse", slow)
    rooms = [f"chat:{n}" for n in range(20)]  # more than the database has readers
    for room in rooms:
        await bot.join(room)
        await bot.say("ben", "Which port does the printer use?", room=room)
    before = len(bot.platform.sent)
    try:
        asked = call(bot, "ben", "/me scores")
        await bot.service.submit([replace(asked, room=r, id=n) for r in rooms for n in "abc"])
        await bot.service.submit([quick := call(bot, "cy", "/threads", room=rooms[0])])
        await answered(bot, quick)
        assert len(bot.platform.sent) == before + 1
    finally:
        finish.set()
    await bot.service.settle()
    answers = [post.room for post in bot.platform.sent[before + 1 :]]
    assert set(answers) == set(rooms)
    assert max(map(answers.count, rooms)) <= 2


async def test_a_stuck_room_holds_up_neither_the_platform_nor_another_room(bot):
    await bot.join(OTHER)
    go_on, _ = hold_rights_checks(bot)
    stuck = [call(bot, "ada", "/config timezone Europe/Berlin"), bot.message("ben", "behind it")]
    elsewhere = [bot.message("cy", "hello", room=OTHER), call(bot, "cy", "/threads", room=OTHER)]
    await asyncio.wait_for(bot.service.submit([*stuck, *elsewhere]), 30)
    await answered(bot, elsewhere[1])
    assert (await bot.texts(), await queued(bot)) == ([], stuck)
    go_on.set()
    await bot.service.settle()
    assert (await bot.texts(), await queued(bot)) == (["behind it"], [])


async def test_a_sender_waits_for_a_backlog_that_holds_only_messages(bot, monkeypatch):
    go_on, asked = hold_rights_checks(bot)
    reached, commit, admitted = asyncio.Event(), asyncio.Event(), ingest.admitted

    async def held(*arguments):
        reached.set()
        await commit.wait()
        return await admitted(*arguments)

    monkeypatch.setattr(ingest, "admitted", held)
    await bot.service.submit([call(bot, "ada", "/config timezone Europe/Berlin")])
    await until(lambda: asked)
    await bot.service.submit([bot.message("ben", "behind it")])
    go_on.set()
    await reached.wait()
    asyncio.get_running_loop().call_soon(commit.set)
    await bot.service.submit([bot.message("ben", "later")])
    assert (await bot.texts(), await queued(bot)) == (["behind it", "later"], [])


async def test_a_command_does_not_wait_for_messages_to_gather(bot, monkeypatch):
    monkeypatch.setattr("engine.stream.LINGER", 3600)
    await bot.service.submit([bot.message("ben", "one")])
    events = [bot.message("ben", "two"), call(bot, "cy", "/threads")]
    await asyncio.wait_for(bot.service.submit(events), 30)
    await answered(bot, events[1])


async def test_what_was_acknowledged_is_handled_in_order_after_a_restart(bot):
    go_on, _ = hold_rights_checks(bot)
    kept, gone = bot.message("ben", "xylophone"), bot.message("ben", "oops")
    events = [
        kept,
        gone,
        Edited(ROOM, kept.id, gone.time, "ben", "tuba"),
        Deleted(ROOM, (gone.id,)),
    ]
    await bot.service.submit([replace(call(bot, "ada", "/forget room"), id="stuck"), *events])
    assert not any(b"xylophone" in row.event for row in await bot.rows("inbox"))
    # As in a crash: the rows stay, since the first event is still under way.
    await bot.service.inbox.tasks.cancel()
    go_on.set()
    await bot.start()
    await bot.service.settle()
    assert (await bot.texts(), await queued(bot)) == (["tuba"], [])


async def test_the_inbox_holds_no_text_of_members_who_are_not_read(bot):
    await bot.ask("ben", "/optout")
    await bot.ask("dan", "/optout")
    go_on, _ = hold_rights_checks(bot)
    await bot.service.submit(
        [
            call(bot, "ada", "/config timezone UTC"),
            bot.message("ben", "secret of ben"),
            call(bot, "ben", "/find secret"),
            call(bot, "cy", "/optout"),
            bot.message("cy", "secret of cy"),
            call(bot, "dan", "/optin"),
            bot.message("dan", "back again"),
        ]
    )
    waiting = repr(await queued(bot))
    assert ("secret" in waiting, "back again" in waiting) == (False, True)
    go_on.set()
    await bot.service.settle()
    assert await bot.texts() == ["back again"]


async def test_the_inbox_holds_nothing_of_an_unapproved_group_until_its_code_is_sent(bot):
    await bot.start(replace(bot.policy, open=False))
    await bot.join(OTHER)
    go_on, asked = hold_rights_checks(bot)
    guess = [call(bot, "ada", "/start WRONG", room=OTHER), bot.message("ben", "early", room=OTHER)]
    await asyncio.wait_for(bot.service.submit(guess), 30)
    await until(lambda: asked)
    assert await bot.rows("inbox") == []
    go_on.set()
    async with bot.database.write() as session:
        start = call(bot, "ada", f"/start {await codes.current_code(session)}", room=OTHER)
    await bot.service.submit([start, bot.message("ben", "welcome", room=OTHER)])
    assert await bot.texts(OTHER) == ["welcome"]  # stored before it was acknowledged


async def test_erasing_ones_own_messages_asks_the_platform_nothing(bot):
    _, asked = hold_rights_checks(bot)
    await bot.chain("one", "two")
    await bot.ask("ben", "/forget 1")
    await bot.ask("ben", "/forget")
    assert (asked, await bot.texts()) == ([], [])


@pytest.mark.parametrize("words", ["/forget 1", "/forget room", "/unlink 1", "/config"])
async def test_a_failed_rights_check_does_not_call_an_admin_none(bot, words):
    async def away(room, member):
        raise RetryLater("down")

    await bot.say("ben", "mine")
    bot.platform.is_admin = away
    assert "could not check" in text(await bot.ask("ada", words))


@pytest.mark.parametrize("by_command", [False, True])
async def test_an_erasure_that_keeps_failing_stops_only_quoting_and_outlasts_a_restart(
    bot, monkeypatch, by_command
):
    async def broken(*_):
        raise ValueError("a fault")

    secret = await bot.say("ben", "hunter2")
    with monkeypatch.context() as patch:
        patch.setattr(erasing, "apply", broken)
        erasure = call(bot, "ben", "/forget") if by_command else Deleted(ROOM, (secret,))
        await bot.submit(erasure, bot.message("cy", "life goes on"))
        assert await bot.texts() == ["hunter2", "life goes on"]
        assert "quote nothing" in text(await bot.ask("cy", "/thread 1"))
        await bot.start()
    await bot.wait()
    async with asyncio.timeout(30):
        while await bot.rows("inbox"):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    assert await bot.texts() == ["life goes on"]
