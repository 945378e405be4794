"""What the adapter says by itself, because only Telegram needs it said."""

import asyncio

from telegram import ChatMember, User

from adapters.platform import Host
from adapters.telegram.connection import Connection
from adapters.telegram.ids import NAME, chat_of
from adapters.telegram.messenger import Address, Messenger
from adapters.telegram.rendering import Part
from engine.i18n import N_, _, speaking

BLIND = N_(
    "I cannot read this group, because Telegram's privacy mode hides its messages from me. "
    "Make me an admin, or have my operator turn privacy mode off in BotFather and add me again."
)


class Notices:
    def __init__(self, connection: Connection, messenger: Messenger) -> None:
        self._connection = connection
        self._messenger = messenger
        # Being added causes two updates, which must not both find the group unwarned.
        self._warning = asyncio.Lock()

    async def warn_if_blind(
        self, host: Host, me: User, room: str, status: str | None, language: str
    ) -> None:
        """Warn once when privacy mode hides the group's messages. `status` is the bot's there."""
        if me.can_read_all_group_messages is not False:
            return
        chat = chat_of(room)
        async with self._warning:
            if status is None:
                own = await self._connection.call(lambda bot: bot.get_chat_member(chat, me.id))
                status = own.status
            blind = status in (ChatMember.MEMBER, ChatMember.RESTRICTED)
            key = f"{NAME}:warned-blind:{room}"
            if blind != bool(await host.recall(key)):
                if blind:
                    with speaking(language):
                        await self._messenger.send(Address(chat), Part(_(BLIND)))
                await host.keep(key, "yes" if blind else None)
