"""Slash commands, the message menu and buttons, and who gets to see their answers."""

import asyncio
from dataclasses import replace
from datetime import timedelta

import pytest

from adapters.discord import calls
from adapters.platform import MaybeSent, NoPrivateChannel, Refused, RetryLater
from engine.events import ButtonPressed, Command
from engine.spoilers import labelled
from engine.views import Button, Post
from tests.adapters.discord.payloads import EPHEMERAL, SUPPRESS_EMBEDS, bits, overwrite
from tests.adapters.discord.running_bot import pages, view
from tests.adapters.recording_host import until

NEXT = (Button("Next", "x" * 64),)
FOLLOW_UP = r"POST /webhooks"


def ephemeral(server):
    return [message for message in server.messages.values() if message["flags"] & EPHEMERAL]


def direct(server, name):
    return server.bot_posts(server.direct_channel(server.id_of(name)))


def contents(messages):
    return [message["content"] for message in messages]


async def test_the_menus_are_built_from_the_hosts_commands(bot, server):
    thread, catchup, config, menu = server.commands
    assert [option["name"] for option in thread["options"]] == ["link-or-number"]
    assert not thread["options"][0]["required"]
    assert "options" not in catchup
    assert (thread["options"][0]["autocomplete"], config["options"][0]["autocomplete"]) == (0, 1)
    assert thread["default_member_permissions"] is None
    assert config["default_member_permissions"] == str(bits("manage_guild"))
    assert (menu["name"], menu["type"]) == ("Show thread", 3)


async def test_a_spoiler_in_an_argument_is_kept_apart(bot, server, host):
    await server.call("ada", "thread it was ||Ann||")
    command = await host.expect(Command)
    assert (labelled(command.argument), command.spoilers) == ("it was [spoiler]", ("Ann",))


async def test_completions_respect_discords_limits(bot, server, host):
    typing = await server.call("ada", "config ti", typing=True)
    choices = (await until(lambda: typing.callback))["data"]["choices"]
    assert choices == [{"name": "timezone", "value": "timezone"}]
    host.complete = lambda command, typed: ["x" * 101, *map(str, range(40))]
    typing = await server.call("ada", "config x", typing=True)
    choices = (await until(lambda: typing.callback))["data"]["choices"]
    assert [choice["value"] for choice in choices] == list(map(str, range(25)))
    assert not host.seen(Command)


async def test_a_call_is_deferred_even_while_the_host_is_stuck(bot, server, host):
    host.failures = 1000
    call = await server.call("ben", "catchup")
    assert await until(lambda: call.callback) == {"type": 5, "data": {"flags": EPHEMERAL}}


async def test_a_call_carries_its_place_argument_and_rights(world, bot, server):
    thread, cy = await server.add_thread(), server.id_of("cy")
    _, command = await bot.command("ada", f"config mute <@{cy}>", thread)
    assert (command.room, command.lane, command.name) == (world.room, thread, "config")
    assert (command.argument, command.mentions, command.admin) == ("mute @cy", (cy,), True)
    _, command = await bot.command("ben", "config")
    assert (command.author, command.argument, command.admin) == (server.id_of("ben"), "", False)


@pytest.mark.parametrize(("asked", "replying"), [("thread", 0), ("thread", 1), ("link", 1)])
async def test_the_world_hears_the_answer(world, bot, host, asked, replying):
    target = await world.say("ben", "which port?") if replying else None
    asking = asyncio.create_task(world.ask("cy", asked, target))
    command = await host.expect(Command, name=asked, target=target)
    assert await world.posts() == []
    post = bot.post(view("*port* 80"), handle=command.handle, in_reply_to=command.id)
    await bot.platform.send(post)
    assert await asking == "*port* 80"
    assert await world.posts() == ["*port* 80"]


async def test_a_long_answer_needs_no_right_to_send(bot, server):
    denial = overwrite(server.guild, deny=bits("send_messages"))
    await server.change_channel(server.general, permission_overwrites=[denial])
    call, command = await bot.command("ben", "thread")
    parts = await bot.platform.send(bot.post(pages(3), handle=command.handle))
    assert parts == [message["id"] for message in server.bot_posts()]
    assert (parts[0], len(parts)) == (call.original, 3)
    assert all(message["flags"] == SUPPRESS_EMBEDS for message in server.bot_posts())


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("asked", ["thread", "catchup"])
async def test_a_private_answer_is_ephemeral_however_it_was_deferred(bot, server, asked, restart):
    _, command = await bot.command("ben", asked)
    if restart:
        await bot.restart()
    await bot.platform.send(bot.post(pages(2), handle=command.handle, private_to=command.author))
    assert [text[-1] for text in contents(ephemeral(server))] == ["0", "1"]
    assert set(server.ever_public) <= {"…"}
    assert server.bot_posts() == []


