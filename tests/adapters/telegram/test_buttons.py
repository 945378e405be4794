"""Presses, in the group and in a direct chat."""

import os

import pytest

from adapters.telegram import buttons
from engine.events import ButtonPressed
from engine.views import Button
from tests.adapters.recording_host import until
from tests.adapters.telegram.chats import GROUP
from tests.adapters.telegram.rig import view
from tests.adapters.telegram.server import bad

ACTION = "page " + "9" * 59
PAGED = view("page 1", buttons=(Button("Next", ACTION),))


@pytest.fixture(autouse=True)
def no_answer_by_the_clock(monkeypatch):
    monkeypatch.setattr(buttons, "ALERT_WAIT", 600)


async def pressed(rig, chat=GROUP["id"], **fields):
    parts = await rig.platform.send(rig.post(PAGED, **fields))
    await rig.restart()
    handle = rig.world.press("ben", rig.world.chats.posts_in(chat)[0])
    return await rig.host.expect(ButtonPressed, handle=handle, post=parts[0], action=ACTION)


async def answers(world):
    calls = await until(lambda: world.server.calls["answerCallbackQuery"])
    return [call.get("text") for call in calls]


async def test_a_press_is_answered_even_if_the_bot_has_nothing_to_say(idle, world, monkeypatch):
    monkeypatch.setattr(buttons, "ALERT_WAIT", 0)
    topic = world.emit("ada", forum_topic_created={"name": "Help", "icon_color": 1})
    press = await pressed(idle, lane=topic)
    assert (press.room, press.lane, press.author) == (world.room, topic, "102")
    assert await answers(world) == [None]


async def test_a_short_private_answer_is_a_pop_up(idle, world):
    press = await pressed(idle)
    post = idle.post("Only admins can.", private_to="102", handle=press.handle)
    assert await idle.platform.send(post) == []
    assert await idle.platform.edit([], post) == []
    assert await answers(world) == ["Only admins can."]
    assert world.chats.posts_in(102) == []


@pytest.mark.parametrize(
    ("text", "faults"), [("x" * 201, []), ("short", [bad("query is too old")])]
)
async def test_what_cannot_be_a_pop_up_is_ephemeral(idle, world, text, faults):
    press = await pressed(idle)
    world.server.fail("answerCallbackQuery", *faults)
    await idle.platform.send(idle.post(text, private_to="102", handle=press.handle))
    assert [post.text for post in world.chats.shown_only_to(102)] == [text]
    assert len(await answers(world)) == 1


async def test_a_private_post_pages_in_place_after_a_restart(idle, world):
    press = await pressed(idle, chat=102, private_to="102", lane="5", direct=True)
    assert (press.room, press.lane) == (world.room, "5")
    turned = idle.post("page 2", private_to="102", handle=press.handle)
    await idle.platform.edit([press.post], turned)
    assert [post.text for post in world.chats.posts_in(102)] == ["page 2"]
    assert await answers(world) == [None]


@pytest.mark.parametrize("case", ["left the group", "another member", "forged", "expired"])
async def test_a_private_button_serves_only_its_member_while_they_belong(
    idle, world, tmp_path, case
):
    await idle.platform.send(idle.post(PAGED, private_to="102", direct=True))
    (post,) = world.chats.posts_in(102)
    (note,) = tmp_path.glob("*/*")
    if case == "left the group":
        world.chats.statuses[102] = "left"
    if case == "expired":
        os.utime(note, (0, 0))
    await idle.start()
    await until(lambda: case != "expired" or not note.exists())
    forged = post.keyboard[0]["callback_data"][:-1] + "7" if case == "forged" else None
    world.press("cy" if case == "another member" else "ben", post, forged)
    assert await answers(world) == [buttons.EXPIRED]
    await world.settled()
    assert idle.host.events == []
