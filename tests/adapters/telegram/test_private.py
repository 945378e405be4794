"""Ephemeral messages, and calls in the direct chat."""

from dataclasses import replace

import pytest

from adapters.platform import NoPrivateChannel, RetryLater
from adapters.telegram.ephemeral import PROBE, Ephemeral
from engine.events import ButtonPressed, Command
from engine.messages import Message
from engine.views import Button, PostKind
from tests.adapters.recording_host import until
from tests.adapters.telegram.chats import BOT, USERS
from tests.adapters.telegram.rig import picture, view
from tests.adapters.telegram.server import DROP, ApiError, bad


def ephemeral(world):
    return [post.text for post in world.chats.shown_only_to(102)]


def direct(world):
    return [post.text for post in world.chats.posts_in(102)]


async def tell_ben(rig, content, **fields):
    return await rig.platform.send(rig.post(content, private_to="102", **fields))


async def test_one_probe_precedes_the_private_answers(idle, world):
    await tell_ben(idle, "first")
    await tell_ben(idle, "second")
    sent = [call["text"] for call in world.server.calls["sendMessage"]]
    assert sent == [PROBE.html, "first", "second"]
    assert (ephemeral(world), direct(world), world.chats.ever_public) == (sent[1:], [], [])


async def test_an_older_server_shows_the_group_one_probe_and_no_text(idle, world):
    world.chats.has_ephemeral_messages = False
    await tell_ben(idle, "first")
    idle.build()
    await tell_ben(idle, "second")
    assert (direct(world), world.chats.ever_public) == (["first", "second"], [PROBE.html])
    assert await world.posts() == []
    del world.chats.chats[102]
    with pytest.raises(NoPrivateChannel):
        await tell_ben(idle, "third")


async def test_the_server_is_probed_again_after_it_was_away(idle, world):
    await tell_ben(idle, "first")
    world.server.fail("sendMessage", ApiError(502, "Bad Gateway"))
    with pytest.raises(RetryLater):
        await idle.platform.send(idle.post("public"))
    world.chats.has_ephemeral_messages = False
    await tell_ben(idle, "second")
    assert (direct(world), world.chats.ever_public) == (["second"], [PROBE.html])


@pytest.mark.parametrize("doubt", ["no admin", "lost probe", "refused probe", "subscription"])
async def test_in_doubt_the_direct_chat_is_used(idle, world, doubt):
    if doubt == "no admin":
        world.chats.statuses[BOT["id"]] = "member"
    elif doubt != "subscription":
        world.server.fail("sendMessage", DROP if doubt == "lost probe" else bad("no"))
    kind = PostKind.DIGEST if doubt == "subscription" else PostKind.REPLY
    await tell_ben(idle, "yours", kind=kind)
    assert direct(world) == ["yours"] and "yours" not in ephemeral(world)


async def test_an_ephemeral_post_is_paged_redacted_and_withdrawn_after_restarts(idle, world):
    shown = view("secret", image=picture(), buttons=(Button("Next", "next"),))
    post = idle.post(shown, private_to="102")
    parts = await idle.platform.send(post)
    await idle.restart()
    handle = world.press("ben", world.chats.shown_only_to(102)[1])
    await idle.host.expect(ButtonPressed, handle=handle, post=parts[1], action="next")
    redacted = replace(post, view=view("less", image=picture()), redacted=True)
    assert await idle.platform.edit(parts, redacted) == parts
    assert ephemeral(world) == ["A chart", "less"]
    parts = await idle.platform.edit(parts, idle.post(view("a" * 3000, "b" * 3000)))
    assert ephemeral(world) == ["a" * 3000, "b" * 3000]
    for _ in range(2):
        await idle.platform.retract(parts, post)
    assert (ephemeral(world), world.chats.ever_public) == ([], [])


async def test_a_reused_number_leaves_the_later_post_alone(idle, world):
    [part] = await tell_ben(idle, "later")
    expired = str(Ephemeral.parse(part)._replace(date=1))
    post = idle.post("earlier", private_to="102", redacted=True)
    assert await idle.platform.edit([expired], post) == []
    await idle.platform.retract([expired], post)
    assert ephemeral(world) == ["later"]


async def test_a_reply_to_an_ephemeral_message_is_no_talk_and_is_answered_privately(rig, world):
    for text in ("my private words", "/thread 4"):
        world.emit("ben", text=text, message_id=0, ephemeral_message_id=7, receiver_user=BOT)
    assert (await rig.host.expect(Command, name="thread")).private
    assert rig.host.seen(Message) == []


async def test_a_direct_chat_yields_calls_and_no_events(rig, world):
    for text in ("my private words", "/find saw"):
        world.emit("ben", chat=world.direct_chat("ben"), text=text)
    await tell_ben(rig, view("Which?", buttons=(Button("A", "/find saw in:2"),)), direct=True)
    world.press("ben", world.chats.posts_in(USERS["ben"]["id"])[0])
    await until(lambda: len(rig.host.direct_calls) == 3)
    calls = sorted((call.author, call.name, call.argument) for call in rig.host.direct_calls)
    assert calls == [("102", "", ""), ("102", "find", "saw"), ("102", "find", "saw in:2")]
    assert rig.host.events == []
