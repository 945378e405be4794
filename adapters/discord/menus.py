"""The slash commands and the message menu, as Discord is told of them."""

import re
from typing import Any

import discord

from adapters.platform import CommandInfo, Host
from engine.i18n import ENGLISH, N_, _, speaking, supported

# Translators: an entry of a message's menu. At most 32 characters.
SHOW_THREAD = N_("Show thread")

_IN_SERVERS_ONLY = {"contexts": [0], "integration_types": [0]}
_IN_DIRECT_CHATS_TOO = {"contexts": [0, 1]}


def menus(host: Host) -> list[dict[str, Any]]:
    show_thread = {"type": discord.AppCommandType.message.value, **_localized("name", SHOW_THREAD)}
    entries = [*(_slash_command(command, host) for command in host.commands), show_thread]
    return [_IN_SERVERS_ONLY | entry for entry in entries]


def _slash_command(command: CommandInfo, host: Host) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "type": discord.AppCommandType.chat_input.value,
        "name": command.name,
        **_localized("description", command.summary),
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
            **_localized("description", command.argument),
            "required": False,
            # Free text would be met with "No options match your search".
            "autocomplete": bool(host.complete(command.name, "")),
        }
        entry["options"] = [option]
    return entry


def _localized(field: str, text: str) -> dict[str, Any]:
    """The field in English, which is also how calls name it, and in each locale that we have."""
    translated = {}
    for locale in discord.Locale:
        if supported(locale.value) not in (None, ENGLISH):
            with speaking(locale.value):
                translated[locale.value] = _(text)
    return {field: text, f"{field}_localizations": translated}
