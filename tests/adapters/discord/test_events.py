"""What happens in a server reaches the bot as the right events."""

import asyncio

import pytest

from engine.events import (
    PIN,
    Command,
    Deleted,
    Edited,
    LaneRemoved,
    MemberBanned,
    Reacted,
    RoomRemoved,
    RoomSeen,
)
from engine.messages import Kind, Message
from tests.adapters.discord import payloads
from tests.adapters.discord.payloads import bits, overwrite
from tests.adapters.discord.running_bot import view
from tests.adapters.recording_host import until


async def test_the_room_is_announced_before_its_messages(world, idle_bot, server, host):
    server.joined = False
    await idle_bot.start()
    await world.add_bot()
    said = await world.say("ben", "hello")
    message = await host.expect(Message)
    assert host.events[0] == RoomSeen(
        world.room, f"discord:{server.guild}", "Makers #general", language="en-US"
    )
    assert (message.id, message.author, message.name) == (said, server.id_of("ben"), "ben")
    assert (message.room, message.lane, message.kind) == (world.room, "", Kind.MESSAGE)
    assert message.time.isoformat() == server.messages[said]["timestamp"]


async def test_a_reply_mentions_only_whom_its_text_names(bot, server, host):
    question = await server.say("ben", "which port?")
    text = f"<@{server.id_of('cy')}> knows <:owl:123456789012345678>, see <#{server.general}>"
    await server.say("ada", text, reply_to=question)
    reply = await host.expect(Message, reply_to=question)
    assert reply.text == "@cy knows :owl:, see #general"
    assert reply.mentions == (server.id_of("cy"),)


async def test_a_spoiler_hides_the_mentions_and_emoji_in_it(bot, server, host):
    said = await server.say("ada", f"it was ||<@{server.id_of('cy')}> <:owl:123456789012345678>||")
    assert (await host.expect(Message, id=said)).spoilers == ("@cy :owl:",)


async def test_a_forward_has_text_but_is_no_reply_and_no_command(bot, server, host):
    original = await server.say("ben", "first")
    snapshot = payloads.message(original, server.general, None, "/optout")
    forward = await server.say(
        "cy",
        "",
        message_reference=server.reference(original, kind=1),
        message_snapshots=[{"message": snapshot}],
    )
    message = await host.expect(Message, id=forward)
    assert (message.text, message.reply_to) == ("/optout", None)


async def test_an_attachment_is_told_by_its_kind(bot, server, host):
    sent = await server.say("ben", "", attachments=[payloads.attachment("5", "bench.png", 9)])
    assert (await host.expect(Message, id=sent)).media == "picture"


async def test_notices_own_posts_and_direct_chats_are_left_out(bot, server, host):
    said = await server.say("ben", "like me")
    await server.say("ada", "", await server.add_thread(), type=21)
    await server.say("ben", "psst", server.direct_channel(server.id_of("ben")))
    (own,) = await bot.platform.send(bot.post(view("mine")))
    await bot.platform.edit([own], bot.post(view("still mine")))
    await server.react(server.bot["id"], said, "👍")
    await bot.settle()
    assert [type(event) for event in host.events] == [RoomSeen, Message]


async def test_the_notice_of_a_pin_marks_the_pinned_message(world, bot, server, host):
    said = await server.say("ben", "pin me")
    await server.say("ada", "", type=6, message_reference=server.reference(said))
    await bot.settle()
    assert host.events[2:] == [Reacted(world.room, said, server.id_of("ada"), PIN)]


async def test_bots_feeds_and_bridged_people_are_told_apart(bot, server):
    hook = server.new_id()
    await server.say("", "beep", author=payloads.user(server.new_id(), "dice", bot=True))
    for name, text in [("kim", "hi"), ("lee", "/forget")]:
        await server.say("", text, author=payloads.user(hook, name, bot=True), webhook_id=hook)
    card = {"type": "rich", "title": "Build failed"}
    feed = payloads.user(hook, "ci", bot=True)
    await server.say("", "", author=feed, webhook_id=hook, embeds=[card])
    await bot.settle()
    dice, kim, lee, build = bot.host.seen(Message)
    assert (dice.kind, build.kind, build.text) == (Kind.BOT, Kind.BOT, "Build failed")
    assert (kim.kind, kim.name, lee.text) == (Kind.MESSAGE, "kim", "/forget")
    assert kim.author != lee.author


async def test_a_typed_command_carries_its_reply(bot, server, host):
    said = await server.say("ben", "which port?")
    await server.say("ben", "/link 4", reply_to=said)
    command = await host.expect(Command)
    assert (command.name, command.argument, command.target) == ("link", "4", said)
    assert bot.texts() == ["which port?"]


async def test_changes_arrive_for_messages_of_an_earlier_run(world, bot, server, host):
    first, second, third = [await world.say("ben", text) for text in "abc"]
    await bot.restart()
    host.events.clear()
    await server.update(first, pinned=True)
    await world.edit("ben", first, "new")
    await server.react(server.id_of("cy"), first, "👍")
    await server.react(server.id_of("cy"), first, "👍", added=False)
    await world.delete("ben", first)
    await server.delete(third, second)
    await bot.settle()
    edit, *others = host.events
    assert edit == Edited(world.room, first, edit.time, server.id_of("ben"), "new")
    assert others == [
        Reacted(world.room, first, server.id_of("cy"), "👍"),
        Reacted(world.room, first, server.id_of("cy"), "👍", added=False),
        Deleted(world.room, (first,)),
        Deleted(world.room, (second, third)),
    ]


