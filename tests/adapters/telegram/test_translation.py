"""The shapes in which Telegram delivers things, and the traps among them."""

from datetime import UTC, datetime

import pytest

from engine import events
from engine.events import PIN, Command, Edited, Reacted, RoomMoved, RoomRemoved, RoomSeen
from engine.messages import Kind, Message
from engine.spoilers import labelled
from tests.adapters.telegram.chats import BOT, GROUP, USERS

FORUM = GROUP | {"is_forum": True}
CHANNEL = {"id": -1001123456789, "type": "channel", "title": "News"}
FORWARD = {"type": "hidden_user", "date": 1, "sender_user_name": "Someone"}


def placeholder(id_):
    return {"id": id_, "is_bot": id_ != 777000, "first_name": "Placeholder"}


async def test_a_reply_arrives_after_its_room_with_its_own_date(rig, world):
    first = await world.say("ada", "which port?")
    second = world.emit("cy", first, text="8080", date=1_700_000_000)
    await world.settled()
    time = datetime.fromtimestamp(1_700_000_000, UTC)
    assert rig.host.events[0] == RoomSeen(world.room, world.room, "Makers", hides_history=False)
    assert rig.host.events[2:] == [
        Message(second, time, "7000000103", "Cy", "8080", reply_to=first, room=world.room)
    ]


async def test_a_topic_is_a_lane_and_its_creation_is_nobodys_parent(rig, world):
    topic = world.emit("ada", chat=FORUM, forum_topic_created={"name": "Help", "icon_color": 1})
    inside = {"chat": FORUM, "message_thread_id": int(topic), "is_topic_message": True}
    opener = world.emit("ben", topic, text="opener", **inside)
    world.emit("cy", opener, text="answer", **inside)
    bare_root = {"message_id": int(topic), "date": 1, "chat": FORUM}
    world.emit("cy", text="root without its mark", reply_to_message=bare_root, **inside)
    world.emit("cy", chat=FORUM, text="general")
    await world.settled()
    found = [(message.lane, message.reply_to) for message in rig.host.seen(Message)]
    assert found == [(topic, None), (topic, opener), (topic, None), ("", None)]


async def test_a_reply_chain_outside_a_forum_is_no_lane(rig, world):
    root = await world.say("ada", "root")
    world.emit("ben", root, text="reply", message_thread_id=int(root))
    await rig.host.expect(Message, text="reply", lane="", reply_to=root)


async def test_a_parent_in_another_chat_is_no_parent(rig, world):
    elsewhere = {"origin": FORWARD, "chat": CHANNEL, "message_id": 1}
    world.emit("ben", text="look", external_reply=elsewhere)
    await rig.host.expect(Message, text="look", reply_to=None)


@pytest.mark.parametrize(
    ("field", "list_"), [("text", "entities"), ("caption", "caption_entities")]
)
async def test_mentions_are_found_by_utf16_offsets(rig, world, field, list_):
    await world.say("ada", "hello")
    entities = [
        {"type": "mention", "offset": 5, "length": 7},
        {"type": "text_mention", "offset": 13, "length": 2, "user": USERS["cy"]},
        {"type": "mention", "offset": 16, "length": 9},
    ]
    id_ = world.emit("ben", **{field: "😀😀 @Ada_TG Cy @stranger", list_: entities})
    assert (await rig.host.expect(Message, id=id_)).mentions == ("101", "7000000103")


async def test_messages_without_words_are_kept_and_service_messages_are_not(rig, world):
    photo = [{"file_id": "a", "file_unique_id": "a", "width": 1, "height": 1}]
    world.emit("ben", photo=photo, caption="my board", media_group_id="1")
    world.emit("ben", photo=photo, media_group_id="1")
    world.emit("ben", valid=False, some_future_kind={"x": 1})
    world.emit("ada", delete_chat_photo=True)
    await world.settled()
    assert [message.text for message in rig.host.seen(Message)] == ["my board", "", ""]
    assert [message.media for message in rig.host.seen(Message)] == ["picture", "picture", None]


async def test_a_rich_message_gives_its_words(rig, world):
    link = {"type": "url", "text": "docs", "url": "https://example.org"}
    item = {"label": "1.", "blocks": [{"type": "paragraph", "text": "first"}]}
    blocks = [
        {"type": "paragraph", "text": ["see the ", {"type": "bold", "text": link}]},
        {"type": "list", "items": [item]},
    ]
    world.emit("ben", rich_message={"blocks": blocks})
    assert (await rig.host.expect(Message)).text == "see the docs\nfirst"


async def test_spoilers_in_captions_and_rich_messages(rig, world):
    entities = [{"type": "spoiler", "offset": 3, "length": 3}]
    world.emit("ben", caption="😀 Ann!", caption_entities=entities)
    hidden = {"type": "spoiler", "text": {"type": "bold", "text": "Ann"}}
    blocks = [{"type": "paragraph", "text": ["😀 ", hidden, "!"]}]
    world.emit("ben", rich_message={"blocks": blocks})
    await world.settled()
    found = [(labelled(each.text), each.spoilers) for each in rig.host.seen(Message)]
    assert found == [("😀 [spoiler]!", ("Ann",))] * 2


