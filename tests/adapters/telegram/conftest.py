import httpx
import pytest

from tests.adapters.telegram.rig import Rig
from tests.adapters.telegram.world import open_world

CERTIFICATES = httpx.create_ssl_context()


@pytest.fixture
async def world(tmp_path):
    async with open_world(tmp_path) as world:
        yield world


@pytest.fixture
async def idle(world, tmp_path, monkeypatch):
    """A rig whose adapter has not been run."""
    # Loading them anew for each adapter would be most of this suite's time.
    monkeypatch.setattr(httpx, "create_ssl_context", lambda: CERTIFICATES)
    monkeypatch.setenv("PTB_TIMEDELTA", "1")  # spares a deprecation warning on each 429
    rig = Rig(world, tmp_path)
    yield rig
    await rig.stop()


@pytest.fixture
async def rig(idle):
    await idle.start()
    return idle
