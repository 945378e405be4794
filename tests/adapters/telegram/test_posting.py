"""Sending, editing and retracting, mostly without a run."""

from dataclasses import replace

import pytest
from aiohttp.test_utils import unused_port

from adapters.platform import MaybeSent, NoPrivateChannel, Refused, RetryLater
from adapters.telegram import pacing
from engine.events import LaneRemoved, RoomMoved, RoomRemoved
from engine.views import Button, MessageRef, Paragraph, Span, View
from tests.adapters.recording_host import until
from tests.adapters.telegram.chats import BOT, GROUP
from tests.adapters.telegram.rig import picture, view
from tests.adapters.telegram.server import DROP, PASS, ApiError, bad, flood

PAGES = ["a" * 3000, "b" * 3000, "c" * 3000]
DOWN = ApiError(503, "Service Unavailable")


async def test_a_long_post_goes_to_its_topic_as_one_reply_with_the_buttons_last(idle, world):
    topic = world.emit("ada", forum_topic_created={"name": "Help", "icon_color": 1})
    buttons = tuple(Button(str(number), "x" * 64) for number in range(10))
    post = idle.post(view(*PAGES, buttons=buttons), lane=topic, in_reply_to="999")
    assert await idle.platform.send(post) == ["2", "3", "4"]
    assert await world.posts() == PAGES
    calls = world.server.calls["sendMessage"]
    assert all(call["link_preview_options"] == {"is_disabled": True} for call in calls)
    assert all(call["message_thread_id"] == int(topic) for call in calls)
    assert ["reply_parameters" in call for call in calls] == [True, False, False]
    assert [len(each.keyboard) for each in world.chats.posts_in(GROUP["id"])] == [0, 0, 10]


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        (flood(7), RetryLater),
        (ApiError(500, "Internal Server Error"), RetryLater),
        (ApiError(502, "Bad Gateway"), RetryLater),
        (ApiError(504, "Gateway Timeout"), MaybeSent),
        (DROP, MaybeSent),
        (bad("not enough rights to send text messages to the chat"), Refused),
        (ApiError(403, "Forbidden: bot was kicked from the supergroup chat"), Refused),
    ],
)
async def test_failures_are_sorted_and_not_retried_here(idle, world, fault, expected):
    world.server.fail("sendMessage", fault)
    with pytest.raises(expected):
        await idle.platform.send(idle.post("hello"))
    assert len(world.server.calls["sendMessage"]) == 1


async def test_a_request_that_never_left_can_be_repeated(idle):
    platform = idle.build(api_url=f"http://127.0.0.1:{unused_port()}")
    with pytest.raises(RetryLater):
        await platform.send(idle.post("hello"))


async def test_a_dropped_edit_can_be_repeated(idle, world):
    parts = await idle.platform.send(idle.post("old"))
    world.server.fail("editMessageText", DROP)
    with pytest.raises(RetryLater):
        await idle.platform.edit(parts, idle.post("new"))
    assert await idle.platform.edit(parts, idle.post("new")) == parts


@pytest.mark.filterwarnings("ignore::telegram.warnings.PTBDeprecationWarning")
@pytest.mark.parametrize("as_timedelta", ["0", "1"])
async def test_retry_after_holds_for_the_whole_chat(idle, world, monkeypatch, as_timedelta):
    monkeypatch.setenv("PTB_TIMEDELTA", as_timedelta)
    world.server.fail("sendMessage", flood(300))
    for _ in range(2):
        with pytest.raises(RetryLater) as caught:
            await idle.platform.send(idle.post("hello"))
        assert 200 < caught.value.seconds <= 300
    assert len(world.server.calls["sendMessage"]) == 1
    await idle.platform.send(idle.post("another chat", private_to="102", direct=True))


