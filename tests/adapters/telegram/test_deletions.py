"""The silent check for deleted messages."""

import asyncio

import pytest

from adapters.telegram import deletions
from engine.events import Deleted
from engine.views import MessageRef
from tests.adapters.telegram.chats import GROUP, USERS
from tests.adapters.telegram.server import DROP, ApiError, bad, flood

CHECK = "setMessageReaction"


async def talk(world, count):
    ids = [await world.say("ben", f"message {number}") for number in range(count)]
    await world.settled()
    return [MessageRef(world.room, id_) for id_ in ids]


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
    messages = await talk(world, 1)
    world.server.fail(CHECK, fault)
    assert await rig.platform.gone(messages) == ({"1"} if deleted else set())


async def test_history_from_before_the_bot_is_never_checked(rig, world):
    world.chats.add(GROUP, USERS["ada"], text="hidden from newcomers, the bot among them")
    await world.delete("ada", "1")
    await talk(world, 1)
    earlier = [MessageRef(world.room, "1"), MessageRef(world.room, "imported-1")]
    assert await rig.platform.gone(earlier) == set()
    assert not world.server.calls[CHECK]


async def test_a_slow_check_delays_no_answer_and_still_erases(idle, world):
    await idle.start(check_wait=0)
    messages = await talk(world, 1)
    await world.delete("ada", "1")
    answer = asyncio.Event()
    world.server.fail(CHECK, answer)
    for _ in range(3):
        assert await idle.platform.gone(messages) == set()
    answer.set()
    await idle.host.expect(Deleted, ids=("1",))
    assert len(world.server.calls[CHECK]) == 1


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
    await talk(world, 1)
    await world.delete("ada", "1")
    await rig.platform.send(rig.post("hello", in_reply_to="1"))
    await rig.host.expect(Deleted, ids=("1",))


async def test_nothing_is_asked_before_a_run_or_when_the_check_is_off(idle, world):
    assert await idle.platform.gone([MessageRef(world.room, "1")]) == set()
    await idle.start(check_deleted=False)
    assert await idle.platform.gone(await talk(world, 1)) == set()
    assert not world.server.calls[CHECK]
