import pytest

from bot.settings.policy import Policy
from engine.text.sentences import SentenceEncoder
from tests.bot.rig import Bot


@pytest.fixture(scope="session")
def encoder():
    return SentenceEncoder()


@pytest.fixture
async def bot(tmp_path, model, encoder, monkeypatch):
    """A started bot with the default settings. All tests share one encoder, to load it once."""
    monkeypatch.setattr("bot.core.models.SentenceEncoder", lambda _: encoder)
    bot = Bot(tmp_path, model)
    await bot.start(Policy(open=True))
    await bot.join()
    yield bot
    await bot.stop()