async def test_a_group_gets_twenty_posts_a_minute(idle, world, monkeypatch):
    del world.environment["UNBRAID_TELEGRAM__POSTS_PER_MINUTE"]
    platform = idle.build()
    monkeypatch.setattr(pacing, "monotonic", lambda: 1000)
    for _ in range(20):
        await platform.send(idle.post("hello"))
    with pytest.raises(RetryLater) as caught:
        await platform.send(idle.post("one too many"))
    assert caught.value.seconds == 60
    monkeypatch.setattr(pacing, "monotonic", lambda: 1060)
    await platform.send(idle.post("in time"))


async def test_all_chats_together_get_thirty_posts_a_second(monkeypatch):
    monkeypatch.setattr(pacing, "monotonic", lambda: 1000)
    monkeypatch.setattr(pacing, "LONGEST_WAIT", 0)
    pace = pacing.Pace(20)
    for chat in range(30):
        async with pace.turn(chat):
            pass
    with pytest.raises(RetryLater):
        async with pace.turn(30):
            pass


@pytest.fixture
async def unfinished(idle, world):
    """A post of which one part in three went out before a failure and a restart."""
    post = idle.post(view(*PAGES))
    world.server.fail("sendMessage", PASS, DOWN)
    with pytest.raises(RetryLater):
        await idle.platform.send(post)
    idle.build()
    return post


async def test_a_retry_repeats_no_part(idle, world, unfinished, tmp_path):
    assert all("aaaa" not in path.read_text() for path in tmp_path.glob("*/*"))
    assert await idle.platform.send(unfinished) == ["1", "2", "3"]
    assert await world.posts() == PAGES
    assert list(tmp_path.glob("*/*")) == []


async def test_a_retry_with_erased_words_takes_them_out_of_the_sent_part(idle, world, unfinished):
    assert await idle.platform.send(replace(unfinished, view=view(*PAGES[1:]))) == ["1", "2"]
    assert await world.posts() == PAGES[1:]


async def test_an_abandoned_post_can_be_retracted(idle, world, unfinished):
    await idle.platform.retract([], unfinished)
    assert await world.posts() == []


async def test_a_part_in_doubt_is_not_repeated_and_the_others_ids_are_returned(idle, world):
    world.server.fail("sendMessage", PASS, DROP)
    assert await idle.platform.send(idle.post(view(*PAGES))) == ["1", "3"]
    assert await world.posts() == PAGES


@pytest.mark.parametrize(("private_to", "chat"), [(None, GROUP["id"]), ("102", 102)])
async def test_a_post_grows_shrinks_and_goes_after_restarts(idle, world, private_to, chat):
    def texts():
        return [each.text for each in world.chats.posts_in(chat)]

    post = idle.post(
        view("short", buttons=(Button("Next", "next"),)), private_to=private_to, direct=True
    )
    parts = await idle.platform.send(post)
    parts = await idle.build().edit(parts, replace(post, view=view(*PAGES)))
    assert texts() == PAGES
    assert not any(each.keyboard for each in world.chats.posts_in(chat))
    parts = await idle.build().edit(parts, replace(post, view=view("short again")))
    assert (texts(), len(parts)) == (["short again"], 1)
    for _ in range(2):
        await idle.build().retract(parts, post)
    assert texts() == []


async def test_a_private_post_cannot_grow_into_the_group(idle, world):
    parts = await idle.platform.send(idle.post("yours", private_to="102", direct=True))
    await idle.platform.edit(parts, idle.post(view(*PAGES)))
    assert [each.text for each in world.chats.posts_in(102)] == PAGES
    assert await world.posts() == []


async def test_an_edit_does_not_bring_back_a_deleted_post(idle, world):
    parts = await idle.platform.send(idle.post("old"))
    await world.delete("ada", parts[0])
    with pytest.raises(Refused):
        await idle.platform.edit(parts, idle.post("new"))
    assert await world.posts() == []


async def test_a_post_too_old_to_delete_is_blanked(idle, world):
    post = idle.post(view("quoted words", image=picture()))
    parts = await idle.platform.send(post)
    for message in world.chats.messages.values():
        message["date"] -= 49 * 3600
    await idle.platform.retract(parts, post)
    assert await world.posts() == ["Removed.", "Removed."]
    assert len(world.server.calls["editMessageMedia"]) == 1


