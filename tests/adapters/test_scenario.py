"""One story, unchanged on every platform, through the real `unbraid run`."""

import asyncio

import pytest

from tests.adapters import story
from tests.adapters.discord.payloads import bits, overwrite
from tests.adapters.installation import WORLDS, Installation


@pytest.mark.parametrize("platform", WORLDS)
async def test_join_talk_configure_edit_delete_and_restart(platform, tmp_path):
    async with WORLDS[platform](tmp_path) as world, asyncio.timeout(180):
        unbraid = Installation(tmp_path, world.environment)
        await story.join_talk_configure_edit_delete_and_restart(world, unbraid)


@pytest.mark.parametrize("platform", WORLDS)
async def test_ask_in_private(platform, tmp_path):
    async with WORLDS[platform](tmp_path) as world, asyncio.timeout(300):
        await story.ask_in_private(world, Installation(tmp_path, world.environment))


@pytest.mark.parametrize("platform", WORLDS)
async def test_title_promote_talk_and_erase(platform, tmp_path):
    async with WORLDS[platform](tmp_path) as world, asyncio.timeout(180):
        await story.title_promote_talk_and_erase(world, Installation(tmp_path, world.environment))


async def test_subscribe_on_every_platform_at_once(tmp_path):
    async def play(platform):
        (folder := tmp_path / platform).mkdir()
        async with WORLDS[platform](folder) as world:
            await story.subscribe(world, Installation(folder, world.environment))

    async with asyncio.timeout(600), asyncio.TaskGroup() as tasks:
        for platform in ("telegram", "discord", "matrix-encrypted"):
            tasks.create_task(play(platform))


async def test_discord_catches_up_on_edits_deletions_and_bans(tmp_path):
    async with WORLDS["discord"](tmp_path) as world, asyncio.timeout(180):
        unbraid = Installation(tmp_path, world.environment, {"UNBRAID_OPEN": "true"})
        async with unbraid.running():
            await world.add_bot()
            await world.ask("ada", "help")
            question = await world.say("ben", "is hunter2 a good password?")
            await world.say("cy", "cheap watches", question)
            typo = await world.say("ada", "wrong window", question)
            assert "watches" in await world.ask("ben", "thread", question)
        await world.edit("ben", question, "is this a good password?")
        await world.delete("ada", typo)
        await world.server.ban("cy")
        async with unbraid.running():
            while any("watches" in post or "window" in post for post in await world.posts()):  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            assert "is this a good" in await world.ask("ben", "thread", question)


async def test_discord_quotes_no_history_to_a_member_who_may_not_read_it(tmp_path):
    async with WORLDS["discord"](tmp_path) as world, asyncio.timeout(120):
        server = world.server
        async with Installation(tmp_path, world.environment, {"UNBRAID_OPEN": "true"}).running():
            await world.add_bot()
            await world.ask("ada", "help")
            question = await world.say("ben", "how do I tune a xylophone?")
            rule = overwrite(server.id_of("cy"), deny=bits("read_message_history"), of_member=True)
            await server.change_channel(server.general, permission_overwrites=[rule])
            assert "xylophone" not in await world.ask("cy", "thread", question)
            assert "xylophone" in await world.ask("ben", "thread", question)
            assert not any("xylophone" in post for post in await world.posts())
