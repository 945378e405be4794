import pytest

from tests.adapters.matrix.rig import open_rig


@pytest.fixture
async def plain(tmp_path):
    async with open_rig(tmp_path) as rig:
        yield rig


@pytest.fixture
async def encrypted(tmp_path):
    async with open_rig(tmp_path, encrypted=True) as rig:
        yield rig


@pytest.fixture
async def outside(tmp_path):
    """A bot that has not started, and is not in the room."""
    async with open_rig(tmp_path, joined=False) as rig:
        yield rig
