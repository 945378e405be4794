"""Reads what was said before a server was admitted, or while the bot was away."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from functools import partial

import discord

from adapters.discord import ids
from adapters.discord.channels import Channels, rights_in
from adapters.discord.deletions import Deletions
from adapters.discord.translation import Channel, Place, place_of, spoken
from adapters.discord.transport import send_errors
from adapters.platform import RetryLater
from engine.backoff import retry
from engine.events import Command
from engine.messages import Message

PAGE = 100


class History:
    """`latest` is always the newest stored message of each lane. Calls may raise `Refused`."""

    def __init__(self, channels: Channels, deletions: Deletions, recent: int) -> None:
        self._channels = channels
        self._deletions = deletions
        self._recent = recent
        # Leaves most of Discord's 50 requests a second for answering commands.
        self._readers = asyncio.Semaphore(4)

    async def lanes(self, room: str, latest: Mapping[str, str]) -> list[str]:
        """The room's lanes that may hold something new."""
        channel = await self._readable(Place(room))
        if channel is None:
            return []
        if not isinstance(channel, discord.TextChannel | discord.ForumChannel):
            return [""]
        threads = list(channel.threads)
        if newest := _newest(latest, channel):
            archived = partial(self._archived_since, channel, newest)
            threads += await retry("listing archived threads", archived, on=RetryLater)
        return ["", *filter(None, (place_of(thread).lane for thread in threads))]

    async def pages(
        self, place: Place, latest: Mapping[str, str]
    ) -> AsyncIterator[list[Message | Command]]:
        """A lane's unread messages, oldest first."""
        channel = await self._readable(place)
        if channel is None or isinstance(channel, discord.ForumChannel):
            return
        after = ids.snowflake(latest.get(place.lane, ""), channel.id)
        if after is None and place.lane and 0 < _newest(latest, channel.guild) < channel.id:
            after = channel.id - 1  # a thread that began while the bot was away
        if after is None:
            recent = self._translate(await self._read(channel, self._recent), place)
            # Commands typed before the bot had anything stored were not meant for it.
            yield [said for said in reversed(recent) if latest or isinstance(said, Message)]
            return
        if channel.last_message_id and channel.last_message_id <= after:
            return
        while page := await self._read(channel, PAGE, discord.Object(after)):
            yield self._translate(page, place)
            if len(page) < PAGE:
                return
            after = page[-1].id

    async def _readable(self, place: Place) -> Channel | None:
        """Check the rights in the cache, as Discord bans an address that is refused too often."""
        find = partial(self._channels.find, *ids.address(*place))
        channel = await retry("finding a channel", find, on=RetryLater)
        return channel if rights_in(channel, channel.guild.me).read_message_history else None

    async def _read(
        self, channel: discord.abc.Messageable, limit: int, after: discord.Object | None = None
    ) -> list[discord.Message]:
        """Oldest first from `after`; without it, newest first from the end."""

        async def attempt() -> list[discord.Message]:
            async with self._readers:
                with send_errors():
                    return [each async for each in channel.history(limit=limit, after=after)]

        return await retry("reading history", attempt, on=RetryLater)

    async def _archived_since(
        self, channel: discord.TextChannel | discord.ForumChannel, message: int
    ) -> list[discord.Thread]:
        threads = []
        async with self._readers:
            with send_errors():
                async for thread in channel.archived_threads(limit=None):  # latest first
                    if thread.archive_timestamp < discord.utils.snowflake_time(message):
                        break
                    self._channels.remember(thread)
                    threads.append(thread)
        return threads

    def _translate(self, page: list[discord.Message], place: Place) -> list[Message | Command]:
        for message in page:
            self._deletions.saw(message.id)
        return [said for message in page if (said := spoken(message, place))]


def _newest(latest: Mapping[str, str], within: discord.abc.Snowflake) -> int:
    return max((ids.snowflake(each, within.id) or 0 for each in latest.values()), default=0)
