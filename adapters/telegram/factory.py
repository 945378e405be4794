"""Makes the connection to Telegram. Its library is slow to import, so that waits until here."""

from pathlib import Path

from adapters.platform import LivePlatform
from adapters.telegram.settings import TelegramSettings
from adapters.telegram.traits import TRAITS
from adapters.traits import Adapter


def _connect(settings: TelegramSettings, folder: Path) -> LivePlatform:
    from adapters.telegram.platform import TelegramPlatform

    return TelegramPlatform(settings, folder)


TELEGRAM = Adapter("telegram", TRAITS, _connect)
