"""Polling and the webhook: nothing is confirmed before it is stored."""

import asyncio
import logging
import traceback

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import unused_port

from adapters.platform import Refused, RetryLater, SendError
from adapters.telegram import polling, rooms
from adapters.telegram.notices import BLIND
from adapters.telegram.webhook import SECRET_HEADER
from engine.errors import UserError
from engine.events import RoomSeen
from engine.i18n import available
from engine.messages import Message
from tests.adapters.recording_host import until
from tests.adapters.telegram.chats import BOT, GROUP
from tests.adapters.telegram.server import DROP, TOKEN, ApiError, bad, flood


async def test_an_update_that_was_not_stored_comes_again(rig, world):
    rig.host.failures = 1
    await world.say("ada", "keep me")
    with pytest.raises(OSError, match="disk is full"):
        await rig.running
    assert len(world.server.pending) == 1
    await rig.start()
    await world.settled()
    assert [type(event) for event in rig.host.events] == [RoomSeen, Message]


async def test_a_backlog_arrives_in_order_and_in_batches(idle, world):
    world.server.webhook = {"url": "https://old.example"}
    ids = [await world.say("ada", f"message {number}") for number in range(250)]
    await idle.start()
    await world.settled()
    assert [message.id for message in idle.host.seen(Message)] == ids
    assert len(world.server.calls["getUpdates"]) == 4
    assert len(world.server.calls["getChat"]) == 1


async def test_polling_outlasts_a_failing_server(idle, world, monkeypatch):
    monkeypatch.setattr(polling, "RETRY_SECONDS", 0)
    world.server.fail("getUpdates", ApiError(502, "Bad Gateway"), DROP, flood(1))
    await world.say("ada", "hello")
    await idle.start()
    await world.settled()
    assert len(idle.host.seen(Message)) == 1


async def test_updates_renumbered_after_a_quiet_week_are_not_lost(idle, world, monkeypatch):
    monkeypatch.setattr(polling, "OFFSET_LIFETIME", 0)
    monkeypatch.setattr(polling, "POLL_SECONDS", 0)
    await idle.start()
    await world.say("ada", "before")
    await world.settled()
    await until(lambda: "offset" not in world.server.calls["getUpdates"][-1])
    world.server.next_update = 7
    await world.say("ada", "after")
    await idle.host.expect(Message, text="after")


async def test_an_unreadable_update_holds_up_nothing(rig, world, caplog):
    world.server.push("message", {"text": "secret words"}, valid=False)
    await world.say("ada", "next")
    await rig.host.expect(Message, text="next")
    assert "Skipped" in caplog.text
    assert "secret words" not in caplog.text


async def test_the_bot_runs_on_a_server_that_knows_only_the_basics(idle, world):
    world.chats.privacy_mode = True
    basics = ("getMe", "getUpdates", "sendMessage")
    world.server.methods = {name: world.server.methods[name] for name in basics}
    await idle.start()
    await world.say("ada", "hello")
    await world.settled()
    await idle.platform.send(idle.post("hi"))
    assert idle.host.seen(RoomSeen, hides_history=True)
    assert await world.posts() == ["hi"]
    assert not idle.running.done()


@pytest.mark.parametrize("method", ["getMe", "getUpdates"])
async def test_a_revoked_token_is_the_operators_to_mend(idle, world, method):
    world.server.fail(method, ApiError(401, "Unauthorized"))
    with pytest.raises(UserError, match="BotFather"):
        await idle.platform.run(idle.host)


async def test_a_404_from_a_server_that_took_the_token_is_an_outage(idle, world, monkeypatch):
    monkeypatch.setattr("adapters.telegram.polling.RETRY_SECONDS", 0)
    world.server.fail("getUpdates", ApiError(404, "Not Found"), web.Response(status=404))
    await idle.start()
    await idle.host.expect(Message, id=await world.say("ada", "still there?"))
    await idle.stop()
    for method in ("getMe", "sendMessage"):
        world.server.fail(method, ApiError(404, "Not Found"))
    with pytest.raises(RetryLater):
        await idle.platform.run(idle.host)
    with pytest.raises(RetryLater):
        await idle.platform.send(idle.post("hello"))


async def test_a_404_at_the_first_call_means_a_malformed_token(idle, world):
    world.server.fail("getMe", ApiError(404, "Not Found"))
    with pytest.raises(UserError, match="BotFather"):
        await idle.platform.run(idle.host)


async def test_a_second_poller_is_named(idle, world):
    world.server.fail("getUpdates", ApiError(409, "Conflict: terminated by other getUpdates"))
    with pytest.raises(Refused, match="another program"):
        await idle.platform.run(idle.host)


