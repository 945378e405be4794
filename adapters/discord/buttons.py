"""A button's id holds all that a press needs, so buttons work after a restart."""

import base64
import struct

from adapters.commands import DIRECT_ACTION
from adapters.discord import ids
from adapters.discord.translation import Place

# In a direct message, nothing else says which server and channel a post is about. Packed, they
# leave room for an action of 64 characters within Discord's 100.
_ADDRESS = struct.Struct(">QQ")


def button_id(place: Place, action: str) -> str:
    if action.startswith(DIRECT_ACTION):
        return action
    address = base64.urlsafe_b64encode(_ADDRESS.pack(*ids.address(*place))).decode()
    return f"{address}:{action}"


def read_button_id(custom_id: str) -> tuple[int, int, str] | None:
    """The server, the channel or thread, and the action."""
    address, _, action = custom_id.partition(":")
    try:
        guild, channel = _ADDRESS.unpack(base64.urlsafe_b64decode(address))
    except (ValueError, struct.error):
        return None
    return guild, channel, action
