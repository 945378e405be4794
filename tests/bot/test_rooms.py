"""Approval, settings, limits and the outbox."""

import asyncio
from datetime import timedelta

import pytest

from adapters.commands import as_command
from adapters.platform import MaybeSent, Refused, RetryLater
from bot.app import COMMANDS
from bot.core import codes, courier
from bot.core.commands import limits
from bot.operating import approval
from bot.settings.operator import OperatorSettings
from bot.settings.policy import Policy
from bot.settings.room import SETTINGS
from engine.errors import UserError
from engine.events import RoomMoved, RoomRemoved, RoomSeen
from tests.bot.rig import ROOM, START, text

NEW = "chat:new"


async def test_a_group_is_read_only_after_its_admin_gives_the_single_use_code(bot):
    await bot.start(Policy())
    async with bot.database.write() as session:
        code = await codes.current_code(session)
    await bot.join(NEW)
    assert "approves" in text(await bot.ask("ben", "/threads", room=NEW))
    assert "admin" in text(await bot.ask("ben", f"/start {code}", room=NEW))
    assert "wrong" in text(await bot.ask("ada", "/start ÜBEL", room=NEW))
    lines = ("unread", f"/start {code}", "read")
    await bot.submit(*(as_command(bot.message("ada", line, room=NEW)) for line in lines))
    assert "90 days" in text(bot.platform.sent[-1])
    assert (await bot.texts(NEW), len(await bot.rows("messages"))) == (["read"], 1)
    await bot.submit(RoomRemoved(NEW))
    await bot.join(NEW)
    assert "used" in text(await bot.ask("ada", f"/start {code}", room=NEW))
    assert await bot.service.rooms("chat") == [ROOM]


async def test_the_log_has_the_code_when_a_group_waits_and_when_one_was_used(bot, caplog):
    async def logged_codes():
        caplog.clear()
        await bot.wait(seconds=2)
        return [line.split()[-1] for line in caplog.messages if "/start" in line]

    caplog.set_level("INFO", "bot")
    await bot.start(Policy())
    await logged_codes()
    await bot.join(NEW)
    [first] = await logged_codes()
    assert f"{NEW} is waiting" in caplog.text
    assert await logged_codes() == []
    await bot.ask("ada", f"/start {first}", room=NEW)
    [second] = await logged_codes()
    await bot.join("chat:third")
    for call in ("/threads", "/start", f"/start {first}"):
        assert "unbraid rooms" in text(await bot.ask("ada", call, room="chat:third"))
    assert "90 days" in text(await bot.ask("ada", f"/start {second}", room="chat:third"))


async def test_the_operator_approves_a_server_and_each_channel_hears_once(bot):
    await bot.start(Policy())
    url = bot.server and bot.server.url
    settings = OperatorSettings(data_dir=bot.data_dir, key_file=bot.key_file, database_url=url)
    for channel in ("chat:g/1", "chat:g/2", "chat:g/3"):
        await bot.join(channel, "chat:g")
    assert sum("waiting" in line for line in await approval.list_rooms(settings)) == 3
    with pytest.raises(UserError, match="no room"):
        await approval.approve(settings, "chat:unknown")
    await approval.approve(settings, "chat:g/2")
    for _ in range(2):
        await bot.wait()
        await bot.say("ben", "hello", room="chat:g/2")
    assert [post.room for post in bot.platform.notices()] == [ROOM, "chat:g/1", "chat:g/2"]


async def test_a_moved_room_keeps_its_approval_settings_and_opt_outs(bot):
    await bot.start(Policy())
    await bot.say("ben", "in the old room")
    await bot.ask("ada", "/config timezone Europe/Berlin")
    await bot.ask("cy", "/optout")
    move = RoomMoved(ROOM, NEW)
    talk = [bot.message(author, "in the new room", room=NEW) for author in ("ben", "cy")]
    await bot.submit(move, RoomSeen(NEW, NEW, "title"), *talk, move)
    assert await bot.texts(NEW) == ["in the new room"]
    assert "Europe/Berlin" in text(await bot.ask("ada", "/config timezone", room=NEW))
    assert len(bot.platform.notices()) == 1
    await bot.ask("ben", "/forget", room=NEW)
    assert await bot.texts(ROOM) == []


async def test_config_shows_sets_and_resets_for_those_who_are_admins_now(bot):
    overview = text(await bot.ask("ada", "/config"))
    assert all(key in overview for key in SETTINGS)
    assert "= 30 (set here)" in text(await bot.ask("ada", "/config retention_days 30"))
    bot.platform.admins = {"ben"}
    assert "Only an admin" in text(await bot.ask("ada", "/config retention_days 5"))
    assert "Only an admin" in text(await bot.ask("ada", "/status"))
    assert "30 days" in text(await bot.ask("ben", "/status"))
    assert "= 90 (default)" in text(await bot.ask("ben", "/config reset retention_days"))


async def test_rights_that_cannot_be_checked_are_not_assumed(bot):
    async def down(room, member):
        raise RetryLater("down")

    bot.platform.is_admin = down
    await bot.say("ada", "mine")
    assert "could not check" in text(await bot.ask("ada", "/config retention_days 5"))
    await bot.ask("ada", "/forget")
    assert await bot.texts() == []


