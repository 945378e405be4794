"""Discord's traits, and how to connect to it."""

from pathlib import Path

from adapters.discord.settings import DiscordSettings
from adapters.platform import LivePlatform
from adapters.traits import Adapter, Traits


def _connect(settings: DiscordSettings, folder: Path) -> LivePlatform:
    from adapters.discord.platform import DiscordPlatform

    return DiscordPlatform(settings, folder)


DISCORD = Adapter(
    "discord",
    Traits(
        shows_relations=False,  # its developer policy forbids that
        digest_unasked=False,  # a server's default must not put one in each of its channels
        opens_past=True,
        member_ids=r"[0-9]+(?::.+)?",
    ),
    _connect,
)
