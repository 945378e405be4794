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
from engine.i18n import ENGLISH, _, available, speaking


async def publish_menu(connection: Connection, commands: Sequence[CommandInfo]) -> None:
    for_members = [command for command in commands if not command.admin_only]
    direct = [command for command in commands if command.direct]
    for language in available():
        await _publish(connection, for_members, BotCommandScopeAllGroupChats(), language)
        await _publish(connection, commands, BotCommandScopeAllChatAdministrators(), language)
        await _publish(connection, direct, BotCommandScopeAllPrivateChats(), language)


async def _publish(
    connection: Connection, commands: Sequence[CommandInfo], scope: BotCommandScope, language: str
) -> None:
    with speaking(language):
        entries = [BotCommand(command.name, _(command.summary)) for command in commands]
    # The list without a language is for everyone whose own has none.
    code = None if language == ENGLISH else language
    await connection.call(lambda bot: bot.set_my_commands(entries, scope, code))
