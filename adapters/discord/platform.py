"""Discord, as the bot sees it."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from adapters.discord import doctor, ids, threads
from adapters.discord.calls import Calls
from adapters.discord.channels import Channels
from adapters.discord.client import Client
from adapters.discord.menus import menus
from adapters.discord.posting import Poster
from adapters.discord.settings import DiscordSettings
from adapters.discord.traits import TRAITS
from adapters.discord.translation import Place, place_of
from adapters.discord.transport import Rest, listen, log_in, prepare_library, send_errors
from adapters.platform import Finding, Host, Recall, RetryLater, nothing_stored
from adapters.threads import LaneName, NewLane, Obstacle
from engine.views import MessageRef, Post


class DiscordPlatform:
    name = ids.NAME
    prefix = TRAITS.prefix

    def __init__(self, settings: DiscordSettings, state_dir: Path) -> None:
        """Nothing is kept in `state_dir`: the stored messages are this platform's cursor."""
        self._settings = settings
        self._rest = Rest()
        self._calls = Calls(self._rest)
        self._poster = Poster(self._rest, self._calls)
        self._client: Client | None = None

    @property
    def connections(self) -> Sequence[str]:
        return [f"{ids.NAME}.{shard}" for shard in self._settings.shard_ids or [0]]

    def serves(self, room: str) -> bool:
        return self._settings.covers(ids.guild_of(room))

    async def run(self, host: Host) -> None:
        prepare_library(self._settings)
        client = Client(self._settings, host, self._calls, self._poster.deleted, self.send)
        try:
            async with client:
                await log_in(client, self._settings)
                with send_errors():
                    application = client.application_id or 0
                    # A `CommandTree` could publish these too, but would also take over their calls.
                    await client.http.bulk_upsert_global_commands(application, menus(host))
                async with self._rest.through(client):
                    self._client = client
                    client.tasks.start(client.intake.watch_admissions())
                    await self._listen(client)
        finally:
            self._client = None
            await client.tasks.cancel()

    async def send(self, post: Post) -> Sequence[str]:
        return await self._poster.send(post)

    async def edit(self, parts: Sequence[str], post: Post) -> Sequence[str]:
        return await self._poster.edit(parts, post)

    async def find_sent(self, post: Post, since: datetime) -> Sequence[str]:
        return await self._poster.find_sent(post, since)

    async def retract(self, parts: Sequence[str], post: Post) -> None:
        await self._poster.retract(parts, post)

    async def open_lane(self, new: NewLane) -> str | Obstacle:
        return await threads.start(self._rest, self._channels(), new)

    async def rename_lane(self, wanted: LaneName) -> bool:
        return await threads.rename(self._rest, wanted)

    async def is_admin(self, room: str, member: str) -> bool:
        return await self._channels().is_admin(room, member)

    async def can_read(self, room: str, member: str) -> bool:
        return await self._channels().can_read(room, member)

    async def gone(self, messages: Sequence[MessageRef]) -> set[str]:
        return await self._client.deletions.gone(messages) if self._client else set()

    def parse_link(self, text: str) -> MessageRef | None:
        link = ids.read_permalink(text)
        if link is None:
            return None
        guild, channel_id, message = link
        # A link does not say whether it names a channel or a thread; only the cache can.
        channel = self._client.channels.cached(guild, channel_id) if self._client else None
        place = place_of(channel) if channel else Place(ids.room_id(guild, channel_id))
        return MessageRef(place.room, str(message), place.lane)

    async def check(self, recall: Recall = nothing_stored) -> list[Finding]:
        return await doctor.check(self._settings)

    def _channels(self) -> Channels:
        if self._client is None:
            raise RetryLater("not connected to Discord")
        return self._client.channels

    async def _listen(self, client: Client) -> None:
        # The library swallows a cancellation that arrives while it reconnects. So it gets a task
        # of its own, which closing the client ends in any case.
        listening = asyncio.create_task(listen(client, self._settings))
        try:
            await asyncio.shield(listening)
        finally:
            listening.cancel()
            await client.close()
            listening.cancel()
            await asyncio.gather(listening, return_exceptions=True)
