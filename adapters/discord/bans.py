"""Reads the bans that the bot was not told of from a server's audit log."""

import logging
from functools import partial
from typing import Any, Final

import discord

from adapters.discord import ids
from adapters.discord.transport import send_errors
from adapters.platform import Host, Refused, RetryLater
from engine.backoff import retry
from engine.events import MemberBanned

log = logging.getLogger(__name__)

PAGE = 100
MEMBER_BAN_ADD: Final = 22  # the kind of entry


async def catch_up_on_bans(client: discord.Client, guild: discord.Guild, host: Host) -> None:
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
        while page := await retry(
            "reading bans", partial(_page, client, guild.id, after), on=RetryLater
        ):
            bans = [
                MemberBanned(group, ban["target_id"], discord.utils.snowflake_time(int(ban["id"])))
                for ban in page
                if ban["target_id"]
            ]
            await retry("storing bans", partial(host.submit, bans))
            after = max(int(ban["id"]) for ban in page)
            await retry("noting the last ban", partial(host.keep, key, str(after)))
            if len(page) < PAGE:
                return
    except Refused as error:
        log.warning("Discord: cannot read the bans of %s: %s", group, error)


async def _page(client: discord.Client, guild: int, after: int) -> list[Any]:
    """The oldest entries that follow `after`."""
    with send_errors():
        page = await client.http.get_audit_logs(
            guild, PAGE, after=after, action_type=MEMBER_BAN_ADD
        )
    return page["audit_log_entries"]
