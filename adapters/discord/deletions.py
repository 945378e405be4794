"""Finds the messages that were deleted while the bot was not listening."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import discord

from adapters.discord import ids
from adapters.discord.channels import Channels, rights_in
from adapters.discord.recent import Recent
from adapters.discord.tasks import Tasks
from adapters.discord.translation import Place
from adapters.discord.transport import UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, Rejected, send_errors
from adapters.platform import SendError
from engine.views import MessageRef

PATIENCE = 1.0  # seconds; a slower check goes on, and serves the next caller
PAGES_PER_CHECK = 3


class Deletions:
    """A message seen on this connection needs no check, since its deletion would be announced."""

    def __init__(self, channels: Channels, tasks: Tasks) -> None:
        self._channels = channels
        self._tasks = tasks
        self._exists: Recent[int, bool] = Recent(50_000)

    def saw(self, message: int) -> None:
        self._exists[message] = True

    def doubt_all(self) -> None:
        self._exists.clear()

    async def gone(self, messages: Sequence[MessageRef]) -> set[str]:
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
            await asyncio.wait(checks, timeout=PATIENCE)
        return {name for name, number in numbers.items() if self._exists.get(number) is False}

    async def _check(self, place: Place, messages: list[int]) -> None:
        try:
            channel = await self._channels.find(*ids.address(*place))
            readable = rights_in(channel, channel.guild.me).read_message_history
            if readable and not isinstance(channel, discord.ForumChannel):
                await self._check_pages(channel, sorted(messages))
        except SendError as error:
            if isinstance(error, Rejected) and error.code == UNKNOWN_CHANNEL:
                self._exists.update(dict.fromkeys(messages, False))

    async def _check_pages(self, channel: discord.abc.Messageable, messages: list[int]) -> None:
        """A conversation's messages lie close together, so one page vouches for most of them."""
        for _ in range(PAGES_PER_CHECK):
            if not messages:
                return
            with send_errors():
                start = discord.Object(messages[0] - 1)
                page = [message.id async for message in channel.history(after=start, limit=100)]
            self._exists.update(dict.fromkeys(page, True))
            end = page[-1] if len(page) == 100 else messages[-1]
            for missing in [each for each in messages if each <= end and each not in page]:
                await self._confirm(channel, missing)
            messages = [each for each in messages if each > end]

    async def _confirm(self, channel: discord.abc.Messageable, message: int) -> None:
        """Erasure is final, and a page is also empty when the right to read has just been lost."""
        try:
            with send_errors():
                await channel.fetch_message(message)
        except Rejected as error:
            if error.code != UNKNOWN_MESSAGE:
                raise
            self._exists[message] = False
