"""A suggestion and the asker's verdict on it, through the real service and each real adapter."""

import asyncio
from datetime import timedelta

import pytest

from adapters.clock import machine_time
from bot.operating.serving import configured_platforms
from bot.settings.operator import load_settings
from bot.settings.policy import Policy
from tests.adapters.installation import WORLDS
from tests.adapters.telegram.chats import GROUP
from tests.bot.rig import Bot

ANSWER = "Hold the small button on the back for ten seconds"


async def press_on_telegram(world):
    post = world.chats.posts_in(GROUP["id"])[-1]
    world.press("cy", post, post.keyboard[1]["callback_data"])


async def press_on_discord(world):
    await world.server.press("cy", world.server.bot_posts()[-1], "Not helpful")


async def react_on_matrix(world):
    post = (await world.bot_events())[-1].event_id
    reaction = {"rel_type": "m.annotation", "event_id": post, "key": "👎"}
    await world.send("cy", {"m.relates_to": reaction}, "m.reaction")


async def shown(world, words):
    async with asyncio.timeout(60):
        while words not in (posts := "\n".join(await world.posts())):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return posts


REJECT = {"telegram": press_on_telegram, "discord": press_on_discord, "matrix": react_on_matrix}


@pytest.mark.parametrize("platform", REJECT)
async def test_an_answer_is_offered_and_rejected(platform, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The platforms' clocks cannot be moved on.
    monkeypatch.setattr("engine.answers.reuse.FRESH_START", timedelta(0))
    async with WORLDS[platform](tmp_path) as world:
        bot = Bot(tmp_path, model)
        for name, value in (world.environment | {"UNBRAID_DATA_DIR": str(bot.data_dir)}).items():
            monkeypatch.setenv(name, value)
        [bot.platform], bot.clock = configured_platforms(load_settings()), machine_time
        await bot.start(Policy(open=True, defaults={"link_threshold": "1"}))
        running = asyncio.create_task(bot.platform.run(bot.service))
        try:
            await world.add_bot()
            await shown(world, "sorts this chat")
            await world.say("ben", ANSWER, await world.say("ada", "How do I reset my router?"))
            assert "No open questions" in await world.ask("ada", "unanswered")
            await world.say("cy", "How can I reset the router?")
            await shown(world, ANSWER)
            await REJECT[platform](world)
            assert ANSWER not in await shown(world, "Marked as unhelpful")
        finally:
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)
            await bot.stop()
