"""Answers through an interaction: the only way to show a message to one member in a channel."""

import asyncio
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from datetime import timedelta
from typing import Any

import discord
from cachetools import FIFOCache

from adapters.clock import clock
from adapters.discord import ids
from adapters.discord.rendering import Part
from adapters.discord.transport import Rejected, Rest, Unconfirmed
from adapters.platform import MaybeSent, RetryLater, SendError

LIFETIME = timedelta(minutes=14, seconds=30)  # Discord allows 15 minutes
CLEAR_AFTER = 30.0  # seconds for which an unanswered call shows "thinking"

_ORIGINAL = "/messages/@original"


@dataclass(frozen=True, slots=True)
class Call:
    """An acknowledged interaction. Its handle holds all of it, and so survives a restart."""

    id: int
    member: str
    private: bool  # whatever answers it is ephemeral
    pressed: str  # for a button, the part that holds it
    token: str = field(repr=False)

    @property
    def handle(self) -> str:
        return " ".join(map(str, astuple(self)))

    @classmethod
    def from_handle(cls, handle: str) -> "Call":
        number, member, private, pressed, token = handle.split(" ")
        return cls(int(number), member, private == "True", pressed, token)

    @property
    def expired(self) -> bool:
        return clock() - discord.utils.snowflake_time(self.id) > LIFETIME


@dataclass
class _Placeholder:
    """The "thinking" message that deferring a command leaves in the channel."""

    showing: bool | None = None  # None for a call from before a restart
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Calls:
    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        self._placeholders: FIFOCache[int, _Placeholder] = FIFOCache(10_000)
        # The call that last wrote each part.
        self._writers: FIFOCache[str, Call] = FIFOCache(10_000)

    def deferred(self, call: Call) -> None:
        self._placeholders[call.id] = _Placeholder(showing=True)

    async def clear_if_unanswered(self, call: Call) -> None:
        placeholder = self._placeholders[call.id]
        await asyncio.sleep(CLEAR_AFTER)
        async with placeholder.turn:
            if placeholder.showing:
                with suppress(SendError):
                    await self._clear(call, placeholder)

    async def dismiss(self, call: Call) -> None:
        """End the "thinking" of a call that was answered elsewhere."""
        placeholder = self._placeholders.setdefault(call.id, _Placeholder())
        async with placeholder.turn:
            if placeholder.showing is not False:
                with suppress(SendError):
                    await self._clear(call, placeholder)

    async def answer(self, call: Call, part: Part, channel: int, *, private: bool) -> str:
        """Post one part and return its id."""
        private = private or call.private
        placeholder = self._placeholders.setdefault(call.id, _Placeholder())
        async with placeholder.turn:
            original = None
            if placeholder.showing is None:
                original = None if call.pressed else await self._original(call)
                loading = discord.MessageFlags.loading.flag
                placeholder.showing = bool(original and original["flags"] & loading)
            if placeholder.showing and private != call.private:
                # Whatever first follows a public deferral is public, even if it asks not to be.
                await self._clear(call, placeholder)
            if placeholder.showing:
                message = await self._fill(call, part, channel)
                placeholder.showing = False
            elif (
                original and private == call.private and original["content"] == part.content.strip()
            ):
                message = original  # the last run ended before it could record this
            else:
                message = await self._follow_up(call, part, channel, private)
        posted = ids.part_id(int(message["id"]), ephemeral=private)
        self._writers[posted] = call
        return posted

    def owner(self, posted: str, call: Call | None) -> Call | None:
        """A live call that may change this part. An ephemeral one can be reached no other way."""
        if call and call.pressed == posted:
            return call
        writer = self._writers.get(posted)
        if writer and not writer.expired:
            return writer
        # After a restart, the handle that the post was sent with is the one to try.
        return call if call and not call.pressed and ids.is_ephemeral(posted) else None

    async def change(self, call: Call, posted: str, part: Part | None) -> None:
        """Replace a part's content, or delete it."""
        path = _ORIGINAL if posted == call.pressed else f"/messages/{ids.message_of(posted)}"
        if part is None:
            await self._rest.webhook("DELETE", call.token, path)
        else:
            await self._rest.webhook("PATCH", call.token, path, part.body())
            self._writers[posted] = call

    async def _original(self, call: Call) -> Any:
        try:
            return await self._rest.webhook("GET", call.token, _ORIGINAL)
        except Rejected:
            return None

    async def _fill(self, call: Call, part: Part, channel: int) -> Any:
        try:
            return await self._rest.webhook("PATCH", call.token, _ORIGINAL, part.body())
        except Rejected as error:
            if error.status != 404:
                raise
        # A moderator deleted the placeholder.
        return await self._follow_up(call, part, channel, call.private)

    async def _clear(self, call: Call, placeholder: _Placeholder) -> None:
        # Editing is what ends a deferral; only then does a follow-up choose its own audience.
        await self._rest.webhook("PATCH", call.token, _ORIGINAL, Part("…").body())
        placeholder.showing = False
        with suppress(SendError):
            await self._rest.webhook("DELETE", call.token, _ORIGINAL)

    async def _follow_up(self, call: Call, part: Part, channel: int, private: bool) -> Any:
        try:
            return await self._rest.webhook("POST", call.token, body=part.body(ephemeral=private))
        except Unconfirmed as error:
            # Follow-ups are not idempotent, so look in the channel to see whether this one arrived.
            if private:
                raise MaybeSent(str(error)) from None
            return await self._find(call, part, channel)

    async def _find(self, call: Call, part: Part, channel: int) -> Any:
        try:
            async with self._rest.client() as client:
                history = client.get_partial_messageable(channel).history(limit=100)
                messages = [message async for message in history]
        except SendError as error:
            raise MaybeSent(str(error)) from None
        if not messages:  # the bot may not read this channel's history
            raise MaybeSent("Discord did not confirm the answer")
        for message in messages:
            answers = message.interaction_metadata and message.interaction_metadata.id == call.id
            is_new = str(message.id) not in self._writers
            if answers and is_new and message.content == part.content.strip():
                return {"id": message.id}
        raise RetryLater("the answer did not reach Discord")
