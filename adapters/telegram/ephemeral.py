"""Ephemeral messages: posts in a group that one member alone sees (Bot API 10.3).

An older server ignores the request for privacy, and posts in public. So before a member's text is
sent this way, a probe that holds none shows what the server does.
"""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Any, NamedTuple

from telegram import ChatMember, InlineKeyboardMarkup, LinkPreviewOptions, TelegramObject
from telegram.constants import ParseMode

from adapters.platform import MaybeSent, RetryLater, SendError
from adapters.telegram.connection import Connection, Rejected
from adapters.telegram.messenger import Address, Messenger
from adapters.telegram.notes import Notes
from adapters.telegram.pacing import Pace
from adapters.telegram.rendering import Part
from adapters.telegram.settings import TelegramSettings
from adapters.telegram.traits import TRAITS
from engine.backoff import retry

log = logging.getLogger(__name__)

PROBE = Part("…")
TRUST_SECONDS = 600  # for which a probe's result holds, unless the connection breaks
_PREFIX = "ephemeral:"
_GONE = ("not found", "id_invalid")


class Ephemeral(NamedTuple):
    """Where one ephemeral message is. Its string is the id of a part of a post."""

    chat: int
    receiver: int
    number: int
    date: int  # Telegram reuses a number once its message is gone
    is_picture: int

    def __str__(self) -> str:
        return _PREFIX + ":".join(map(str, self))

    @classmethod
    def parse(cls, part: str) -> "Ephemeral | None":
        return cls(*map(int, part.split(":")[1:])) if part.startswith(_PREFIX) else None


def ephemeral_number(message: TelegramObject | None) -> int | None:
    number: int | None = message.api_kwargs.get("ephemeral_message_id") if message else None
    return number


def latest_part(notes: Notes, chat: int, receiver: int, number: int) -> str | None:
    """The part that last had this number."""
    note = notes.read(_note_name(chat, receiver, number))
    return str(Ephemeral(chat, receiver, number, *note)) if note else None


class Ephemerals:
    def __init__(
        self,
        settings: TelegramSettings,
        connection: Connection,
        messenger: Messenger,
        pace: Pace,
        notes: Notes,
    ) -> None:
        self._settings = settings
        self._connection = connection
        self._messenger = messenger
        self._pace = pace
        self._notes = notes
        # The note outlasts a restart, so that a group sees at most one probe a week.
        self._unsupported_note = f"no ephemeral messages at {settings.api_url}"
        self._trusted_until = self._avoided_until = 0.0
        self._breaks_at_probe = 0
        self._probing = asyncio.Lock()

    async def send(
        self, address: Address, part: Part, keyboard: InlineKeyboardMarkup | None
    ) -> str | None:
        """The part's id, or None if it cannot be sent this way. `address` names the receiver."""
        if not await self._is_safe(address):
            return None
        try:
            sent = await self._send(address, part, keyboard)
        except Rejected:
            return None
        if sent is None:
            return None
        self._notes.write(_note_name(*sent[:3]), sent[3:])
        return str(sent)

    async def rewrite(
        self, where: Ephemeral, part: Part, keyboard: InlineKeyboardMarkup | None
    ) -> bool:
        """False if it is gone. A picture stays as it is, and only its caption changes."""
        fields: dict[str, Any] = {"parse_mode": ParseMode.HTML, "reply_markup": keyboard}
        if where.is_picture:
            method, fields["caption"] = "editEphemeralMessageCaption", part.html
        else:
            method, fields["text"] = "editEphemeralMessageText", part.html
            fields["link_preview_options"] = LinkPreviewOptions(is_disabled=True)
        async with self._pace.turn(where.chat):
            return self._is_current(where) and await self._call(method, where, **fields)

    async def remove(self, where: Ephemeral) -> None:
        if self._is_current(where):
            await self._call("deleteEphemeralMessage", where)

    def _is_current(self, where: Ephemeral) -> bool:
        """False if its number has passed to a later post, which must be left alone."""
        return latest_part(self._notes, *where[:3]) in (None, str(where))

    async def _is_safe(self, address: Address) -> bool:
        if monotonic() < self._avoided_until or self._notes.read(self._unsupported_note):
            return False
        try:
            return await self._is_admin(address.chat) and await self._server_has_them(address)
        except RetryLater as failure:
            if failure.seconds:  # a rate limit leaves nothing in doubt
                raise
        except MaybeSent:  # the probe may stand in the group, and more should not pile up
            self._avoided_until = monotonic() + TRUST_SECONDS
        except SendError:
            pass
        return False

    async def _is_admin(self, chat: int) -> bool:
        """Only a bot that is an admin may send one in answer to an ordinary command."""
        me = int(TRAITS.own_id(self._settings))
        own = await self._connection.call(lambda bot: bot.get_chat_member(chat, me))
        return own.status == ChatMember.ADMINISTRATOR

    async def _server_has_them(self, address: Address) -> bool:
        async with self._probing:
            # After a break in the connection, another version of the server may be answering.
            breaks = self._connection.breaks
            if monotonic() < self._trusted_until and breaks == self._breaks_at_probe:
                return True
            if self._notes.read(self._unsupported_note):
                return False
            probe = await self._send(replace(address, reply_to=None, silent=True), PROBE, None)
            if probe is None:
                return False
            self._trusted_until, self._breaks_at_probe = monotonic() + TRUST_SECONDS, breaks
            with suppress(SendError):
                await self._call("deleteEphemeralMessage", probe)
            return True

    async def _send(
        self, address: Address, part: Part, keyboard: InlineKeyboardMarkup | None
    ) -> Ephemeral | None:
        """None if the server posted it in public, where it is then deleted."""
        assert address.receiver
        sent = await self._messenger.send(address, part, keyboard)
        if (number := ephemeral_number(sent)) is not None:
            date, is_picture = int(sent.date.timestamp()), int(part.png is not None)
            return Ephemeral(address.chat, address.receiver, number, date, is_picture)
        log.info("This Bot API server has no ephemeral messages, so direct chats are used")
        self._notes.write(self._unsupported_note, True)
        remove = partial(self._messenger.remove, address.chat, sent.id)
        await retry("Deleting a post that was not ephemeral", remove, on=RetryLater)
        return None

    async def _call(self, method: str, where: Ephemeral, **fields: Any) -> bool:
        """False if the message is gone."""
        fields |= {
            "chat_id": where.chat,
            "receiver_user_id": where.receiver,
            "ephemeral_message_id": where.number,
        }
        try:
            await self._connection.call(lambda bot: bot.do_api_request(method, fields))
        except Rejected as refusal:
            if refusal.says(*_GONE):
                return False
            if not refusal.says("message is not modified"):
                raise
        return True


def _note_name(chat: int, receiver: int, number: int) -> str:
    return f"ephemeral {chat} {receiver} {number}"
