"""Finds channels and threads by id, and says who may do what in them."""

import asyncio
from weakref import WeakValueDictionary

import discord
from cachetools import FIFOCache

from adapters.discord import ids
from adapters.discord.translation import Channel, Place, parent_of, place_of
from adapters.discord.transport import send_errors
from adapters.platform import Refused, RetryLater


def rights_in(channel: Channel, member: discord.Member) -> discord.Permissions:
    parent = parent_of(channel)
    return parent.permissions_for(member) if parent else discord.Permissions.none()


def administers(rights: discord.Permissions) -> bool:
    return rights.manage_guild or rights.administrator


class Channels:
    def __init__(self, client: discord.Client) -> None:
        self._client = client
        # The library forgets a thread once it is archived, yet its messages can still be deleted.
        self._archived: FIFOCache[int, discord.Thread] = FIFOCache(2000)
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._fetches: dict[tuple[int, str], asyncio.Task[discord.Member]] = {}

    def remember(self, thread: discord.Thread) -> None:
        self._archived[thread.id] = thread

    def forget(self, thread: int) -> None:
        self._archived.pop(thread, None)

    def forget_threads_of(self, parent: int) -> None:
        for thread in list(self._archived.values()):
            if thread.parent_id == parent:
                self.forget(thread.id)

    def cached(self, guild_id: int, channel_id: int) -> Channel | None:
        guild = self._client.get_guild(guild_id)
        if guild is None:
            return None
        channel = guild.get_channel_or_thread(channel_id)
        if channel is None and (thread := self._archived.get(channel_id)):
            if thread.guild.id != guild_id:
                return None
            thread.guild = guild  # each new session replaces the server's object
            return thread
        return channel if isinstance(channel, Channel) else None

    async def find(self, guild_id: int, channel_id: int) -> Channel:
        """Raises `SendError`. Calls for one channel return in order, so its events keep theirs."""
        async with self._turns.setdefault(channel_id, asyncio.Lock()):
            self._guild(guild_id)
            if channel := self.cached(guild_id, channel_id):
                return channel
            with send_errors():
                fetched = await self._client.fetch_channel(channel_id)
            if not isinstance(fetched, Channel) or fetched.guild.id != guild_id:
                raise Refused("not a channel of this server")
            if isinstance(fetched, discord.Thread):
                self.remember(fetched)
            return fetched

    async def place_elsewhere(self, channel_id: int) -> Place | None:
        """Fetch the place of a channel in another gateway's shard, of which nothing is cached."""
        with send_errors():
            fetched = await self._client.fetch_channel(channel_id)
        return place_of(fetched) if isinstance(fetched, Channel) else None

    async def is_admin(self, room: str, member_id: str) -> bool:
        try:
            member = await self.member(room, member_id)
        except Refused:
            return False
        return administers(member.guild_permissions)

    async def can_read(self, room: str, member_id: str) -> bool:
        try:
            member = await self.member(room, member_id)
            channel = await self.find(*ids.address(room))
            rights = rights_in(channel, member)
            if not (rights.view_channel and rights.read_message_history):
                return False
            if isinstance(channel, discord.VoiceChannel | discord.StageChannel):
                return rights.connect
            if isinstance(channel, discord.Thread) and channel.is_private():
                return rights.manage_threads or await self._is_in(channel, member)
        except Refused:
            return False
        return True

    def _guild(self, guild_id: int) -> discord.Guild:
        guild = self._client.get_guild(guild_id)
        if guild is None and self._client.is_ready():
            raise Refused("the bot is not in this server")
        if guild is None or guild.unavailable:
            raise RetryLater("the Discord server is not available yet")
        return guild

    async def member(self, room: str, member_id: str) -> discord.Member:
        """Fetched each time: without the members intent, changes of role are not announced."""
        if not member_id.isdecimal():
            raise Refused("a bridged author is no member")
        guild = self._guild(ids.guild_of(room))
        # Questions about several channels of one server at once share one request.
        if (key := (guild.id, member_id)) not in self._fetches:
            self._fetches[key] = asyncio.create_task(guild.fetch_member(int(member_id)))
            self._fetches[key].add_done_callback(lambda _: self._fetches.pop(key))
        with send_errors():
            return await asyncio.shield(self._fetches[key])

    async def _is_in(self, thread: discord.Thread, member: discord.Member) -> bool:
        with send_errors():
            return bool(await thread.fetch_member(member.id))
