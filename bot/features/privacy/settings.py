"""What follows when an admin changes `consent` or `retention_days`."""

from datetime import timedelta

from bot.core.commands.call import Call
from bot.core.feature import SettingChange
from bot.core.views.text import code, line
from engine.i18n import styled
from engine.views import Paragraph
from storage.erasure_log import Erasure


async def explain_consent(call: Call, change: SettingChange) -> list[Paragraph]:
    if change.value != "opt-in":
        return []
    optin, forget = code(f"{call.prefix}optin"), code(f"{call.prefix}forget room")
    return [
        line(styled("I now read only members who send {command}.", command=optin)),
        line(
            styled("Earlier messages stay until they expire, or until {command}.", command=forget)
        ),
    ]


async def erase_expired(call: Call, change: SettingChange) -> list[Paragraph]:
    """As a logged erasure, since a backup holds the old setting and would keep these messages."""
    now = call.core.clock()
    for old, new in change.rooms:
        cutoffs = {call.core.policy.cutoff(room, now) for room in (old, new)}
        if len(cutoffs) > 1:
            expired = Erasure(new.id, (new.id,), through=max(cutoffs) - timedelta.resolution)
            await call.core.eraser.erase(call.session, expired)
    return []
