"""The platforms that the bot can serve."""

from adapters.discord.factory import DISCORD
from adapters.matrix.factory import MATRIX
from adapters.telegram.factory import TELEGRAM
from adapters.traits import Traits

ADAPTERS = {adapter.name: adapter for adapter in (TELEGRAM, DISCORD, MATRIX)}


def platform_name(room_id: str) -> str:
    return room_id.partition(":")[0]


def traits_of(room_id: str) -> Traits:
    """By the id alone, so a file's room that is named like a platform's has its traits."""
    adapter = ADAPTERS.get(platform_name(room_id))
    return adapter.traits if adapter else Traits()
