"""The gateway's role on each platform, with one worker that has no platform's credentials."""

import asyncio
from contextlib import suppress

import aiohttp
import pytest

from adapters.telegram.webhook import SECRET_HEADER
from tests.adapters import story
from tests.adapters.discord.payloads import EPHEMERAL
from tests.adapters.installation import WORLDS
from tests.adapters.matrix.test_history import talk_before_admission
from tests.adapters.recording_host import until
from tests.cluster.cluster import PATIENCE, Cluster, eventually
from tests.cluster.servers import free_port

pytestmark = pytest.mark.postgres


@pytest.fixture
async def cluster(tmp_path_factory, postgres, rabbitmq):
    """One for each test, since every stand-in of Telegram uses the same ids."""
    folder = tmp_path_factory.mktemp("cluster")
    async with Cluster(folder, postgres.new_database(), rabbitmq.url).open() as cluster:
        await cluster.machine("worker").start()
        yield cluster


async def admit(world, gateway):
    await world.add_bot()
    _, listed = await gateway.call("rooms")
    assert "90 days" in await world.ask("ada", f"start {listed.split()[-1]}")


@pytest.mark.parametrize(
    "tell",
    [
        story.join_talk_configure_edit_delete_and_restart,
        story.ask_in_private,
        story.title_promote_talk_and_erase,
    ],
)
async def test_the_story_on_every_platform_at_once_with_two_matrix_accounts(
    cluster, tmp_path, tell
):
    turn = asyncio.Lock()

    async def admit_in_turn(world, gateway, _):
        async with turn:  # there is one code at a time
            await admit(world, gateway)

    async def play(platform):
        async with WORLDS[platform](tmp_path) as world:
            gateway = cluster.machine("gateway", world.environment)
            await tell(world, gateway, admit_in_turn)

    async with asyncio.timeout(2 * PATIENCE), asyncio.TaskGroup() as tasks:
        for platform in WORLDS:
            tasks.create_task(play(platform))


async def test_subscribers_get_their_posts_through_a_gateway(cluster, tmp_path):
    async with WORLDS["discord"](tmp_path) as world, asyncio.timeout(3 * PATIENCE):
        gateway = cluster.machine("gateway", world.environment)
        await story.subscribe(world, gateway, lambda world, gateway, _: admit(world, gateway))


async def test_matrix_history_and_unreadable_messages_reach_the_worker(cluster, tmp_path):
    async with WORLDS["matrix-encrypted"](tmp_path) as world, asyncio.timeout(PATIENCE):
        gateway = cluster.machine("gateway", world.environment)
        async with gateway.running():
            _, listed = await gateway.call("rooms")
            await talk_before_admission(world, listed.split()[-1])


async def test_discord_on_two_gateways_with_a_shard_each(cluster, tmp_path):
    [worker, *_] = cluster.machines
    async with WORLDS["discord"](tmp_path) as world, asyncio.timeout(PATIENCE):
        server = world.server
        # Presses in direct messages come to shard 0, so the server is to be on another.
        count = next(n for n in range(2, 99) if (int(server.guild) >> 22) % n)
        first, own = (
            cluster.machine(
                "gateway",
                world.environment,
                {"UNBRAID_DISCORD__SHARDS": str(shard), "UNBRAID_DISCORD__SHARD_COUNT": str(count)},
            )
            for shard in (0, (int(server.guild) >> 22) % count)
        )
        await own.start()
        await admit(world, own)
        said = [await world.say("ben", "xylophone " * 40)]
        for _ in range(40):
            said.append(await world.say("ben", "xylophone " * 40, reply_to=said[-1]))
        link = f"https://discord.com/channels/{server.guild}/{server.general}/{said[0]}"
        assert "xylophone" in await world.ask("cy", f"thread {link}")

        await first.start()
        await until(lambda: len(server.gateway.sessions) == 2, PATIENCE)

        worker.pause()
        call = await server.call("ben", "catchup")
        assert (await until(lambda: call.callback, PATIENCE))["type"] == 5  # deferred
        assert not call.answers
        worker.resume()
        await call.answered.wait()
        assert call.answers[0]["flags"] & EPHEMERAL

        # A thread of another room is shown in private: to a typed command, as a direct message.
        elsewhere = await server.add_channel("elsewhere")
        direct = server.direct_channel(server.id_of("cy"))
        await server.say("cy", f"/thread {link}", elsewhere)
        posts = await until(lambda: [p for p in server.bot_posts(direct) if p["components"]], 120)
        before = server.bot_posts(direct)[0]["content"]
        await server.press("cy", posts[0], "Next")
        await until(lambda: server.bot_posts(direct)[0]["content"] != before, PATIENCE)

        # So do the calls there, and the first gateway asks the other who may read.
        assert "xylophone" in await world.ask_directly("ada", "thread 1")
        await asyncio.gather(first.stop(), own.stop())


async def test_a_standby_takes_over_telegrams_webhook_from_a_frozen_gateway(cluster, tmp_path):
    async with WORLDS["telegram"](tmp_path) as world, asyncio.timeout(PATIENCE):
        server, chat = world.server, {"id": -1009876543210, "type": "supergroup", "title": "Hook"}

        def machine():
            port = free_port()
            hook = {"URL": f"http://127.0.0.1:{port}/", "PORT": str(port)}
            variables = {f"UNBRAID_TELEGRAM__WEBHOOK_{key}": value for key, value in hook.items()}
            return cluster.machine("gateway", world.environment, variables), hook["URL"]

        async def push(url, command):
            await until(lambda: server.webhook.get("url") == url, PATIENCE)
            entity = {"type": "bot_command", "offset": 0, "length": len(command.split()[0])}
            world.emit("ada", chat=chat, text=command, entities=[entity])
            secret, before = {SECRET_HEADER: server.webhook["secret"]}, len(posts())
            async with aiohttp.request("POST", url, json=server.pending.pop(), headers=secret) as r:
                assert r.status == 200
            await until(lambda: len(posts()) > before, PATIENCE)

        def posts():
            return world.chats.posts_in(chat["id"])

        (holder, holders_url), (standby, standbys_url) = machine(), machine()
        await holder.start()
        await push(holders_url, "/help")
        await standby.start()
        await until(lambda: "standing by" in standby.log.read_text(), PATIENCE)
        await push(holders_url, "/status")
        await eventually(cluster.has_delivered_to_telegram)
        holder.pause()
        await push(standbys_url, "/help")
        holder.resume()

        async def stepped_back():
            with suppress(aiohttp.ClientConnectorError):
                async with aiohttp.request("POST", holders_url):
                    return False
            return True

        await eventually(stepped_back)
        await push(standbys_url, "/status")
        assert len(posts()) == 4
        await asyncio.gather(holder.stop(), standby.stop())
