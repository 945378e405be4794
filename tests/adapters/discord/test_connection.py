"""Starting, stopping, the doctor, and what stays out of the log."""

import asyncio
import logging
import traceback

import pytest
from discord.gateway import DiscordWebSocket
from discord.http import Route
from pydantic import ValidationError

from adapters.discord.settings import DiscordSettings
from adapters.platform import RetryLater, SendError
from engine.errors import UserError
from engine.messages import Message
from tests.adapters.discord.payloads import bits
from tests.adapters.discord.running_bot import pages
from tests.adapters.recording_host import until


def test_settings_hide_the_token():
    assert not DiscordSettings().configured
    assert not DiscordSettings(token=" ").configured
    settings = DiscordSettings(token="hunter2")
    with pytest.raises(ValidationError) as raised:
        DiscordSettings(tokn="hunter2")
    assert settings.configured
    assert "hunter2" not in f"{settings!r} {raised.value}"


@pytest.mark.parametrize("token", ["wrong", "two\nlines"])
async def test_a_bad_token_is_for_the_operator(idle_bot, token):
    idle_bot.renew(token=token)
    with pytest.raises(UserError, match="UNBRAID_DISCORD__TOKEN"):
        await idle_bot.platform.run(idle_bot.host)
    (finding,) = await idle_bot.platform.check()
    assert not finding.ok
    assert "UNBRAID_DISCORD__TOKEN" in finding.fix


async def test_a_revoked_token_ends_the_run(bot, server):
    server.token = "another"
    await server.gateway.hang_up()
    with pytest.raises(UserError, match="rejected the token"):
        await bot.task


async def test_a_missing_intent_is_for_the_operator(idle_bot, server):
    server.application_flags = 0
    with pytest.raises(UserError, match="Message Content Intent"):
        await idle_bot.platform.run(idle_bot.host)


async def test_a_run_that_failed_can_be_repeated_and_leaves_no_task(idle_bot, server, api):
    before = asyncio.all_tasks()
    api.fail("PUT", 503)
    with pytest.raises(RetryLater):
        await idle_bot.platform.run(idle_bot.host)
    await idle_bot.start()
    await idle_bot.settle()
    await idle_bot.stop()
    assert idle_bot.task.cancelled()
    await until(lambda: asyncio.all_tasks() <= before | {asyncio.current_task()})


async def test_a_library_that_was_redirected_is_left_alone(idle_bot, server):
    Route.BASE = base = f"{server.url}/api/v10"
    gateway = DiscordWebSocket.DEFAULT_GATEWAY
    idle_bot.renew(api_url=None)
    await idle_bot.start()
    assert (base, gateway) == (Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY)


async def test_as_many_shards_are_opened_as_discord_asks_for(idle_bot, server, host):
    server.gateway.shards = 3
    await idle_bot.start()
    await server.say("ben", "hello")
    await idle_bot.settle()
    shards = [session.shard for session in server.gateway.sessions.values()]
    assert (shards, idle_bot.texts()) == ([[0, 3], [1, 3], [2, 3]], ["hello"])


async def test_the_days_last_sessions_are_not_spent(idle_bot, server, caplog):
    server.gateway.sessions_left = 3
    idle_bot.task = asyncio.create_task(idle_bot.platform.run(idle_bot.host))
    await until(lambda: "few sessions are left" in caplog.text or server.gateway.identified)
    assert server.gateway.identified == 0


async def test_no_token_or_text_reaches_a_log_or_an_error(bot, server, host, api, caplog):
    caplog.set_level(logging.DEBUG)
    words, submit = "qqqqqq", host.submit

    async def failing_once(events):
        if "ValueError" not in caplog.text:
            raise ValueError(repr(events))
        await submit(events)

    host.submit = failing_once
    await server.say("ben", words)
    await host.expect(Message)
    call, command = await bot.command("ben", "catchup")
    api.fail("PATCH /webhooks", 429)
    api.fail("POST /webhooks", "drop")
    with pytest.raises(SendError) as raised:
        await bot.platform.send(bot.post(pages(2, "q"), handle=command.handle))
    await bot.restart()
    written = caplog.text + "".join(traceback.format_exception(raised.value))
    assert "rate limited" in written
    assert "ValueError" in written
    for secret in (words, server.token, call.payload["token"]):
        assert secret not in written


async def test_the_doctor_passes_a_good_set_up_and_changes_nothing(idle_bot, server, api):
    findings = await idle_bot.platform.check()
    assert all(finding.ok for finding in findings)
    assert f"client_id={server.bot['id']}" in findings[-1].text
    assert "/promote needs Create Public Threads" in findings[-2].text
    asked = server.rights(server.bot["id"]).value | bits("create_public_threads")
    assert f"permissions={asked}" in findings[-1].text
    assert all(line.startswith("GET") for line, _ in api.requests)
    assert server.gateway.identified == 0


async def test_the_doctor_names_each_fault_and_its_fix(idle_bot, server, api):
    server.application_flags = 0
    server.interactions_endpoint = "https://bot.example/"
    server.roles[server.guild]["permissions"] = str(bits("view_channel", "send_messages"))
    intent, endpoint, rights = [each for each in await idle_bot.platform.check() if not each.ok]
    assert "Message Content Intent" in intent.fix
    assert "Interactions Endpoint URL" in endpoint.fix
    assert "Read Message History, Send Messages in Threads, Attach Files" in rights.text
    server.joined = False
    assert "oauth2/authorize" in (await idle_bot.platform.check())[-1].fix
    api.fail("users", 503)
    assert [each.ok for each in await idle_bot.platform.check()] == [False]
