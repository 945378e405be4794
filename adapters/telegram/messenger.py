"""Sends, rewrites and removes single Telegram messages."""

from base64 import b64decode
from dataclasses import dataclass
from typing import Any

from telegram import (
    Bot,
    InlineKeyboardMarkup,
    InputMediaDocument,
    InputMediaPhoto,
    LinkPreviewOptions,
    Message,
    ReplyParameters,
)
from telegram.constants import ParseMode

from adapters.platform import RetryLater
from adapters.telegram.connection import Connection, NotFound, Rejected
from adapters.telegram.pacing import Pace
from adapters.telegram.rendering import Part

# How Telegram words two refusals of an edit.
MISSING = ("message to edit not found", "message_id_invalid")
IS_PICTURE = "no text in the message"

_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)
_FILE_NAME = "picture.png"
_BLANK_TEXT = Part("<i>Removed.</i>")
_ONE_PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="
)
_BLANK_PICTURE = Part(_BLANK_TEXT.html, b64decode(_ONE_PIXEL))


@dataclass(frozen=True, slots=True)
class Address:
    chat: int
    topic: int | None = None
    reply_to: int | None = None
    receiver: int | None = None  # of an ephemeral message; only `Ephemerals` may send to one
    silent: bool = False


class Messenger:
    def __init__(self, connection: Connection, pace: Pace) -> None:
        self._connection = connection
        self._pace = pace

    async def send(
        self, address: Address, part: Part, keyboard: InlineKeyboardMarkup | None = None
    ) -> Message:
        options: dict[str, Any] = {
            "chat_id": address.chat,
            "message_thread_id": address.topic,
            "parse_mode": ParseMode.HTML,
            "reply_markup": keyboard,
        }
        if address.silent:
            options["disable_notification"] = True
        if address.receiver:
            ephemeral = {"receiver_user_id": address.receiver}
            options["api_kwargs"] = {"ephemeral_message_parameters": ephemeral}
        if address.reply_to:
            options["reply_parameters"] = ReplyParameters(
                address.reply_to, allow_sending_without_reply=True
            )

        async def method(bot: Bot) -> Message:
            if part.png is None:
                return await bot.send_message(
                    text=part.html, link_preview_options=_NO_PREVIEW, **options
                )
            options.update(caption=part.html, filename=_FILE_NAME)
            if part.fits_photo:
                return await bot.send_photo(photo=part.png, **options)
            return await bot.send_document(document=part.png, **options)

        try:
            async with self._pace.turn(address.chat):
                return await self._connection.call(method, repeatable=False)
        except NotFound as failure:
            raise RetryLater(str(failure)) from None

    async def rewrite(
        self, chat: int, message: int, part: Part, keyboard: InlineKeyboardMarkup | None = None
    ) -> None:
        """Without a keyboard, Telegram takes the old one away."""
        options: dict[str, Any] = {"chat_id": chat, "message_id": message, "reply_markup": keyboard}

        async def method(bot: Bot) -> object:
            if part.png is None:
                return await bot.edit_message_text(
                    part.html,
                    parse_mode=ParseMode.HTML,
                    link_preview_options=_NO_PREVIEW,
                    **options,
                )
            kind = InputMediaPhoto if part.fits_photo else InputMediaDocument
            media = kind(
                part.png, caption=part.html, parse_mode=ParseMode.HTML, filename=_FILE_NAME
            )
            return await bot.edit_message_media(media, **options)

        try:
            async with self._pace.turn(chat):
                await self._connection.call(method)
        except Rejected as refusal:
            if not refusal.says("message is not modified"):
                raise

    async def remove(self, chat: int, message: int) -> None:
        """After 48 hours a bot may no longer delete its message, but may still blank it."""
        try:
            await self._connection.call(lambda bot: bot.delete_message(chat, message))
        except Rejected as refusal:
            if not refusal.says("message to delete not found"):
                await self._blank(chat, message, _BLANK_TEXT)

    async def _blank(self, chat: int, message: int, blank: Part) -> None:
        try:
            await self.rewrite(chat, message, blank)
        except Rejected as refusal:
            if refusal.says(IS_PICTURE) and blank is _BLANK_TEXT:
                await self._blank(chat, message, _BLANK_PICTURE)
            elif not refusal.says(*MISSING):
                raise
