"""The gateway client: routes each of Discord's events to the part that translates it."""

import sys
from collections.abc import Container, Iterable
from contextlib import suppress
from typing import Any

import discord

from adapters.clock import clock
from adapters.direct import Send, converse
from adapters.discord import ids, translation
from adapters.discord.bans import catch_up_on_bans
from adapters.discord.calls import Calls
from adapters.discord.channels import Channels
from adapters.discord.deletions import Deletions
from adapters.discord.history import History
from adapters.discord.intake import Intake
from adapters.discord.interactions import Interactions
from adapters.discord.rooms import Rooms
from adapters.discord.settings import DiscordSettings
from adapters.discord.transport import checking_the_clock, send_errors
from adapters.platform import Host, SendError
from engine.events import Deleted, LaneRemoved, MemberBanned, Reacted
from engine.tasks import Tasks, log_failure

INTENTS = discord.Intents(
    guilds=True,
    guild_messages=True,
    dm_messages=True,
    guild_reactions=True,
    message_content=True,
    moderation=True,
)


class Client(discord.AutoShardedClient):
    """One run's connection.

    The library starts a task for each event, in order. To keep that order, a handler awaits
    nothing but `Rooms.enter` before it queues its event. The raw events are used because the
    ordinary ones cover only cached messages.
    """

    def __init__(
        self,
        settings: DiscordSettings,
        host: Host,
        calls: Calls,
        own_deletions: Container[int],
        send: Send,
    ) -> None:
        super().__init__(
            intents=INTENTS,
            allowed_mentions=discord.AllowedMentions.none(),
            shard_ids=settings.shard_ids,  # type: ignore[arg-type]  # None stands for all
            shard_count=settings.shard_count,
            max_messages=None,
            http_trace=checking_the_clock(),
            max_ratelimit_timeout=30,
            guild_ready_timeout=0.1,  # servers are handled one by one, whenever they arrive
        )
        self._host, self._send = host, send
        self.tasks = Tasks()
        self.channels = Channels(self)
        self.deletions = Deletions(host, self.channels, self.tasks)
        history = History(self.channels, self.deletions, settings.history_messages)
        self.intake = Intake(host, history, self.tasks, self.channels.can_read)
        self._rooms = Rooms(host, self.channels, self.intake, settings.covers)
        self._interactions = Interactions(
            host, calls, self.channels, self._rooms, self.intake, self.tasks, send
        )
        self._own_deletions = own_deletions

    async def on_error(self, event_method: str, /, *args: Any, **kwargs: Any) -> None:
        if error := sys.exception():
            log_failure(event_method, error)

    # Sessions and servers

    async def on_shard_connect(self, shard_id: int) -> None:
        """A new session, unlike a resumed one, does not replay what was missed."""
        self.deletions.invalidate_all()
        for guild in self.guilds:
            if guild.shard_id == shard_id:
                self.intake.fall_behind(ids.group_id(guild.id))

    async def on_ready(self) -> None:
        self.tasks.start(self._rooms.find_missing_servers(self))

    async def on_guild_available(self, guild: discord.Guild) -> None:
        self.intake.fall_behind(ids.group_id(guild.id))
        self._rooms.review_server(guild)
        self.tasks.start(self._rooms.find_missing_channels(guild))
        self.tasks.start(self._review_gap(guild))

    on_guild_join = on_guild_available

    async def on_guild_unavailable(self, guild: discord.Guild) -> None:
        self.deletions.invalidate_all()

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self.intake.remove(ids.group_id(guild.id))

    async def on_guild_update(self, before: discord.Guild, after: discord.Guild) -> None:
        self._rooms.review_server(after)

    async def on_guild_role_update(self, before: discord.Role, after: discord.Role) -> None:
        if before.permissions != after.permissions:
            self._rooms.review_server(after.guild)
            if after in after.guild.me.roles:
                self._read_bans_if_newly_allowed(before.permissions, after.guild)

    async def on_guild_role_create(self, role: discord.Role) -> None:
        self._rooms.review_server(role.guild)

    async def on_guild_role_delete(self, role: discord.Role) -> None:
        self._rooms.review_server(role.guild)

    async def on_member_update(self, before: discord.Member, after: discord.Member) -> None:
        """Without the members intent, this is only ever about the bot itself."""
        self._rooms.review_server(after.guild)
        self._read_bans_if_newly_allowed(before.guild_permissions, after.guild)

    async def on_member_ban(self, guild: discord.Guild, user: discord.abc.User) -> None:
        self.intake.ban(MemberBanned(ids.group_id(guild.id), str(user.id), clock.at_latest()))

    async def _review_gap(self, guild: discord.Guild) -> None:
        """Look for missed bans, edits and deletions, since history shows only the new messages."""
        rooms = await self.intake.admitted_rooms()
        await catch_up_on_bans(guild, self._host)
        for room in rooms:
            if ids.guild_of(room) == guild.id:
                await self.deletions.review(room)

    def _read_bans_if_newly_allowed(self, old: discord.Permissions, guild: discord.Guild) -> None:
        if guild.me.guild_permissions.view_audit_log and not old.view_audit_log:
            self.tasks.start(catch_up_on_bans(guild, self._host))

    # Channels and threads

    async def on_guild_channel_create(self, channel: discord.abc.GuildChannel) -> None:
        self._rooms.review(channel)

    async def on_guild_channel_update(
        self, before: discord.abc.GuildChannel, after: discord.abc.GuildChannel
    ) -> None:
        self._rooms.review(after)
        for thread in after.guild.threads:
            if thread.parent_id == after.id and thread.is_private():
                self._rooms.review(thread)

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        if isinstance(channel, translation.Channel):
            self.intake.remove(translation.place_of(channel).room)
            # Its archived private threads go with it, unannounced.
            self.channels.forget_threads_of(channel.id)
            self.tasks.start(self._rooms.find_missing_channels(channel.guild))

    async def on_thread_create(self, thread: discord.Thread) -> None:
        if (place := self._rooms.enter_channel(thread)) and place.lane:
            self.intake.open_lane(place)

    async def on_thread_join(self, thread: discord.Thread) -> None:
        self._rooms.review(thread)

    async def on_thread_update(self, before: discord.Thread, after: discord.Thread) -> None:
        self.channels.remember(after)
        self._rooms.review(after)
        if before.name != after.name and isinstance(after.parent, discord.ForumChannel):
            await self._retitle(after)

    async def _retitle(self, post: discord.Thread) -> None:
        if not self._rooms.enter_channel(post):
            return
        time = clock.at_latest()
        with suppress(SendError), send_errors():  # its first message may have been deleted
            first = await post.fetch_message(post.id)
            place = self._rooms.enter_channel(post)
            if place and (edit := translation.edited(first, place, time)):
                self.intake.put(edit)

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        self.channels.forget(event.thread_id)
        if event.thread_type is discord.ChannelType.private_thread:
            self.intake.remove(ids.room_id(event.guild_id, event.thread_id))
            return
        parent = self.channels.cached(event.guild_id, event.parent_id)
        if parent and (place := self._rooms.enter_channel(parent)):
            self.intake.put(LaneRemoved(place.room, str(event.thread_id)))

    # Messages

    async def on_message(self, message: discord.Message) -> None:
        clock.witness(ids.NAME, message.created_at, live=True)
        self.deletions.saw(message.id)
        if message.guild is None:
            if call := translation.direct_call(message):
                self.tasks.start(converse(self._host, call, self._send))
            return
        place = await self._rooms.enter(message.guild.id, message.channel.id)
        if place and (said := translation.spoken(message, place)):
            self.intake.put(said)
        elif place and (pin := translation.pinned(message, place)):
            self.intake.put(pin)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        place = await self._rooms.enter(event.guild_id, event.channel_id)
        if place and (edit := translation.edited(event.message, place)):
            self.intake.put(edit)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._deleted(event.guild_id, event.channel_id, [event.message_id])

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        await self._deleted(event.guild_id, event.channel_id, event.message_ids)

    async def on_raw_reaction_add(self, event: discord.RawReactionActionEvent) -> None:
        place = await self._rooms.enter(event.guild_id, event.channel_id)
        if place and self.user and event.user_id != self.user.id:
            emoji = f":{event.emoji.name}:" if event.emoji.id else event.emoji.name
            added = event.event_type == "REACTION_ADD"
            target, author = str(event.message_id), str(event.user_id)
            self.intake.put(Reacted(place.room, target, author, emoji, added))

    on_raw_reaction_remove = on_raw_reaction_add

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        clock.witness(ids.NAME, interaction.created_at, live=True)
        await self._interactions.receive(interaction)

    async def _deleted(self, guild: int | None, channel: int, messages: Iterable[int]) -> None:
        # A part that the bot dropped from a shortened post must not pass for the post's deletion.
        deleted = tuple(str(each) for each in sorted(messages) if each not in self._own_deletions)
        if deleted and (place := await self._rooms.enter(guild, channel)):
            self.intake.put(Deleted(place.room, deleted))
