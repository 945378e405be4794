"""Who may do what, and whether the set-up is sound."""

import time

import pytest
from aiohttp.test_utils import unused_port
from pydantic import ValidationError

from adapters.platform import RetryLater
from adapters.telegram.settings import TelegramSettings
from tests.adapters.telegram.server import TOKEN, ApiError


async def test_admin_rights_are_asked_for_each_time(idle, world):
    async def admins():
        members = ("101", "102", "channel1234567890", "channel1123456789")
        return [member for member in members if await idle.platform.is_admin(world.room, member)]

    assert await admins() == ["101", "channel1234567890"]
    world.chats.statuses |= {101: "member", 102: "administrator"}
    assert await admins() == ["102", "channel1234567890"]
    world.server.fail("getChatAdministrators", ApiError(502, "Bad Gateway"))
    with pytest.raises(RetryLater):
        await admins()


async def test_only_present_members_can_read(idle, world):
    world.chats.statuses[102] = "kicked"
    readers = [await idle.platform.can_read(world.room, member) for member in ("101", "102", "555")]
    assert readers == [True, False, False]


async def faults(platform):
    return [f"{each.text} {each.fix}" for each in await platform.check() if not each.ok]


async def test_a_sound_set_up_gets_its_invite_link_and_is_left_alone(idle, world):
    findings = await idle.platform.check()
    assert all(finding.ok for finding in findings)
    assert "https://t.me/unbraid_bot?startgroup" in findings[-1].text
    assert set(world.server.calls) == {"getMe", "getWebhookInfo"}


async def test_the_doctor_tells_a_bad_token_from_a_bad_network(idle):
    (fault,) = await faults(idle.build(token="1:wrong"))
    assert "/token" in fault
    (fault,) = await faults(idle.build(api_url=f"http://127.0.0.1:{unused_port()}"))
    assert "network" in fault


async def test_the_doctor_finds_privacy_mode_and_a_foreign_webhook(idle, world):
    world.chats.privacy_mode = True
    world.server.webhook = {"url": f"https://other.example/{TOKEN}"}
    privacy, webhook = await faults(idle.platform)
    assert "/setprivacy" in privacy
    assert "another webhook" in webhook
    assert TOKEN not in webhook


async def test_the_doctor_finds_a_failing_webhook(idle, world):
    world.server.webhook = {"url": "https://bot.example"}
    platform = idle.build(webhook_url="https://bot.example")
    assert await faults(platform) == []
    await world.say("ada", "waiting")
    world.server.webhook_errors = {
        "last_error_date": int(time.time()),
        "last_error_message": "Connection refused",
    }
    (fault,) = await faults(platform)
    assert "Connection refused" in fault


@pytest.mark.parametrize("mistake", [{"tokn": TOKEN}, {"api_url": f"http://localhost/bot{TOKEN}"}])
def test_a_wrong_setting_is_refused_without_showing_the_token(mistake):
    with pytest.raises(ValidationError) as caught:
        TelegramSettings(**mistake)
    assert TOKEN not in str(caught.value)
