"""Reads the bans that the bot was not told of from a server's audit log."""

import logging
from functools import partial

import discord

from adapters.discord import ids
from adapters.discord.transport import send_errors
from adapters.platform import Host, Refused, RetryLater
from engine.backoff import retry
from engine.events import MemberBanned

log = logging.getLogger(__name__)

PAGE = 100


async def catch_up_on_bans(guild: discord.Guild, host: Host) -> None:
    """The log reaches back 45 days. A ban that is reported twice erases nothing more."""
    group = ids.group_id(guild.id)
    rooms = await retry("listing rooms", partial(host.rooms, ids.NAME))
    if group not in map(ids.group_of, rooms):
        return
    if not guild.me.guild_permissions.view_audit_log:
        log.warning("Discord: bans in %s may erase nothing; grant the bot View Audit Log", group)
        return
    key = f"{group}:last-ban"
    after = int(await retry("finding the last ban", partial(host.recall, key)) or 0)
    try:
        while page := await retry("reading bans", partial(_page, guild, after), on=RetryLater):
            bans = [
                MemberBanned(group, str(ban.target.id), ban.created_at)
                for ban in page
                if ban.target
            ]
            await retry("storing bans", partial(host.submit, bans))
            after = max(ban.id for ban in page)
            await retry("noting the last ban", partial(host.keep, key, str(after)))
            if len(page) < PAGE:
                return
    except Refused as error:
        log.warning("Discord: cannot read the bans of %s: %s", group, error)


async def _page(guild: discord.Guild, after: int) -> list[discord.AuditLogEntry]:
    """The oldest entries that follow `after`."""
    with send_errors():
        bans = guild.audit_logs(
            limit=PAGE,
            after=discord.Object(after),
            action=discord.AuditLogAction.ban,
            oldest_first=True,
        )
        return [ban async for ban in bans]
