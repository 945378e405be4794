"""The slash commands and the message menu, as Discord is told of them."""

import re
from typing import Any

import discord

from adapters.platform import CommandInfo, Host

SHOW_THREAD = "Show thread"

_IN_SERVERS_ONLY = {"contexts": [0], "integration_types": [0]}
_IN_DIRECT_CHATS_TOO = {"contexts": [0, 1]}


def menus(host: Host) -> list[dict[str, Any]]:
    show_thread = {"type": discord.AppCommandType.message.value, "name": SHOW_THREAD}
    entries = [*(_slash_command(command, host) for command in host.commands), show_thread]
    return [_IN_SERVERS_ONLY | entry for entry in entries]


def _slash_command(command: CommandInfo, host: Host) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "type": discord.AppCommandType.chat_input.value,
        "name": command.name,
        "description": command.summary,
    }
    if command.direct:
        entry |= _IN_DIRECT_CHATS_TOO
    if command.admin_only:
        # This only hides the command, and a server can override it. Each call is checked.
        entry["default_member_permissions"] = discord.Permissions(manage_guild=True).value
    if command.argument:
        words = re.findall(r"[a-z0-9]+", command.argument.lower())
        option = {
            "type": discord.AppCommandOptionType.string.value,
            "name": "-".join(words)[:32] or "text",
            "description": command.argument[:100],
            "required": False,
            # Free text would be met with "No options match your search".
            "autocomplete": bool(host.complete(command.name, "")),
        }
        entry["options"] = [option]
    return entry
