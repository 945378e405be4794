"""What Telegram and Discord tell of languages, through the real service and each real adapter."""

import asyncio

import pytest

from adapters.clock import machine_time
from bot.operating.serving import configured_platforms
from bot.settings.operator import load_settings
from bot.settings.policy import Policy
from tests.adapters.installation import WORLDS
from tests.adapters.recording_host import until
from tests.adapters.telegram.chats import USERS
from tests.adapters.test_suggestions import shown
from tests.bot.rig import Bot
from tests.pseudo_language import pseudo


def set_languages(platform, world, monkeypatch):
    """The group is Greek, and ben's own app is in English."""
    if platform == "discord":
        world.server.locales = {"server": "el", "cy": "el", "ben": "en-GB"}
    else:
        for member, language in {"ada": "el", "cy": "el", "ben": "en-GB"}.items():
            monkeypatch.setitem(USERS[member], "language_code", language)


def greek_menu(platform, world):
    if platform == "discord":
        described = (each.get("description_localizations", {}) for each in world.server.commands)
        return [each.get("el") for each in described]
    calls = (each for each in world.server.calls["setMyCommands"] if "language_code" in each)
    return [command["description"] for call in calls for command in call["commands"]]


@pytest.mark.parametrize("platform", ["telegram", "discord"])
async def test_the_room_each_member_and_the_menu(platform, greek, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with WORLDS[platform](tmp_path) as world:
        set_languages(platform, world, monkeypatch)
        bot = Bot(tmp_path, model)
        for name, value in (world.environment | {"UNBRAID_DATA_DIR": str(bot.data_dir)}).items():
            monkeypatch.setenv(name, value)
        [bot.platform], bot.clock = configured_platforms(load_settings()), machine_time
        await bot.start(Policy(open=True))
        running = asyncio.create_task(bot.platform.run(bot.service))
        try:
            await world.add_bot()
            await shown(world, pseudo("sorts this chat"))
            assert pseudo("No threads yet") in await world.ask("ben", "threads")
            assert "Nothing new" in await world.ask("ben", "catchup")
            assert "in private" in await world.ask_directly("ben", "help")
            assert pseudo("in private") in await world.ask_directly("cy", "help")
            await until(lambda: pseudo("List the active threads") in greek_menu(platform, world))
        finally:
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)
            await bot.stop()
