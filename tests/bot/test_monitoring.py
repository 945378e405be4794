import asyncio
import shutil
from pathlib import Path

import aiohttp
import pytest

from bot.core.metrics import Metrics
from bot.operating.monitoring import serve_monitoring
from bot.settings.operator import load_settings
from engine.errors import UserError
from storage.database import StorageUnavailable
from tests.adapters.installation import WORLDS, Installation


async def get(port, path):
    async with aiohttp.request("GET", f"http://127.0.0.1:{port}{path}") as response:
        return response.status, await response.text()


async def test_health_follows_storage(unused_tcp_port):
    metrics = Metrics()
    async with serve_monitoring(metrics, "127.0.0.1", unused_tcp_port):
        with pytest.raises(StorageUnavailable), metrics.committing(3):
            raise StorageUnavailable
        assert (await get(unused_tcp_port, "/health"))[0] == 503
        with metrics.committing(2):
            pass
        assert (await get(unused_tcp_port, "/health"))[0] == 200
        assert 'outcome="refused"} 3.0' in (await get(unused_tcp_port, "/metrics"))[1]
        with pytest.raises(UserError, match="cannot listen"):
            async with serve_monitoring(metrics, "127.0.0.1", unused_tcp_port):
                pass


async def test_one_platform_failing_shows_in_health_and_stops_no_other(tmp_path, unused_tcp_port):
    async with (
        WORLDS["telegram"](tmp_path) as telegram,
        WORLDS["discord"](tmp_path) as discord,
        asyncio.timeout(120),
    ):
        changes = {
            "UNBRAID_DISCORD__TOKEN": "revoked",
            "UNBRAID_OPEN": "true",
            "UNBRAID_MONITORING__PORT": str(unused_tcp_port),
        }
        unbraid = Installation(tmp_path, telegram.environment, discord.environment, changes)
        async with unbraid.running():
            while (health := await get(unused_tcp_port, "/health"))[0] == 200:  # noqa: ASYNC110
                await asyncio.sleep(0.02)
            assert health[1] == '{"storage": true, "telegram": true, "discord": false}'
            await telegram.add_bot()
            assert "/thread" in await telegram.ask("ben", "help")
            _, figures = await get(unused_tcp_port, "/metrics")
    assert 'unbraid_events_total{outcome="committed"}' in figures
    assert telegram.room not in figures


def test_the_example_configuration_loads_and_opens_no_port(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(Path(__file__).parents[2] / "deploy" / "unbraid.example.toml", "unbraid.toml")
    settings = load_settings()
    assert settings.data_dir == Path("/var/lib/unbraid")
    assert (settings.monitoring.host, settings.monitoring.port) == ("127.0.0.1", None)
