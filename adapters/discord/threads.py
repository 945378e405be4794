"""Starts a public thread on a message, and renames it."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Final

import discord

from adapters.discord import ids
from adapters.discord.channels import Channels, rights_in
from adapters.discord.transport import UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, Rejected, Rest
from adapters.platform import Refused
from adapters.threads import LaneName, NewLane, Obstacle

_ALREADY_STARTED = 160004
_OBSTACLES = {UNKNOWN_MESSAGE: Obstacle.ROOT_IS_GONE, 160006: Obstacle.TOO_MANY_THREADS}
_NAME_LENGTH = 100
_ARCHIVE_MINUTES: Final = 4320
_CLOCK_ERROR = timedelta(seconds=5)


async def start(rest: Rest, channels: Channels, new: NewLane) -> str | Obstacle:
    """A thread has its message's id, and a message has one at most. So a repeat makes no second."""
    guild, parent = ids.address(new.room)
    if (root := ids.snowflake(new.root, parent)) is None:
        return Obstacle.ROOT_IS_GONE
    try:
        if await _own_thread(rest, root):
            return new.root
        if obstacle := await _obstacle(channels, guild, parent, new):
            return obstacle
        async with rest.client() as client:
            channel = client.get_partial_messageable(parent, guild_id=guild)
            await channel.get_partial_message(root).create_thread(
                name=_inert(new.name), auto_archive_duration=_ARCHIVE_MINUTES
            )
    except Rejected as error:
        if error.code != _ALREADY_STARTED:
            return _OBSTACLES.get(error.code, Obstacle.REFUSED)
    except Refused:
        return Obstacle.REFUSED
    return new.root


async def rename(rest: Rest, wanted: LaneName) -> bool:
    """A thread that a member had started on the same message keeps its name."""
    _, thread = ids.address(wanted.room, wanted.lane)
    if found := await _own_thread(rest, thread):
        if found.name != (name := _inert(wanted.name)):
            async with rest.client():
                await found.edit(name=name, archived=False)
        await _remove_notice(rest, found, wanted.since)
    return True  # Discord announces the deletion of a thread


async def _own_thread(rest: Rest, thread: int) -> discord.Thread | None:
    try:
        async with rest.client() as client:
            found = await client.fetch_channel(thread)
            if not isinstance(found, discord.Thread) or client.user is None:
                return None
            return found if found.owner_id == client.user.id else None
    except Rejected as error:
        if error.code != UNKNOWN_CHANNEL:
            raise
        return None


async def _obstacle(channels: Channels, guild: int, parent: int, new: NewLane) -> Obstacle | None:
    channel = await channels.find(guild, parent)
    if not isinstance(channel, discord.TextChannel):
        return Obstacle.NOT_A_TEXT_CHANNEL
    if new.member is not None:
        member = await channels.member(new.room, new.member)
        if not rights_in(channel, member).create_public_threads:
            return Obstacle.MEMBER_LACKS_CREATE_THREADS
    own = rights_in(channel, channel.guild.me)
    if not own.create_public_threads:
        return Obstacle.BOT_LACKS_CREATE_THREADS
    return None if own.send_messages_in_threads else Obstacle.BOT_LACKS_SEND_IN_THREADS


async def _remove_notice(rest: Rest, thread: discord.Thread, since: datetime) -> None:
    """Discord announces a thread on an older message in the channel, with the name it had then."""
    after = (thread.created_at or since) - _CLOCK_ERROR
    with suppress(Rejected):
        async with rest.client() as client:
            channel = client.get_partial_messageable(thread.parent_id)
            async for message in channel.history(limit=100, after=after):
                announces = message.type is discord.MessageType.thread_created
                if announces and message.reference and message.reference.channel_id == thread.id:
                    await message.delete()


def _inert(name: str) -> str:
    """The name also appears in Discord's own notices, for which mentions cannot be turned off."""
    return name.replace("@", "@\N{ZERO WIDTH SPACE}")[:_NAME_LENGTH].rstrip()
