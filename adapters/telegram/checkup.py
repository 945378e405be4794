"""Telegram's lines of `unbraid doctor`."""

from telegram import User

from adapters.clock import clock
from adapters.platform import Finding, SendError
from adapters.telegram.connection import BadToken, Connection
from adapters.telegram.settings import TelegramSettings

TOKEN_REJECTED = "Telegram rejected the token."
TOKEN_FIX = "Send /token to @BotFather, and put the answer in UNBRAID_TELEGRAM__TOKEN."


async def check(connection: Connection, settings: TelegramSettings) -> list[Finding]:
    try:
        me = await connection.call(lambda bot: bot.get_me())
    except BadToken:
        return [Finding(False, TOKEN_REJECTED, TOKEN_FIX)]
    except SendError as failure:
        fix = "Check this machine's network, and UNBRAID_TELEGRAM__API_URL if it is set."
        return [Finding(False, f"The token could not be checked: {failure}.", fix)]
    return [
        Finding(True, f"The token belongs to @{me.username}."),
        _privacy(me),
        await _webhook(connection, settings),
        _invitation(me),
    ]


def _privacy(me: User) -> Finding:
    if me.can_read_all_group_messages:
        return Finding(True, "Privacy mode is off, so the bot can read its groups.")
    return Finding(
        False,
        "Privacy mode is on, so the bot can read only the groups where it is an admin.",
        "Send /setprivacy to @BotFather and choose Disable, then add the bot to its groups again.",
    )


def _invitation(me: User) -> Finding:
    if me.can_join_groups is False:
        fix = "Send /setjoingroups to @BotFather and choose Enable."
        return Finding(False, "The bot cannot be added to groups.", fix)
    # Only an admin hears of bans and reactions, and /promote needs Manage Topics.
    link = f"https://t.me/{me.username}?startgroup&admin=manage_chat+manage_topics"
    return Finding(True, f"Add the bot to a group (/promote needs Topics turned on there): {link}")


async def _webhook(connection: Connection, settings: TelegramSettings) -> Finding:
    """Addresses are not shown, because people put tokens in them."""
    try:
        state = await connection.call(lambda bot: bot.get_webhook_info())
    except SendError as failure:
        # Polling does not depend on the answer.
        text = f"The webhook's state is unknown: {failure}."
        return Finding(False, text, "Try again.") if settings.webhook_url else Finding(True, text)
    if state.url and state.url != settings.webhook_url:
        return Finding(
            False,
            "Telegram sends this bot's updates to another webhook, which `unbraid run` will unset.",
            "If another program uses this token, make a new bot for Unbraid.",
        )
    if not state.url:
        mode = "set its webhook" if settings.webhook_url else "poll"
        return Finding(True, f"No webhook is set; `unbraid run` will {mode}.")
    failed = state.last_error_date
    if state.pending_update_count and failed and (clock() - failed).total_seconds() < 3600:
        return Finding(
            False,
            f"Telegram cannot deliver to the webhook: {state.last_error_message}",
            "Start the bot, and have your HTTPS proxy forward telegram.webhook_url to "
            f"{settings.webhook_host}:{settings.webhook_port}.",
        )
    return Finding(True, f"The webhook is set, and {state.pending_update_count} updates wait.")
