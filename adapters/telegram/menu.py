"""Publishes the list that opens when a member types a slash."""

from collections.abc import Sequence

from telegram import (
    BotCommand,
    BotCommandScope,
    BotCommandScopeAllChatAdministrators,
    BotCommandScopeAllGroupChats,
    BotCommandScopeAllPrivateChats,
)

from adapters.platform import CommandInfo
from adapters.telegram.connection import Connection


async def publish_menu(connection: Connection, commands: Sequence[CommandInfo]) -> None:
    for_members = [command for command in commands if not command.admin_only]
    await _publish(connection, for_members, BotCommandScopeAllGroupChats())
    await _publish(connection, commands, BotCommandScopeAllChatAdministrators())
    direct = [command for command in commands if command.direct]
    await _publish(connection, direct, BotCommandScopeAllPrivateChats())


async def _publish(
    connection: Connection, commands: Sequence[CommandInfo], scope: BotCommandScope
) -> None:
    entries = [BotCommand(command.name, command.summary) for command in commands]
    await connection.call(lambda bot: bot.set_my_commands(entries, scope))