@pytest.mark.parametrize(
    ("argument", "allowed"),
    [
        ("link_threshold nan", "0 to 1"),
        ("link_threshold 2", "0 to 1"),
        ("retention_days 0", "1 to 36500"),
        ("retention_days 1.5", "whole number"),
        ("timezone ../../etc/passwd", "IANA"),
        ("consent maybe", "notice or opt-in"),
        ("colour red", "link_threshold"),
    ],
)
async def test_a_bad_setting_is_refused_with_what_is_allowed(bot, argument, allowed):
    assert allowed in text(await bot.ask("ada", f"/config {argument}"))
    assert "set here" not in text(await bot.ask("ada", "/config"))


async def test_a_channels_setting_outranks_its_servers_default(bot):
    for channel in ("chat:g/1", "chat:g/2"):
        await bot.join(channel, "chat:g")
    await bot.ask("ada", "/config retention_days 7", room="chat:g/1")
    await bot.ask("ada", "/config server retention_days 30", room="chat:g/1")
    for channel, days in (("chat:g/1", 7), ("chat:g/2", 30), (ROOM, 90)):
        assert f"for {days} days" in text(await bot.ask("ben", "/privacy", room=channel))


async def test_help_menus_and_completion_derive_from_the_declarations(bot):
    shown = text(await bot.ask("ben", "/help"))
    assert all(f"/{name} " in shown for name in COMMANDS)
    assert all(len(info.summary) <= 100 for info in bot.service.commands)
    assert bot.service.complete("config", "ret") == ["retention_days"]
    assert bot.service.complete("config", "timezone berl") == ["timezone Europe/Berlin"]


async def test_help_and_menus_lead_with_a_newcomers_commands(bot):
    leading = ["thread", "catchup", "find", "unanswered", "privacy"]
    assert [info.name for info in bot.service.commands[:5]] == leading
    admin_only = [info.admin_only for info in bot.service.commands]
    assert admin_only == sorted(admin_only)
    short, full = [text(await bot.ask("ben", call)) for call in ("/help", "/help all")]
    assert [name for name, spec in COMMANDS.items() if spec.summary in short] == leading
    assert all(spec.summary in full for spec in COMMANDS.values())


async def test_settings_for_tuning_come_last_and_briefly_until_they_are_set(bot):
    overview = text(await bot.ask("ada", "/config"))
    assert overview.index("retention_days") < overview.index("link_threshold")
    assert "linker = default" in overview
    assert SETTINGS["linker"].meaning not in overview
    await bot.ask("ada", "/config linker poslan")
    assert SETTINGS["linker"].meaning in text(await bot.ask("ada", "/config"))


async def test_unknown_and_stale_commands_get_no_answer_and_none_is_stored(bot):
    assert await bot.ask("ben", "/weather") is None
    assert await bot.ask("ben", "/help", time=bot.clock.now - timedelta(minutes=5)) is None
    assert await bot.ask("ben", "/help")
    assert await bot.rows("messages") == []


async def test_a_member_over_the_limit_is_told_once_and_can_still_opt_out(bot):
    await bot.say("ben", "mine")
    calls = [as_command(bot.message("ben", f"/help {n}")) for n in range(limits.PER_MEMBER + 5)]
    await bot.submit(*calls)
    answers = [text(post) for post in bot.platform.sent[1:]]
    assert len(answers) == limits.PER_MEMBER + 1
    assert sum("wait a minute" in answer for answer in answers) == 1
    call = as_command(bot.message("ben", "/optout"))
    bot.clock.now -= timedelta(seconds=10)
    assert (await bot.answer_to(call), await bot.texts()) == (None, [])
    await bot.wait(minutes=1)
    assert await bot.ask("ben", "/help")


def test_a_busy_room_lowers_each_members_limit_to_the_assured_one():
    counter = limits.Limits()

    def allowed(member, now):
        return [counter.judge(ROOM, member, now) for _ in range(50)].count(limits.Rate.ALLOWED)

    assert [allowed(member, START) for member in "abcde"] == [20, 20, 20, 10, 10]


@pytest.mark.parametrize(
    ("error", "delay", "arrives"),
    [(RetryLater, 0, True), (RetryLater, 6, False), (Refused, 0, False), (MaybeSent, 0, False)],
)
async def test_a_send_is_repeated_only_when_safe_and_still_of_use(
    bot, monkeypatch, error, delay, arrives
):
    monkeypatch.setattr(courier, "FIRST_PAUSE", 0.001)

    async def fail_once(post):
        bot.platform.before_send = None
        bot.clock.now += timedelta(minutes=delay)
        raise error("no")

    bot.platform.before_send = fail_once
    assert bool(await bot.ask("ben", "/help")) == arrives
    assert await bot.ask("ben", "/help")


async def test_a_stuck_send_holds_up_nothing_else_and_survives_a_restart(bot):
    stuck = asyncio.Event()

    async def hang(post):
        bot.platform.before_send = None
        stuck.set()
        await asyncio.Event().wait()

    bot.platform.before_send = hang
    call = as_command(bot.message("ben", "/help"))
    await bot.service.submit([call])
    await stuck.wait()
    await bot.service.submit([bot.message("ben", "still stored")])
    await bot.start()
    await bot.submit(call)
    assert [post.in_reply_to for post in bot.platform.sent[1:]] == [call.id]
    assert await bot.texts() == ["still stored"]
