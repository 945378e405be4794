"""Posts arrive whole, once, and without pings; failures say whether to try again."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from adapters.discord import transport
from adapters.platform import Refused, RetryLater
from engine.events import Deleted
from engine.views import Button, Image
from tests.adapters.discord.payloads import SUPPRESS_EMBEDS, bits, overwrite
from tests.adapters.discord.running_bot import pages, view

SEND = r"POST /channels/\d+/messages"
PICTURE = Image(b"\x89PNG" + bytes(100), "a chart")


def ids(messages):
    return [message["id"] for message in messages]


async def test_no_request_can_ping_or_preview(bot, api):
    _, command = await bot.command("ben", "thread")
    for handle in (None, command.handle):
        post = bot.post(pages(2), handle=handle)
        await bot.platform.edit(await bot.platform.send(post), post)
    bodies = [body for _, body in api.requests if isinstance(body, dict) and "content" in body]
    assert len(bodies) == 8
    for body in bodies:
        assert body["allowed_mentions"] == {"parse": []}
        assert body["flags"] & SUPPRESS_EMBEDS


async def test_a_long_post_replies_once_and_ends_with_its_extras(world, bot, server):
    question = await world.say("ben", "?")
    buttons = (*(Button("n" * 100, f"page {n}") for n in range(30)), Button("again", "page 1"))
    text = "😀_" * 1500
    shown = view(text, buttons=buttons, image=PICTURE)
    parts = await bot.platform.send(bot.post(shown, in_reply_to=question))
    first, *others, last = posts = server.bot_posts()
    assert parts == ids(posts)
    assert "".join(await world.posts()).replace("\n", "") == text
    assert [post for post in posts if "message_reference" in post] == [first]
    assert not any(post["components"] or post["attachments"] for post in [first, *others])
    assert (len(last["components"]), last["attachments"][0]["size"]) == (5, len(PICTURE.png))


async def test_a_reply_survives_a_deleted_parent_and_a_hidden_history(world, bot, server):
    question, deleted = await world.say("ben", "?"), await world.say("ben", "oops")
    await world.delete("ben", deleted)
    await bot.platform.send(bot.post(view("one"), in_reply_to=deleted))
    denial = overwrite(server.guild, deny=bits("read_message_history"))
    await server.change_channel(server.general, permission_overwrites=[denial])
    await bot.platform.send(bot.post(view("two"), in_reply_to=question))
    assert await world.posts() == ["one", "two"]


async def test_sending_waits_for_the_connection(world, idle_bot, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(RetryLater):
        patch.setattr(transport, "LOGIN_WAIT", 0)
        await idle_bot.platform.send(idle_bot.post(view("too early")))
    sending = asyncio.create_task(idle_bot.platform.send(idle_bot.post(view("early"))))
    await idle_bot.start()
    await sending
    assert await world.posts() == ["early"]


@pytest.mark.parametrize("outcome", [503, "drop"])
@pytest.mark.parametrize("restart", [False, True])
async def test_a_retry_doubles_no_part(bot, server, api, outcome, restart):
    post = bot.post(pages(3, image=PICTURE))
    api.fail(SEND, outcome, skip=1, applied=True)
    with pytest.raises(RetryLater):
        await bot.platform.send(post)
    if restart:
        await bot.restart()
    parts = await bot.platform.send(post)
    assert (parts, len(parts)) == (ids(server.bot_posts()), 3)


async def test_a_retry_goes_on_after_discord_forgot_the_nonces(bot, server, api):
    post = bot.post(pages(3))
    api.fail(SEND, 503, skip=2)
    with pytest.raises(RetryLater):
        await bot.platform.send(post)
    api.routes.nonces.clear()
    await bot.platform.send(post)
    assert len(server.bot_posts()) == 3


async def test_a_short_rate_limit_is_waited_out_and_a_long_one_reported(bot, server, api):
    api.fail(SEND, 429)
    await bot.platform.send(bot.post(view("", image=PICTURE)))
    assert server.bot_posts()[0]["attachments"][0]["size"] == len(PICTURE.png)
    api.fail(SEND, 429, retry_after=120)
    with pytest.raises(RetryLater) as raised:
        await bot.platform.send(bot.post(view("later")))
    assert raised.value.seconds == 120


async def test_a_refusal_is_not_retried_and_leaves_no_half_post(bot, server, api):
    api.fail(SEND, 403, skip=1)
    with pytest.raises(Refused):
        await bot.platform.send(bot.post(pages(3)))
    assert (len(api.bodies(SEND)), server.bot_posts()) == (2, [])


async def test_an_edit_leaves_nothing_of_the_old_post(world, bot, server, host):
    _, command = await bot.command("ben", "thread")
    post = bot.post(view("old", buttons=(Button("b", "b"),), image=PICTURE), handle=command.handle)
    parts = await bot.platform.send(post)
    await bot.restart()
    post = replace(post, handle=None)
    parts = await bot.platform.edit(parts, replace(post, view=pages(3)))
    assert (parts, len(parts)) == (ids(server.bot_posts()), 3)
    parts = await bot.platform.edit(parts, replace(post, view=view("new")))
    (left,) = server.bot_posts()
    assert (left["content"], left["components"], left["attachments"]) == ("new", [], [])
    await server.delete(*parts)
    await bot.settle()
    assert host.seen(Deleted) == [Deleted(world.room, (left["id"],))]


async def test_an_interrupted_edit_doubles_no_part(bot, server, api):
    parts = await bot.platform.send(bot.post(view("short")))
    longer = bot.post(pages(4))
    api.fail(SEND, "drop", skip=1, applied=True)
    with pytest.raises(RetryLater):
        await bot.platform.edit(parts, longer)
    parts = await bot.platform.edit(parts, longer)
    assert (parts, len(parts)) == (ids(server.bot_posts()), 4)


async def test_deleted_parts_are_skipped_and_a_deleted_post_stays_deleted(world, bot, server):
    post = bot.post(pages(3))
    parts = await bot.platform.send(post)
    await server.delete(parts[0])
    assert await bot.platform.edit(parts, replace(post, view=view("new"))) == [parts[1]]
    await bot.platform.retract(parts, post)
    with pytest.raises(Refused):
        await bot.platform.edit(parts, post)
    assert await world.posts() == []


async def test_a_quote_can_be_erased_from_an_archived_thread(bot, server):
    thread = await server.add_thread()
    post = bot.post(view("quote"), lane=thread)
    parts = await bot.platform.send(post)
    await server.archive(thread)
    await bot.platform.edit(parts, replace(post, view=view("erased")))
    assert [message["content"] for message in server.bot_posts(thread)] == ["erased"]


@pytest.mark.parametrize("private", [False, True])
async def test_a_post_whose_answer_was_lost_is_found_after_a_restart(
    world, bot, server, api, private
):
    since, question = datetime.now(UTC), await world.say("ben", "?")
    lost = bot.post(pages(3), private_to=server.id_of("ben") if private else None)
    api.fail(SEND, "drop", skip=1, applied=True)
    with pytest.raises(RetryLater):
        await bot.platform.send(lost)
    await bot.restart()
    await bot.platform.send(bot.post(view("another"), in_reply_to=question))
    found = await bot.platform.find_sent(lost, since)
    assert len(found) == 2
    await bot.platform.retract(found, lost)
    assert await bot.platform.find_sent(lost, since) == []
    assert await world.posts() == ["another"]


async def test_a_post_that_was_redacted_between_two_attempts_keeps_no_old_text(world, bot, api):
    post = bot.post(view("a secret"))
    api.fail(SEND, "drop", applied=True)
    with pytest.raises(RetryLater):
        await bot.platform.send(post)
    await bot.platform.send(replace(post, view=view("the rest"), redacted=True))
    assert await world.posts() == ["the rest"]
