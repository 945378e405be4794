"""Creating and renaming forum topics."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from adapters.platform import SendError
from adapters.threads import LaneName, NewLane, Obstacle
from tests.adapters.telegram.chats import USERS
from tests.adapters.telegram.server import DROP, ApiError, flood

NOW = datetime.now(UTC)


@pytest.fixture
async def new(rig, world):
    await world.allow_threads()
    return NewLane(world.room, "key", "1", "Nozzles", "Thread 1", str(USERS["ben"]["id"]), NOW)


async def test_what_is_missing_is_named(rig, world, new):
    forum = world.forum
    forum.members_may_create = False
    assert await rig.platform.open_lane(new) is Obstacle.MEMBER_LACKS_CREATE_TOPICS
    forum.bot_may_manage = False
    assert await rig.platform.open_lane(new) is Obstacle.BOT_LACKS_MANAGE_TOPICS
    forum.is_on = False
    assert await rig.platform.open_lane(new) is Obstacle.NOT_A_FORUM
    assert not world.server.calls["createForumTopic"]
    forum.is_on = forum.bot_may_manage = True
    lane = await rig.platform.open_lane(replace(new, member=None))
    assert forum.names == {int(lane): "Nozzles"}


async def test_a_rate_limit_is_retried_and_a_repeat_makes_no_second(rig, world, new):
    world.server.fail("createForumTopic", flood(1))
    with pytest.raises(SendError):
        await rig.platform.open_lane(new)
    lane = await rig.platform.open_lane(new)
    await rig.restart()
    assert await rig.platform.open_lane(new) == lane
    assert len(world.forum.names) == 1


@pytest.mark.parametrize("announced", [True, False])
async def test_a_topic_whose_answer_was_lost_is_found(rig, world, new, announced):
    world.forum.announces = announced
    world.server.fail("createForumTopic", DROP)
    with pytest.raises(SendError):
        await rig.platform.open_lane(new)
    await rig.restart()
    [topic] = world.forum.names
    if not announced:
        assert await rig.platform.open_lane(new) is Obstacle.UNCONFIRMED
        await world.say_in(str(topic), "cy", "hello")
    await world.settled()
    assert await rig.platform.open_lane(new) == str(topic)
    assert len(world.server.calls["createForumTopic"]) == 1


async def test_after_a_server_error_none_is_made_and_no_other_taken_for_it(rig, world, new):
    earlier = await rig.platform.open_lane(replace(new, key="earlier"))
    world.server.fail("createForumTopic", ApiError(502, "Bad Gateway"))
    with pytest.raises(SendError):
        await rig.platform.open_lane(new)
    await world.say_in(earlier, "cy", "hello")
    world.emit("cy", forum_topic_created={"name": "Nozzles", "icon_color": 0})
    await world.settled()
    assert await rig.platform.open_lane(new) is Obstacle.UNCONFIRMED


async def test_renaming(rig, world, new):
    lane = await rig.platform.open_lane(new)
    for _ in range(2):
        assert await rig.platform.rename_lane(LaneName(world.room, lane, "Thread 1", NOW))
    assert world.forum.names == {int(lane): "Thread 1"}
    world.forum.names.clear()
    assert not await rig.platform.rename_lane(LaneName(world.room, lane, "Other", NOW))
