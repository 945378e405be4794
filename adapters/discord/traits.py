"""Discord's traits."""

import base64
from contextlib import suppress

from adapters.discord.settings import DiscordSettings
from adapters.traits import Traits


def _own_id(settings: DiscordSettings) -> str:
    """A token starts with its bot's id, in Base64."""
    token = settings.token.get_secret_value().strip() if settings.token else ""
    with suppress(ValueError):
        return base64.b64decode(token.partition(".")[0] + "==").decode()
    return ""


TRAITS = Traits(
    shows_relations=False,  # its developer policy forbids that
    digest_unasked=False,  # a server's default must not put one in each of its channels
    opens_past=True,
    subscriber_pause=0.5,  # each post takes several calls, and bursts of them look like spam
    lanes_have_roots=True,
    member_ids=r"[0-9]+(?::.+)?",
    own_id=_own_id,
)