@pytest.mark.parametrize(
    ("size", "method"),
    [((640, 480), "sendPhoto"), ((4200, 200), "sendDocument"), ((6000, 5000), "sendDocument")],
)
async def test_a_picture_comes_first_and_can_be_edited_away(idle, world, size, method):
    parts = await idle.platform.send(idle.post(view("words", image=picture(*size))))
    assert len(world.server.calls[method]) == 1
    assert await world.posts() == ["A chart", "words"]
    assert await idle.platform.edit(parts, idle.post("only words")) == parts[1:]
    assert await world.posts() == ["only words"]


@pytest.mark.parametrize("member", ["555", "channel1234567890"])
async def test_a_private_post_never_falls_back_to_the_group(idle, world, member):
    with pytest.raises(NoPrivateChannel):
        await idle.platform.send(idle.post("yours", private_to=member, direct=True))
    assert not world.chats.posted


async def test_a_private_post_leaves_the_groups_topic_and_reply_behind(idle, world):
    post = idle.post("yours", private_to="102", lane="5", in_reply_to="6", direct=True)
    assert await idle.platform.send(post) == ["102:1"]
    assert "reply_parameters" not in world.server.calls["sendMessage"][0]


async def test_a_public_groups_links_use_its_name(rig, world):
    id_ = world.emit("ada", chat=GROUP | {"username": "makers"}, text="hello")
    await world.settled()
    target = MessageRef(world.room, id_)
    await rig.platform.send(rig.post(View((Paragraph((Span("here", link=target),)),))))
    (link,) = world.chats.posts_in(GROUP["id"])[0].markup.links()
    assert link == f"https://t.me/makers/{id_}"
    assert rig.platform.parse_link(link) == target


async def test_a_post_follows_a_group_that_became_a_supergroup(rig, world):
    moved = bad("group chat was upgraded to a supergroup chat", migrate_to_chat_id=GROUP["id"])
    world.server.fail("sendMessage", moved)
    post = rig.post("hello", room="telegram:-555", in_reply_to="3")
    parts = await rig.platform.send(post)
    assert await world.posts() == ["hello"]
    await rig.host.expect(RoomMoved, room="telegram:-555", new_room=world.room)
    await rig.platform.retract(parts, post)
    assert await world.posts() == []


async def test_a_closed_topic_is_named_and_keeps_its_messages(rig, world):
    topic = world.emit("ada", forum_topic_created={"name": "Help", "icon_color": 1})
    world.chats.closed_topics.add(int(topic))
    with pytest.raises(Refused, match="the topic is closed"):
        await rig.platform.send(rig.post("hello", lane=topic))
    await world.say("ada", "later")
    await world.settled()
    assert not rig.host.seen(LaneRemoved)


async def test_a_send_reveals_a_deleted_topic(rig, world):
    with pytest.raises(Refused):
        await rig.platform.send(rig.post("hello", lane="77"))
    await rig.host.expect(LaneRemoved, room=world.room, lane="77")


async def test_a_send_reveals_the_bots_removal_once_telegram_confirms_it(rig, world):
    world.server.fail("sendMessage", ApiError(403, "Forbidden: bot was kicked from the group chat"))
    with pytest.raises(Refused):
        await rig.platform.send(rig.post("added again since"))
    await until(lambda: world.server.calls["getChatMember"])
    await world.say("ada", "still here")
    await world.settled()
    assert not rig.host.seen(RoomRemoved)
    world.chats.statuses[BOT["id"]] = "kicked"
    with pytest.raises(Refused):
        await rig.platform.send(rig.post("hello"))
    await rig.host.expect(RoomRemoved, room=world.room)


async def test_a_redaction_posts_nothing_new(idle, world):
    parts = await idle.platform.send(idle.post(view(*PAGES, image=picture())))
    await world.delete("ada", parts[-1])
    rest = idle.post(view("A" * 3000, *PAGES[1:]), redacted=True)
    assert await idle.platform.edit(parts, rest) == parts[1:-1]
    assert await world.posts() == ["A" * 3000, PAGES[1]]
