"""What the adapter tells the bot of who may read a group's past."""

from datetime import UTC, datetime, timedelta

import pytest

from adapters.telegram import outages
from engine.events import JoinsMissed, MemberJoined, RoomSeen
from tests.adapters.telegram.chats import BOT, USERS
from tests.adapters.telegram.server import ApiError

OTHER_BOT = {"id": 555, "is_bot": True, "first_name": "Polls"}


def hiding(rig):
    return [seen.hides_history for seen in rig.host.seen(RoomSeen)]


@pytest.mark.parametrize(
    "happen",
    [
        lambda world: world.emit("ada", new_chat_members=[USERS["ben"]]),
        lambda world: world.change_status(USERS["ben"], "left", "member"),
        lambda world: world.emit("ben", text="/thread 1"),
    ],
)
async def test_the_setting_is_asked_anew_for_a_join_or_a_command(rig, world, happen):
    await world.say("ada", "hello")
    await world.settled()
    world.chats.visible_history = False
    happen(world)
    await world.settled()
    assert hiding(rig) == [False, True]
    assert isinstance(rig.host.events[-2], RoomSeen)


async def test_without_an_answer_the_history_counts_as_hidden(rig, world):
    await world.say("ada", "hello")
    await world.settled()
    world.server.fail("getChat", ApiError(500, "Internal Server Error"))
    world.emit("ben", text="/thread 1")
    await world.settled()
    assert hiding(rig) == [False, True]


async def test_the_setting_is_trusted_only_as_an_admin(rig, world):
    for old, new in (("left", "member"), ("member", "administrator"), ("administrator", "member")):
        world.change_status(BOT, old, new)
        await world.settled()
    assert hiding(rig) == [True, False, True]


async def test_a_bots_join_is_ignored(rig, world):
    world.emit("ada", new_chat_members=[OTHER_BOT, USERS["ben"]])
    world.change_status(OTHER_BOT, "left", "member")
    await world.settled()
    assert [join.member for join in rig.host.seen(MemberJoined)] == ["102"]


@pytest.mark.parametrize(("hours", "missed"), [(23, False), (25, True)])
async def test_joins_are_missed_once_telegram_has_dropped_updates(rig, world, hours, missed):
    await world.say("ada", "hello")
    await world.settled()
    await rig.stop()
    noted = datetime.fromisoformat(rig.host.values[outages.KEY])
    assert datetime.now(UTC) - noted < timedelta(hours=1)
    rig.host.values[outages.KEY] = (noted - timedelta(hours=hours)).isoformat()
    await rig.restart()
    await world.say("ada", "back")
    await world.settled()
    assert rig.host.seen(JoinsMissed) == [JoinsMissed(world.room)] * missed