async def test_no_token_or_text_reaches_a_log_or_an_error(idle, world, caplog):
    caplog.set_level(logging.DEBUG)
    idle.build()
    await idle.start()
    await world.say("ada", "secret words")
    await world.settled()
    echo = f"/bot{TOKEN}/sendMessage secret words"
    faults = [bad(echo), web.Response(status=502, text=echo), web.Response(text=echo), DROP]
    world.server.fail("sendMessage", *faults)
    written = ""
    post = idle.post("secret words")
    for _ in faults:
        with pytest.raises(SendError) as caught:
            await idle.platform.send(post)
        written += "".join(traceback.format_exception(caught.value))
    written += caplog.text
    assert TOKEN.split(":")[1] not in written
    assert "secret words" not in written


async def test_a_room_is_announced_once_a_run_and_when_it_changes(rig, world, monkeypatch):
    monkeypatch.setattr(rooms, "HISTORY_LIFETIME", -1)
    renamed = GROUP | {"title": "Menders"}
    for chat, visible in ((GROUP, True), (GROUP, True), (renamed, True), (renamed, False)):
        world.chats.visible_history = visible
        world.emit("ada", chat=chat, text="hello")
        await world.settled()
    await rig.start()
    world.emit("ada", chat=renamed, text="hello")
    await world.settled()
    assert [(seen.title, seen.hides_history) for seen in rig.host.seen(RoomSeen)] == [
        ("Makers", False),
        ("Menders", False),
        ("Menders", True),
        ("Menders", True),
    ]


@pytest.mark.parametrize(
    ("fields", "hidden"),
    [({"type": "group"}, True), ({"username": "makers"}, False), ({"is_forum": True}, False)],
)
async def test_some_kinds_of_group_need_no_asking_about_history(rig, world, fields, hidden):
    world.chats.visible_history = hidden
    world.emit("ada", chat=GROUP | fields, text="hello")
    assert (await rig.host.expect(RoomSeen)).hides_history is hidden


async def test_a_blind_bot_says_so_once_each_time_it_turns_blind(idle, world):
    def warned():
        return any(value for key, value in idle.host.values.items() if "blind" in key)

    world.chats.privacy_mode = True
    await idle.start()
    world.change_status(BOT, "left", "member")
    world.emit("ada", new_chat_members=[BOT])
    await until(warned)
    await world.settled()
    await idle.restart()
    await world.say("ada", "/help")
    await world.settled()
    world.change_status(BOT, "member", "administrator")
    await until(lambda: not warned())
    assert await world.posts() == [BLIND]
    world.change_status(BOT, "administrator", "member")
    await until(warned)
    assert await world.posts() == [BLIND, BLIND]


async def test_only_admins_see_admin_commands_in_the_menu(rig, world):
    calls = world.server.calls["setMyCommands"]
    await until(lambda: len(calls) == 3 * len(available()))
    calls = [call for call in calls if "language_code" not in call]
    menus = {call["scope"]["type"]: [c["command"] for c in call["commands"]] for call in calls}
    assert menus == {
        "all_group_chats": ["thread", "catchup"],
        "all_chat_administrators": ["thread", "catchup", "config"],
        "all_private_chats": ["catchup"],
    }


async def test_the_webhook_wants_its_secret_and_answers_after_the_commit(idle, world):
    port = unused_port()
    await idle.start(webhook_url="https://bot.example/hook", webhook_port=port)
    await world.say("ada", "hello")
    secret = world.server.webhook["secret"]

    async def deliver(headers, **body):
        url, body = f"http://127.0.0.1:{port}/hook", body or {"json": world.server.pending[0]}
        async with aiohttp.request("POST", url, headers=headers, **body) as response:
            return response.status

    assert "chat_member" in world.server.kinds
    assert await deliver({}) == 403
    assert await deliver({SECRET_HEADER: secret + "é"}) == 403
    assert await deliver({SECRET_HEADER: secret}, data="{") == 400
    idle.host.failures = 1
    assert await deliver({SECRET_HEADER: secret}) == 503
    assert idle.host.events == []
    assert await deliver({SECRET_HEADER: secret}) == 200
    assert [type(event) for event in idle.host.events] == [RoomSeen, Message]
    assert not world.server.calls["getUpdates"]


async def test_a_webhook_that_cannot_be_set_up_says_how_to_mend_it(idle, world):
    world.server.fail("setWebhook", bad("bad webhook: An HTTPS URL must be provided for webhook"))
    refused = idle.build(webhook_url="http://bot.example", webhook_port=unused_port())
    with pytest.raises(UserError, match="HTTPS"):
        await refused.run(idle.host)
    taken = int(world.server.url.rpartition(":")[2])
    with pytest.raises(UserError, match="cannot listen"):
        await idle.build(webhook_url="https://bot.example", webhook_port=taken).run(idle.host)


async def test_the_world_returns_the_answer_to_a_command(rig, world):
    asking = asyncio.create_task(world.ask("ben", "thread 4"))
    call = (await until(lambda: rig.host.events[1:]))[0]
    await rig.platform.send(rig.post("unrelated"))
    await rig.platform.send(rig.post(f"thread {call.argument}", in_reply_to=call.id))
    assert await asking == "thread 4"