async def test_a_private_answer_waits_until_the_public_deferral_has_ended(bot, server, api):
    _, command = await bot.command("ben", "thread")
    post = bot.post(view("secret"), handle=command.handle, private_to=command.author)
    api.fail("PATCH /webhooks", "drop")
    with pytest.raises(RetryLater):
        await bot.platform.send(post)
    await bot.platform.send(post)
    assert contents(ephemeral(server)) == ["secret"]
    assert "secret" not in server.ever_public


@pytest.mark.parametrize("known_by", ["age", "refusal"])
async def test_an_expired_call_falls_back_by_audience(bot, server, monkeypatch, known_by):
    call, command = await bot.command("ben", "thread")
    private_call, private_command = await bot.command("cy", "catchup")
    call.expired = private_call.expired = True
    if known_by == "age":
        monkeypatch.setattr(calls, "LIFETIME", timedelta(seconds=-1))
    ben = server.id_of("ben")
    await bot.platform.send(bot.post(view("open"), handle=command.handle, in_reply_to=command.id))
    await bot.platform.send(bot.post(view("ben's"), handle=command.handle, private_to=ben))
    await bot.platform.send(bot.post(view("cy's"), handle=private_command.handle))
    server.closed_to_direct_messages.add(ben)
    with pytest.raises(NoPrivateChannel):
        await bot.platform.send(bot.post(view("lost"), handle=command.handle, private_to=ben))
    assert server.ever_public == ["open"]
    assert contents(direct(server, "ben") + direct(server, "cy")) == ["ben's", "cy's"]


async def test_a_post_for_someone_else_is_not_shown_to_the_caller(bot, server):
    call, command = await bot.command("ben", "catchup")
    post = bot.post(view("cy's"), handle=command.handle, private_to=server.id_of("cy"))
    await bot.platform.send(post)
    assert (call.answers, contents(direct(server, "cy"))) == ([], ["cy's"])


async def test_an_unanswered_call_is_cleared_and_an_answered_one_kept(bot, server, monkeypatch):
    monkeypatch.setattr(calls, "CLEAR_AFTER", 0.2)
    _, answered = await bot.command("ben", "thread")
    await bot.platform.send(bot.post(view("prompt"), handle=answered.handle))
    call, ignored = await bot.command("ben", "thread")
    await until(lambda: call.original not in server.messages)
    await bot.platform.send(bot.post(view("late"), handle=ignored.handle))
    assert contents(server.bot_posts()) == ["prompt", "late"]


async def test_a_call_that_cannot_be_acknowledged_still_counts(bot, api):
    api.fail("callback", 404)
    _, command = await bot.command("ben", "catchup")
    assert command.handle is None


@pytest.mark.parametrize("arrived", [False, True])
@pytest.mark.parametrize("outcome", [502, "drop"])
async def test_an_unconfirmed_follow_up_is_not_doubled(bot, server, api, arrived, outcome):
    _, command = await bot.command("ben", "thread")
    post = bot.post(pages(3), handle=command.handle)
    api.fail(FOLLOW_UP, outcome, applied=arrived)
    if not arrived:
        with pytest.raises(RetryLater):
            await bot.platform.send(post)
    parts = await bot.platform.send(post)
    assert parts == [message["id"] for message in server.bot_posts()]
    assert [text[-1] for text in contents(server.bot_posts())] == ["0", "1", "2"]


async def test_a_dropped_ephemeral_follow_up_is_in_doubt(bot, api):
    _, command = await bot.command("ben", "catchup")
    api.fail(FOLLOW_UP, "drop", applied=True)
    with pytest.raises(MaybeSent):
        await bot.platform.send(bot.post(pages(2), handle=command.handle))


