"""Checks the token, the application's settings and the bot's rights, changing nothing."""

from collections.abc import AsyncIterator

import discord

from adapters.discord.settings import DiscordSettings
from adapters.discord.transport import (
    INTENT_FIX,
    TOKEN_FIX,
    checking_the_clock,
    log_in,
    prepare_library,
    send_errors,
)
from adapters.platform import Finding, SendError
from engine.errors import UserError

NEEDED = {
    "view_channel": "View Channels",
    "read_message_history": "Read Message History",
    "send_messages": "Send Messages",
    "send_messages_in_threads": "Send Messages in Threads",
    "attach_files": "Attach Files",
    "embed_links": "Embed Links",
    "view_audit_log": "View Audit Log",  # without it Discord reports no ban
}
FOR_PROMOTE = "create_public_threads"  # everything else works without it


async def check(settings: DiscordSettings) -> list[Finding]:
    prepare_library(settings)
    findings = []
    try:
        intents = discord.Intents(guilds=True)
        async with discord.Client(intents=intents, http_trace=checking_the_clock()) as client:
            await log_in(client, settings)
            with send_errors():
                async for finding in _examine(client):
                    findings.append(finding)
    except UserError:
        findings.append(Finding(False, "Discord rejected the token", TOKEN_FIX))
    except Exception as error:
        # A wrong `api_url` can answer anything, and only a `SendError` is safe to show.
        cause = str(error) if isinstance(error, SendError) else type(error).__name__
        fix = "check the network, and discord.api_url if it is set"
        findings.append(Finding(False, f"Discord could not be checked: {cause}", fix))
    return findings


async def _examine(client: discord.Client) -> AsyncIterator[Finding]:
    application = await client.application_info()
    yield Finding(True, f"The Discord token belongs to {client.user}")

    flags = application.flags
    if flags.gateway_message_content or flags.gateway_message_content_limited:
        yield Finding(True, "Message Content Intent is on")
    else:
        yield Finding(False, "Message Content Intent is off", INTENT_FIX)

    if application.interactions_endpoint_url:
        fix = "clear Interactions Endpoint URL on the developer portal's General Information page"
        yield Finding(False, "Slash commands are sent to a web address, not to this bot", fix)

    rights = discord.Permissions(**dict.fromkeys([*NEEDED, FOR_PROMOTE], True))
    invite = discord.utils.oauth_url(application.id, permissions=rights)
    # `fetch_guilds` would drop the permissions that Discord lists with each server.
    servers = await client.http.get_guilds(200)
    if not servers:
        yield Finding(False, "The bot is in no Discord server", f"invite it with {invite}")
        return
    for server in servers:
        granted = discord.Permissions(int(server.get("permissions", 0)))
        yield _rights(server["name"], granted, invite)
        if not (granted.administrator or getattr(granted, FOR_PROMOTE)):
            yield Finding(True, f"In {server['name']!r}, /promote needs Create Public Threads")
    yield Finding(True, f"Invite link: {invite}")


def _rights(server: str, rights: discord.Permissions, invite: str) -> Finding:
    missing = [label for name, label in NEEDED.items() if not getattr(rights, name)]
    if rights.administrator or not missing:
        return Finding(True, f"The bot has its permissions in {server!r}")
    fix = f"grant them to the bot's role, or invite it again with {invite}"
    harm = "" if rights.view_audit_log else ", so a ban may erase nothing"
    return Finding(False, f"In {server!r} the bot lacks {', '.join(missing)}{harm}", fix)
