import pytest

from tests.bot.rig import Bot


@pytest.fixture
async def bot(tmp_path, model):
    """A started bot that is in one room."""
    bot = Bot(tmp_path, model)
    await bot.start()
    await bot.join()
    yield bot
    await bot.stop()
