"""How Discord's servers, channels and messages are named in Unbraid."""

import re
from typing import TYPE_CHECKING

from adapters.platform import Refused
from engine.views import MessageRef

# The readers of exports use these ids too, and should not wait for the library to load.
if TYPE_CHECKING:
    import discord

NAME = "discord"

_ROOM = re.compile(r"discord:([0-9]+)/([0-9]+)")
_PERMALINK = re.compile(
    r"<?https://(?:(?:ptb|canary|www)\.)?discord(?:app)?\.com"
    r"/channels/([0-9]{1,20})/([0-9]{1,20})/([0-9]{1,20})/?>?"
)


def group_id(guild: int) -> str:
    return f"{NAME}:{guild}"


def room_id(guild: int, channel: int) -> str:
    return f"{group_id(guild)}/{channel}"


def direct_room(channel: int) -> str:
    """Stands for a direct chat, which is in no server."""
    return room_id(0, channel)


def group_of(room: str) -> str:
    return room.partition("/")[0]


def guild_of(room_or_group: str) -> int:
    return int(group_of(room_or_group).removeprefix(f"{NAME}:"))


def address(room: str, lane: str = "") -> tuple[int, int]:
    """The server, and the channel or thread, that Discord's API knows this place by."""
    match = _ROOM.fullmatch(room)
    if match is None:
        raise Refused("not a Discord channel")
    return int(match[1]), int(lane or match[2])


def snowflake(message: str, channel: int) -> int | None:
    """A stored id as a number, unless it cannot be this channel's, as with imported history."""
    return int(message) if message.isdecimal() and int(message) >= channel else None


def permalink(message: MessageRef) -> str:
    guild, channel = address(message.room, message.lane)
    return f"https://discord.com/channels/{guild}/{channel}/{message.id}"


def read_permalink(text: str) -> tuple[int, int, int] | None:
    """The server, channel and message that a link names."""
    match = _PERMALINK.fullmatch(text.strip())
    return (int(match[1]), int(match[2]), int(match[3])) if match else None


def part_id(message: int, *, ephemeral: bool = False, direct_channel: int | None = None) -> str:
    """The id of a part of a post. A private one also says how it can be reached again."""
    if ephemeral:
        return f"ephemeral:{message}"
    return f"direct:{direct_channel}:{message}" if direct_channel else str(message)


def part_id_of(message: "discord.Message") -> str:
    direct_channel = None if message.guild else message.channel.id
    return part_id(message.id, ephemeral=message.flags.ephemeral, direct_channel=direct_channel)


def is_ephemeral(part: str) -> bool:
    return part.startswith("ephemeral:")


def direct_channel_of(part: str) -> int | None:
    return int(part.split(":")[1]) if part.startswith("direct:") else None


def message_of(part: str) -> int:
    return int(part.rpartition(":")[2])
