"""Makes the connection to Discord. Its library is slow to import, so that waits until here."""

from pathlib import Path

from adapters.discord.settings import DiscordSettings
from adapters.discord.traits import TRAITS
from adapters.platform import LivePlatform
from adapters.traits import Adapter


def _connect(settings: DiscordSettings, folder: Path) -> LivePlatform:
    from adapters.discord.platform import DiscordPlatform

    return DiscordPlatform(settings, folder)


DISCORD = Adapter("discord", TRAITS, _connect)
