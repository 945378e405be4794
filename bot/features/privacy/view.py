"""What the bot tells a room about its data."""

from bot.core.views.text import bold, code, line
from bot.settings.room import RoomSettings
from engine.i18n import _, ngettext, styled
from engine.views import View


def privacy_view(settings: RoomSettings, prefix: str, caller_is_read: bool) -> View:
    if settings.consent == "opt-in":
        whose = _(
            "I store the messages of members who opted in: text, name, time, reactions and who"
            " answers whom."
        )
    else:
        whose = _(
            "I store the messages of all who have not opted out: text, name, time, reactions and"
            " who answers whom."
        )
    kept = ngettext(
        "I keep them for {count} day.", "I keep them for {count} days.", settings.retention_days
    )
    others = _("Of other messages I keep only the id, the time and what they reply to.")
    subscribers = _("If you subscribe, I keep your id and what I told you until you stop.")
    safety = _(
        "Text and names are encrypted, and go to no outside service. Whoever runs this"
        " bot holds the key and can read them, even if this chat is end-to-end encrypted."
    )
    own = (
        _("Your messages are read here.")
        if caller_is_read
        else _("Your messages are not read here.")
    )
    forget = styled(
        "{forget} erases your messages or, as a reply, only that one.",
        forget=code(f"{prefix}forget"),
    )
    optout = styled(
        # Translators: "them" are the reader's messages.
        "{optout} erases them and stops me reading new ones, until you send {optin}.",
        optout=code(f"{prefix}optout"),
        optin=code(f"{prefix}optin"),
    )
    stored = line(f"{whose} {kept} {others} {subscribers}")
    title, state = line(bold(_("Privacy"))), line(bold(own))
    return View((title, stored, line(safety), state, line(forget), line(optout)))
