import pytest
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from adapters.discord import intake
from adapters.discord.client import Client
from tests.adapters.discord.running_bot import RunningBot
from tests.adapters.discord.world import open_world


@pytest.fixture
async def world(tmp_path, monkeypatch):
    async def no_pause(self, shard_id, *, initial=False):
        pass

    monkeypatch.setattr(Client, "before_identify_hook", no_pause)
    monkeypatch.setattr(intake, "ADMISSION_POLL", 0.02)
    async with open_world(tmp_path) as world:
        # Should the adapter fail to redirect the library, it still reaches only the stand-in.
        Route.BASE = f"{world.server.url}/not-redirected"
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"{world.server.gateway_url}/not-redirected")
        yield world


@pytest.fixture
def server(world):
    return world.server


@pytest.fixture
def api(world):
    return world.api


@pytest.fixture
async def idle_bot(world, tmp_path):
    """Invited to the server, but not started."""
    world.server.joined = True
    bot = RunningBot(world, tmp_path)
    yield bot
    await bot.stop()


@pytest.fixture
async def bot(idle_bot):
    await idle_bot.start()
    await idle_bot.settle()
    return idle_bot


@pytest.fixture
def host(idle_bot):
    return idle_bot.host
