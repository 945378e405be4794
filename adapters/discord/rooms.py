"""Keeps the bot's list of rooms in step with the channels that it can see."""

import logging
from collections.abc import Callable
from functools import partial

import discord

from adapters.discord import ids
from adapters.discord.channels import Channels, rights_in
from adapters.discord.intake import Intake
from adapters.discord.translation import Channel, Place, place_of, room_seen
from adapters.discord.transport import UNKNOWN_CHANNEL, Rejected
from adapters.platform import Host, Refused, RetryLater, SendError
from engine.backoff import retry

log = logging.getLogger(__name__)

BOT_KEY = "discord:bot"


class Rooms:
    def __init__(
        self, host: Host, channels: Channels, intake: Intake, covers: Callable[[int], bool]
    ) -> None:
        self.covers = covers  # false for the servers of other gateways' shards
        self._host = host
        self._channels = channels
        self._intake = intake
        self._hidden: set[str] = set()  # rooms whose messages do not reach the bot

    async def enter(self, guild: int | None, channel_id: int) -> Place | None:
        """Where an event happened, with its room announced; None for a direct chat."""
        if guild is None:
            return None
        try:
            return self.enter_channel(await self._channels.find(guild, channel_id))
        except SendError as error:
            log.warning("Discord: dropped an event of channel %s: %s", channel_id, error)
            return None

    def enter_channel(self, channel: Channel) -> Place | None:
        place = place_of(channel)
        if not self._intake.knows(place.room):
            seen = room_seen(channel)
            if seen is None:
                return None
            self._intake.see(seen)
        return place

    def review(self, channel: discord.abc.GuildChannel | discord.Thread) -> None:
        """Announce a channel that is new or changed, if the bot can see it."""
        if not isinstance(channel, Channel) or (seen := room_seen(channel)) is None:
            return
        if not rights_in(channel, channel.guild.me).view_channel:
            self._hidden.add(seen.room)
            return
        if seen.room in self._hidden:
            self._hidden.remove(seen.room)
            self._intake.fall_behind(seen.room)
        self._intake.see(seen)

    def review_server(self, guild: discord.Guild) -> None:
        for channel in guild.channels:
            self.review(channel)
        for thread in guild.threads:
            if thread.is_private():
                self.review(thread)

    async def find_missing_channels(self, guild: discord.Guild) -> None:
        """A stored room that Discord did not list is an archived private thread, or deleted."""
        for room in await self._intake.admitted_rooms():
            if ids.guild_of(room) != guild.id or self._channels.cached(*ids.address(room)):
                continue
            try:
                find = partial(self._channels.find, *ids.address(room))
                self.review(await retry("finding a channel", find, on=RetryLater))
            except Refused as error:
                if isinstance(error, Rejected) and error.code == UNKNOWN_CHANNEL:
                    self._intake.remove(room)

    async def find_missing_servers(self, client: discord.Client) -> None:
        """Report the servers that removed the bot while it was away."""
        stored = {ids.guild_of(room) for room in await self._intake.admitted_rooms()}
        missing = [
            guild for guild in filter(self.covers, stored) if client.get_guild(guild) is None
        ]
        bot = str(client.application_id)
        # Removal erases a server's messages, which starting with the wrong token must not do.
        if missing and await self._host.recall(BOT_KEY) != bot:
            log.warning("Discord: this token's bot is not in %d stored servers", len(missing))
            return
        await self._host.keep(BOT_KEY, bot)
        for guild in missing:
            self._intake.remove(ids.group_id(guild))
