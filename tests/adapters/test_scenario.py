"""One story, unchanged on every platform, through the real `unbraid run`."""

import asyncio

import pytest

from tests.adapters.discord.payloads import bits, overwrite
from tests.adapters.installation import WORLDS, Installation

SECRETS = ("UNBRAID_TELEGRAM__TOKEN", "UNBRAID_DISCORD__TOKEN", "UNBRAID_MATRIX__PASSWORD")


@pytest.mark.parametrize("platform", WORLDS)
async def test_join_talk_configure_edit_delete_and_restart(platform, tmp_path):
    async with WORLDS[platform](tmp_path) as world, asyncio.timeout(180):
        unbraid = Installation(tmp_path, world.environment)
        async with unbraid.running() as ready:
            await world.add_bot()
            await world.ask("ada", f"start {ready.split()[-1]}")
            assert any("90 days" in post for post in await world.posts())

            question = await world.say("ben", "how do I tune a xylophone?")
            await world.say("cy", "does anyone know when the bakery opens on sunday?")
            answer = await world.say("ada", "ben: you tune a xylophone by filing its bars")
            spam = await world.say("cy", "cheap <b>watches</b> **here**", reply_to=answer)
            thread = await world.ask("ben", "thread", question)
            assert "filing its bars" in thread
            assert "cheap <b>watches</b> **here**" in thread
            assert "bakery" not in thread

            assert "admin" in await world.ask("ben", "config timezone Asia/Tokyo")
            assert "Asia/Tokyo" not in await world.ask("ada", "config timezone")
            assert "Europe/Lisbon" in await world.ask("ada", "config timezone Europe/Lisbon")

            await world.edit("ada", answer, "ben: you tune a xylophone by sanding its bars")
            await world.delete("cy", spam)
            thread = await world.ask("cy", "thread", question)
            assert "sanding its bars" in thread
            assert "filing" not in thread
            assert "watches" not in thread

        await world.say("ben", "thanks, it rings true now", reply_to=answer)
        async with unbraid.running():
            thread = await world.ask("ada", "thread", question)
            for words in ("tune a xylophone?", "sanding its bars", "rings true", "Europe/Lisbon"):
                assert words in thread
            posts = await world.posts()
            assert sum("90 days" in post for post in posts) == 1
            assert not any("watches" in post for post in posts)

    secrets = [world.environment[name] for name in SECRETS if name in world.environment]
    assert "Traceback" not in unbraid.log.read_text()
    for file in (unbraid.log, *(tmp_path / "data").rglob("*")):
        if file.is_file():
            assert not [
                word for word in ("xylophone", *secrets) if word.encode() in file.read_bytes()
            ]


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
