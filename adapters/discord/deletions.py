"""Finds the messages that were deleted or edited while the bot was not listening."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import discord
from cachetools import FIFOCache

from adapters.discord import ids
from adapters.discord.channels import Channels, rights_in
from adapters.discord.translation import Place, edited
from adapters.discord.transport import UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, Rejected, send_errors
from adapters.platform import Host, SendError
from engine.backoff import retry
from engine.events import Deleted, Event
from engine.tasks import Tasks
from engine.views import MessageRef

TIMEOUT = 30.0  # seconds; a slower check goes on, and serves the next caller
REVIEWED = 1000  # of a room's newest messages, after a gap


class Deletions:
    """A message seen on this connection needs no check, since a change to it would be announced."""

    def __init__(self, host: Host, channels: Channels, tasks: Tasks) -> None:
        self._host = host
        self._channels = channels
        self._tasks = tasks
        self._exists: FIFOCache[int, bool] = FIFOCache(50_000)
        self._reviewing = asyncio.Lock()  # one room at a time leaves the rate limit to commands

    def saw(self, message: int) -> None:
        self._exists[message] = True

    def invalidate_all(self) -> None:
        self._exists.clear()

    async def review(self, room: str) -> None:
        """Check the newest messages after an outage. Older ones are checked when quoted."""
        async with self._reviewing:
            stored = await retry("listing messages", partial(self._host.recent, room, REVIEWED))
            if gone := await self.gone(stored, patience=None):
                await self._submit([Deleted(room, tuple(sorted(gone)))])

    async def gone(
        self, messages: Sequence[MessageRef], patience: float | None = TIMEOUT
    ) -> set[str]:
        """Edits that turn up are submitted before this returns."""
        unknown: defaultdict[Place, list[int]] = defaultdict(list)
        numbers: dict[str, int] = {}
        for message in messages:
            with suppress(SendError, ValueError):
                _, channel = ids.address(message.room, message.lane)
                if number := ids.snowflake(message.id, channel):
                    numbers[message.id] = number
                    if number not in self._exists:
                        unknown[Place(message.room, message.lane)].append(number)
        if checks := [self._tasks.start(self._check(*item)) for item in unknown.items()]:
            await asyncio.wait(checks, timeout=patience)
        return {name for name, number in numbers.items() if self._exists.get(number) is False}

    async def _check(self, place: Place, messages: list[int]) -> None:
        try:
            channel = await self._channels.find(*ids.address(*place))
            readable = rights_in(channel, channel.guild.me).read_message_history
            if readable and not isinstance(channel, discord.ForumChannel):
                await self._check_pages(channel, place, sorted(messages))
        except SendError as error:
            if isinstance(error, Rejected) and error.code == UNKNOWN_CHANNEL:
                self._exists.update(dict.fromkeys(messages, False))

    async def _check_pages(
        self, channel: discord.abc.Messageable, place: Place, messages: list[int]
    ) -> None:
        """Check by pages of history, since one page usually covers most of a conversation."""
        while messages:
            with send_errors():
                start = discord.Object(messages[0] - 1)
                read = [message async for message in channel.history(after=start, limit=100)]
            unchecked = (message for message in read if message.id not in self._exists)
            await self._submit([edit for message in unchecked if (edit := edited(message, place))])
            page = [message.id for message in read]
            self._exists.update(dict.fromkeys(page, True))
            end = page[-1] if len(page) == 100 else messages[-1]
            for missing in [each for each in messages if each <= end and each not in page]:
                await self._confirm(channel, missing)
            messages = [each for each in messages if each > end]

    async def _submit(self, events: Sequence[Event]) -> None:
        if events:
            await retry("storing changes", partial(self._host.submit, events))

    async def _confirm(self, channel: discord.abc.Messageable, message: int) -> None:
        """Fetch the message itself, as a page is also empty if the right to read was lost."""
        try:
            with send_errors():
                await channel.fetch_message(message)
        except Rejected as error:
            if error.code != UNKNOWN_MESSAGE:
                raise
            self._exists[message] = False
