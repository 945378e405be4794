"""The silent check for deleted messages."""

import asyncio

import pytest

from adapters.telegram import deletions, probe
from engine.events import Deleted
from engine.views import MessageRef
from tests.adapters.telegram.chats import BOT, GROUP, USERS
from tests.adapters.telegram.server import DROP, ApiError, bad, flood

CHECK = "setMessageReaction"


async def talk(world, count):
    ids = [await world.say("ben", f"message {number}") for number in range(count)]
    await world.settled()
    return [MessageRef(world.room, id_) for id_ in ids]


def asked(world):
    return [call["message_id"] for call in world.server.calls[CHECK]]


async def test_by_default_an_answer_waits_for_a_distant_server(rig, world):
    messages = await talk(world, 30)
    world.server.round_trip = 0.1
    await world.delete("ada", "29")
    assert await rig.platform.gone(messages) == {"29"}


async def test_a_message_that_exists_is_remembered_for_a_while(idle, world, monkeypatch):
    await idle.start(check_memory=60)
    messages = await talk(world, 2)
    for seconds, calls in ((1000, 2), (1059, 2), (1061, 4)):
        monkeypatch.setattr(deletions, "monotonic", lambda seconds=seconds: seconds)
        assert await idle.platform.gone(messages) == set()
        assert len(asked(world)) == calls


async def test_one_chats_checks_are_paced_and_hold_up_no_other(rig, world, monkeypatch):
    monkeypatch.setattr(probe, "BURST", 3)
    monkeypatch.setattr(probe, "PER_SECOND_IN_A_CHAT", 0.001)
    other = GROUP | {"id": -1009}
    elsewhere = MessageRef("telegram:-1009", world.emit("ben", chat=other, text="hello"))
    waiting = asyncio.create_task(rig.platform.gone(await talk(world, 5)))
    await world.server.wait_for(lambda: len(asked(world)) == 3)
    assert await rig.platform.gone([elsewhere]) == set()
    assert (len(asked(world)), waiting.done()) == (4, False)
    waiting.cancel()


@pytest.mark.parametrize("privacy_mode", [False, True])
async def test_messages_that_the_bot_cannot_see_are_not_erased(rig, world, privacy_mode):
    messages = await talk(world, 4)
    # In privacy mode the newest stands for a command, which stays visible.
    world.chats.unseen = {1, 2, 3} if privacy_mode else {1, 2, 3, 4}
    world.chats.privacy_mode, world.chats.statuses[BOT["id"]] = privacy_mode, "member"
    assert await rig.platform.gone(messages[:3]) == set()
    assert not rig.host.seen(Deleted)


async def test_a_whole_deleted_thread_is_erased_if_another_message_is_found(rig, world):
    messages = await talk(world, 3)
    for message in messages[:2]:
        await world.delete("ada", message.id)
    assert await rig.platform.gone(messages[:2]) == {"1", "2"}


async def test_one_failed_look_up_erases_nothing_and_a_short_limit_is_waited_out(rig, world):
    messages = await talk(world, 2)
    world.server.fail(CHECK, bad("message to react not found"))
    assert await rig.platform.gone(messages[:1]) == set()
    await world.delete("ada", "1")
    world.server.fail(CHECK, flood(1))
    assert await rig.platform.gone(messages[:1]) == {"1"}


async def test_a_deletion_is_found_without_a_trace_in_the_group(rig, world):
    messages = await talk(world, 3)
    assert await rig.platform.gone(messages) == set()
    await world.delete("ada", "2")
    await rig.restart()
    assert await rig.platform.gone(messages) == {"2"}
    await rig.host.expect(Deleted, room=world.room, ids=("2",))
    assert not any(call.get("reaction") for call in world.server.calls[CHECK])
    assert await world.posts() == []


@pytest.mark.parametrize(
    ("fault", "deleted"),
    [
        (bad("MESSAGE_ID_INVALID"), True),
        (bad("chat not found"), False),
        (bad("method not found"), False),
        (bad("REACTION_INVALID"), False),
        (ApiError(404, "Not Found"), False),
        (ApiError(403, "Forbidden: bot was kicked from the supergroup chat"), False),
        (ApiError(500, "message to react not found"), False),
        (DROP, False),
    ],
)
async def test_only_telegrams_word_for_a_missing_message_counts(rig, world, fault, deleted):
    messages = await talk(world, 2)
    world.server.fail(CHECK, fault, fault)
    assert await rig.platform.gone(messages[:1]) == ({"1"} if deleted else set())


async def test_history_from_before_the_bot_is_never_checked(rig, world):
    world.chats.add(GROUP, USERS["ada"], text="hidden from newcomers, the bot among them")
    await world.delete("ada", "1")
    await talk(world, 1)
    earlier = [MessageRef(world.room, "1"), MessageRef(world.room, "imported-1")]
    assert await rig.platform.gone(earlier) == set()
    assert not world.server.calls[CHECK]


async def test_a_check_that_outlasts_the_wait_still_erases(idle, world):
    await idle.start(check_wait=0)
    messages = (await talk(world, 2))[:1]
    await world.delete("ada", "1")
    answer = asyncio.Event()
    world.server.fail(CHECK, answer)
    for _ in range(3):
        assert await idle.platform.gone(messages) == set()
    answer.set()
    await idle.host.expect(Deleted, ids=("1",))
    assert asked(world) == [1, 1, 2]


async def test_checks_are_bounded(rig, world, monkeypatch):
    monkeypatch.setattr(deletions, "MAX_PENDING", 5)
    await rig.platform.gone(await talk(world, 9))
    assert len(world.server.calls[CHECK]) == 5


async def test_a_rate_limit_pauses_the_checks_and_not_the_posts(rig, world):
    messages = await talk(world, 1)
    world.server.fail(CHECK, flood(300))
    for _ in range(2):
        assert await rig.platform.gone(messages) == set()
    assert len(world.server.calls[CHECK]) == 1
    assert await rig.platform.send(rig.post("hello"))


async def test_a_reply_that_lost_its_parent_prompts_a_check(rig, world):
    await talk(world, 2)
    await world.delete("ada", "1")
    await rig.platform.send(rig.post("hello", in_reply_to="1"))
    await rig.host.expect(Deleted, ids=("1",))


async def test_nothing_is_asked_before_a_run_or_when_the_check_is_off(idle, world):
    assert await idle.platform.gone([MessageRef(world.room, "1")]) == set()
    await idle.start(check_deleted=False)
    assert await idle.platform.gone(await talk(world, 1)) == set()
    assert not world.server.calls[CHECK]


async def test_a_check_that_got_no_answer_is_made_again_later(rig, world, monkeypatch):
    async def finds(self, room, message):
        return answers.pop() if answers else await real(self, room, message)

    answers, real = [None, None, None], probe.Probe.finds
    monkeypatch.setattr(probe.Probe, "finds", finds)
    monkeypatch.setattr(deletions, "FIRST_RECHECK", 0.01)
    messages = await talk(world, 2)
    await world.delete("ada", "1")
    assert await rig.platform.gone(messages[:1]) == set()
    await rig.host.expect(Deleted, ids=("1",))