async def test_the_sending_chat_is_the_author_and_only_the_group_itself_is_an_admin(rig, world):
    world.emit(placeholder(1087968824), text="/config", sender_chat=GROUP)
    world.emit(placeholder(136817688), text="/config", sender_chat=CHANNEL)
    world.emit(placeholder(777000), text="/config", sender_chat=CHANNEL, is_automatic_forward=True)
    await world.settled()
    assert [(call.author, call.admin) for call in rig.host.seen(Command)] == [
        ("channel1234567890:", True),
        ("channel1123456789", False),
    ]
    (copy,) = rig.host.seen(Message)
    assert (copy.author, copy.name, copy.kind) == ("channel1123456789", "News", Kind.MESSAGE)


async def test_other_bots_command_nothing_and_our_own_words_never_return(rig, world):
    world.emit({"id": 9, "is_bot": True, "first_name": "Echo"}, text="/thread")
    world.emit(BOT, text="my own post")
    await world.settled()
    assert [(event.author, event.kind) for event in rig.host.events[1:]] == [("9", Kind.BOT)]


async def test_only_a_freshly_typed_text_is_a_command(rig, world):
    target = await world.say("ada", "talk")
    call = await world.say("ben", "/Thread@Unbraid_Bot 12", target)
    await world.say("ben", "/thread@other_bot")
    world.emit("ben", caption="/forget")
    world.emit("ben", text="/forget", forward_origin=FORWARD)
    await world.edit("ben", call, "/thread 13")
    await world.settled()
    assert [(each.name, each.argument, each.target) for each in rig.host.seen(Command)] == [
        ("thread", "12", target),
        ("thread@other_bot", "", None),
    ]
    assert len(rig.host.seen(Message, text="/forget", reply_to=None)) == 2


async def test_an_edit_carries_the_time_of_the_edit(rig, world):
    id_ = world.emit("ben", text="prot", date=1000)
    await world.edit("ben", id_, "port")
    edit = await rig.host.expect(Edited, id=id_, author="102", text="port")
    assert edit.time.timestamp() > 1000
    assert len(rig.host.seen(Message)) == 1


async def test_the_notice_of_a_pin_marks_the_pinned_message(rig, world):
    world.emit("ben", pinned_message={"message_id": 5, "date": 1, "chat": GROUP})
    await world.settled()
    assert rig.host.seen(Reacted) == [Reacted(world.room, "5", "102", PIN)]


async def test_reactions_are_the_difference_of_two_lists(rig, world):
    def emoji(*signs):
        return [{"type": "emoji", "emoji": sign} for sign in signs]

    change = {"chat": GROUP, "message_id": 5, "date": 1, "old_reaction": emoji("👍", "🔥")}
    change["new_reaction"] = [*emoji("🔥", "👎"), {"type": "paid"}]
    world.server.push("message_reaction", change | {"actor_chat": GROUP})
    await world.settled()
    assert rig.host.seen(Reacted) == [
        Reacted(world.room, "5", "channel1234567890", "👍", added=False),
        Reacted(world.room, "5", "channel1234567890", "👎"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("left", "member", [events.MemberJoined]),
        ("member", "left", [events.MemberLeft]),
        ("member", "kicked", [events.MemberBanned]),
        ("left", "kicked", [events.MemberBanned]),
        ("kicked", "left", []),
        ("member", "administrator", []),
    ],
)
async def test_changes_of_membership(rig, world, old, new, expected):
    world.change_status(USERS["ben"], old, new)
    await rig.host.expect(RoomSeen)
    assert [(type(event), event.member) for event in rig.host.events[1:]] == [
        (kind, "102") for kind in expected
    ]


async def test_a_bot_that_is_no_admin_hears_of_members_from_service_messages(rig, world):
    world.emit("ada", new_chat_members=[USERS["ben"], BOT])
    world.emit("ben", left_chat_member=USERS["ben"])
    await world.settled()
    assert [type(event) for event in rig.host.events[1:]] == [
        events.MemberJoined,
        events.MemberLeft,
    ]


async def test_removal_does_not_announce_the_room_again_but_a_return_does(rig, world):
    await world.say("ada", "hello")
    await world.settled()
    world.change_status(BOT, "administrator", "kicked")
    world.emit("ada", left_chat_member=BOT)
    await world.settled()
    assert rig.host.events[2:] == [RoomRemoved(world.room)] * 2
    assert not any(value for key, value in rig.host.values.items() if world.room in key)
    await world.add_bot()
    assert isinstance(rig.host.events[-1], RoomSeen)


@pytest.mark.parametrize("order", [1, -1])
async def test_a_group_becomes_a_supergroup(rig, world, order):
    basic = {"id": -555, "type": "group", "title": "Makers"}
    notices = [
        {"chat": basic, "migrate_to_chat_id": GROUP["id"]},
        {"chat": GROUP, "migrate_from_chat_id": -555},
    ]
    for notice in notices[::order]:
        world.emit("ada", **notice)
    await world.settled()
    assert rig.host.events[0] == RoomMoved("telegram:-555", world.room)
    assert [seen.room for seen in rig.host.seen(RoomSeen)] == [world.room]


async def test_a_channel_is_no_room(rig, world):
    world.emit("ada", chat=CHANNEL, text="news")
    await world.settled()
    assert rig.host.events == []