@pytest.mark.parametrize("audience", ["public", "ephemeral", "direct"])
async def test_buttons_page_in_place_after_a_restart(world, bot, server, audience):
    thread = await server.add_thread()
    handle = (
        None if audience == "direct" else (await bot.command("ben", "thread", thread))[1].handle
    )
    reader = None if audience == "public" else server.id_of("ben")
    post = bot.post(view("one", buttons=NEXT), lane=thread, handle=handle, private_to=reader)

    def shown():
        where = {"public": server.bot_posts(thread), "ephemeral": ephemeral(server)}
        return where.get(audience, direct(server, "ben"))

    parts = await bot.platform.send(post)
    await bot.restart()
    for number in (2, 1, 2, 1):
        call, press = await bot.press("ben", shown()[-1], "Next")
        assert (press.room, press.lane, press.post) == (world.room, thread, parts[-1])
        assert (press.action, call.callback["type"]) == (NEXT[0].action, 6)
        page = replace(post, view=pages(number, buttons=NEXT), handle=press.handle)
        parts = await bot.platform.edit(parts, page)
        assert len(parts) == number
        assert [text[-1] for text in contents(shown())] == list(map(str, range(number)))
    assert audience == "public" or set(server.ever_public) <= {"…"}


async def test_an_ephemeral_post_can_be_retracted_after_a_restart(bot, server):
    _, command = await bot.command("ben", "catchup")
    post = bot.post(pages(2), handle=command.handle, private_to=command.author)
    parts = await bot.platform.send(post)
    await bot.restart()
    with pytest.raises(Refused):
        await bot.platform.edit(parts, replace(post, handle=None))
    await bot.platform.retract(parts, post)
    assert ephemeral(server) == []


async def test_a_press_can_be_answered_privately_but_not_in_place(bot, server):
    parts = await bot.platform.send(bot.post(view("open", buttons=NEXT)))
    _, press = await bot.press("ben", server.bot_posts()[0], "Next")
    post = bot.post(view("not yours"), handle=press.handle, private_to=press.author)
    await bot.platform.send(post)
    with pytest.raises(Refused):
        await bot.platform.edit(parts, post)
    assert (server.ever_public, contents(ephemeral(server))) == (["open"], ["not yours"])


async def test_a_former_member_cannot_page_a_direct_message(bot, server, host, api):
    await bot.platform.send(bot.post(view("one", buttons=NEXT), private_to=server.id_of("ben")))
    del server.members[server.id_of("ben")]
    await server.press("ben", direct(server, "ben")[0], "Next")
    await until(lambda: api.refusals)
    await bot.settle()
    assert not host.seen(ButtonPressed)


async def test_a_direct_press_about_another_shards_server_is_left_to_be_checked(world, bot, server):
    thread = await server.add_thread()
    post = bot.post(view("one", buttons=NEXT), lane=thread, private_to=server.id_of("ben"))
    await bot.platform.send(post)
    await bot.stop()
    bot.renew(shards=0, shard_count=next(n for n in range(2, 99) if (int(server.guild) >> 22) % n))
    await bot.start()
    _, press = await bot.press("ben", direct(server, "ben")[0], "Next")
    assert (press.room, press.lane, press.outside) == (world.room, thread, True)


async def test_an_answer_that_a_crash_left_unrecorded_is_not_doubled(bot, server):
    _, command = await bot.command("ben", "thread")
    post = bot.post(view("once"), handle=command.handle)
    parts = await bot.platform.send(post)
    await bot.restart()
    assert await bot.platform.send(post) == parts
    assert contents(server.bot_posts()) == ["once"]


async def test_in_a_room_of_private_answers_nobody_sees_the_call(world, bot, server, host):
    host.private_rooms.add(world.room)
    await bot.command("ben", "thread")
    assert server.bot_posts() == []
    await bot.command("ada", "config")
    assert len(server.bot_posts()) == 1


async def test_a_direct_chat_yields_calls_and_a_lasting_answer(bot, server, host):
    ben = server.id_of("ben")
    channel, events = server.direct_channel(ben), len(host.events)
    await server.say("ben", "my private words", channel=channel)
    await server.call("ben", "catchup", channel=channel)
    await until(lambda: len(host.direct_calls) == 2)
    call = host.direct_calls[-1]
    choice = view("Which?", buttons=(Button("Bakers", "/catchup in:2"),))
    await bot.platform.send(
        Post("a", call.room, choice, private_to=ben, handle=call.handle, direct=True)
    )
    assert (contents(direct(server, "ben")), ephemeral(server)) == (["Which?"], [])
    await server.press("ben", direct(server, "ben")[0], "Bakers")
    await until(lambda: len(host.direct_calls) == 3)
    calls = [(call.author, call.name, call.argument) for call in host.direct_calls]
    assert calls == [(ben, "", ""), (ben, "catchup", ""), (ben, "catchup", "in:2")]
    assert len(host.events) == events
