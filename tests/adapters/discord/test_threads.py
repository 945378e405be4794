"""Starting and renaming public threads."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from adapters.platform import SendError
from adapters.threads import LaneName, NewLane, Obstacle
from tests.adapters.discord.payloads import VOICE, bits, overwrite


@pytest.fixture
async def new(bot, world, server):
    await world.allow_threads()
    root = await server.say("ben", "a clogged nozzle")
    await bot.settle()
    now = datetime.now(UTC)
    return NewLane(world.room, "key", root, "Nozzles", "Thread 1", server.id_of("ben"), now)


@pytest.mark.parametrize(
    ("who", "right", "obstacle"),
    [
        ("ben", "create_public_threads", Obstacle.MEMBER_LACKS_CREATE_THREADS),
        ("bot", "create_public_threads", Obstacle.BOT_LACKS_CREATE_THREADS),
        ("bot", "send_messages_in_threads", Obstacle.BOT_LACKS_SEND_IN_THREADS),
    ],
)
async def test_a_missing_permission_is_named(bot, server, new, who, right, obstacle):
    member = server.bot["id"] if who == "bot" else server.id_of(who)
    rule = overwrite(member, deny=bits(right), of_member=True)
    rules = [*server.channels[server.general]["permission_overwrites"], rule]
    await server.change_channel(server.general, permission_overwrites=rules)
    await bot.settle()
    assert await bot.platform.open_lane(new) is obstacle
    assert new.root not in server.channels


async def test_a_place_that_cannot_have_one(bot, server, new):
    voice = server.room_of(await server.add_channel("voice", VOICE))
    await server.delete(new.root)
    await bot.settle()
    assert await bot.platform.open_lane(new) is Obstacle.ROOT_IS_GONE
    elsewhere = replace(new, room=voice, root=server.new_id())
    assert await bot.platform.open_lane(elsewhere) is Obstacle.NOT_A_TEXT_CHANNEL


async def test_a_repeat_after_a_lost_answer_finds_the_thread(bot, world, api, new):
    api.fail("POST .*/threads", "drop", applied=True)
    with suppress(SendError):
        await bot.platform.open_lane(new)
    assert await bot.platform.open_lane(new) == new.root
    assert await world.threads() == {new.root: "Nozzles"}


async def test_renaming_reopens_it_and_removes_the_notice_of_its_old_name(bot, world, server, new):
    lane = await bot.platform.open_lane(new)
    assert await world.posts() == ["Nozzles"]
    await server.archive(lane)
    assert await bot.platform.rename_lane(LaneName(new.room, lane, "@everyone " * 10, new.since))
    name = server.channels[lane]["name"]
    assert ("everyone" in name, "@everyone" in name, await world.posts()) == (True, False, [])


async def test_a_members_thread_on_the_same_message_keeps_its_name(bot, server, new):
    await server.add_thread(on=new.root, name="Ada's")
    assert await bot.platform.open_lane(new) == new.root
    await bot.platform.rename_lane(LaneName(new.room, new.root, "Thread 1", new.since))
    assert server.channels[new.root]["name"] == "Ada's"