async def test_public_threads_and_forum_posts_are_lanes(bot, server, host, api):
    forum = await server.add_channel("help", payloads.FORUM)
    for parent in (server.general, forum):
        thread = await server.add_thread(parent)
        await server.say("ben", "aside", thread)
        await host.expect(Message, room=server.room_of(parent), lane=thread)
        await server.delete_channel(thread)
        await host.expect(LaneRemoved, room=server.room_of(parent), lane=thread)
    assert api.refusals == []


async def test_a_private_thread_is_a_room_of_its_own(bot, server, host):
    thread = await server.add_thread(private_to=["ada"])
    room = server.room_of(thread)
    await server.say("ada", "secret", thread)
    assert (await host.expect(Message, room=room)).lane == ""
    await server.delete_channel(thread)
    await host.expect(RoomRemoved, room=room)
    events = [type(event) for event in host.events if event.room == room]
    assert events == [RoomSeen, Message, RoomRemoved]


async def test_events_in_a_long_archived_thread_find_their_room_in_order(world, bot, server, api):
    thread = await server.add_thread()
    messages = [await server.say("ben", text, thread) for text in "abc"]
    await server.archive(thread)
    await asyncio.sleep(0.002)  # so that the next id is of a later millisecond
    await world.say("ben", "later")
    await bot.settle()
    await bot.restart()
    api.requests.clear()
    for message in messages:
        await server.delete(message)
    await until(lambda: len(bot.host.seen(Deleted)) == 3)
    assert bot.host.seen(Deleted) == [Deleted(world.room, (message,)) for message in messages]
    assert len(api.bodies(f"GET /channels/{thread}$")) == 1


@pytest.mark.parametrize("denied_to", ["everyone", "a role", "a member", "a role let in"])
async def test_denying_history_is_announced(bot, server, host, denied_to):
    history, see = bits("read_message_history"), bits("view_channel")
    rules = {
        "everyone": [overwrite(server.guild, deny=history)],
        "a role": [overwrite(server.moderators, deny=history)],
        "a member": [overwrite(server.id_of("cy"), deny=history, of_member=True)],
        "a role let in": [
            overwrite(server.guild, deny=see | history),
            overwrite(server.moderators, allow=see),
            overwrite(server.bot["id"], allow=see | history, of_member=True),
        ],
    }
    await server.change_channel(server.general, permission_overwrites=rules[denied_to])
    await bot.settle()
    assert [seen.hides_history for seen in host.seen(RoomSeen)] == [False, True]


async def test_a_hidden_channel_is_not_read_until_the_bot_is_let_in(bot, server, host, api):
    rules = [overwrite(server.guild, deny=bits("view_channel"))]
    staff = await server.add_channel("staff", overwrites=rules)
    await server.say("ada", "earlier", staff)
    await bot.settle()
    assert not host.seen(RoomSeen, room=server.room_of(staff))
    await bot.settle(staff)  # a slash command arrives even from there
    rules.append(overwrite(server.bot["id"], allow=bits("view_channel"), of_member=True))
    await server.change_channel(staff, permission_overwrites=rules)
    await host.expect(Message, text="earlier")
    assert host.seen(RoomSeen, room=server.room_of(staff), hides_history=False)
    assert api.refusals == []


async def test_a_ban_follows_the_members_queued_messages(bot, server, host):
    host.failures = 2
    await server.say("cy", "spam")
    await until(lambda: host.failures < 2)
    await server.say("cy", "more spam")
    await server.ban("cy")
    await bot.settle()
    ban = host.seen(MemberBanned)[-1]
    assert (ban.room, ban.member) == (f"discord:{server.guild}", server.id_of("cy"))
    assert host.events[-1] is ban
    assert bot.texts() == ["spam", "more spam"]


async def test_nothing_follows_a_deleted_channel(bot, server, host):
    other = await server.add_channel("other")
    await server.add_thread(other)
    await bot.settle(other)
    await server.delete_channel(other)
    await host.expect(RoomRemoved)
    await bot.settle()
    assert host.events[-1] == RoomRemoved(server.room_of(other))


async def test_removal_arrives_before_a_quick_return(bot, server, host):
    host.events.clear()
    host.failures = 1
    await server.remove_bot()
    await until(lambda: not host.failures)
    await server.add_bot()
    await host.expect(RoomSeen)
    assert host.events[0] == RoomRemoved(f"discord:{server.guild}")


async def test_an_outage_is_no_removal(bot, server, host):
    await server.gateway.dispatch("GUILD_DELETE", {"id": server.guild, "unavailable": True})
    server.joined = False
    await server.say("ben", "unheard")
    server.joined = True
    await server.gateway.dispatch("GUILD_CREATE", server.guild_payload() | {"unavailable": False})
    await host.expect(Message, text="unheard")
    assert not host.seen(RoomRemoved)
