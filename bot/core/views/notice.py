"""What a room is told when the bot begins to read it."""

from bot.core.views.text import bold, code, line
from bot.settings.room import RoomSettings
from engine.i18n import nstyled, styled
from engine.views import View


def notice(settings: RoomSettings, prefix: str) -> View:
    if settings.consent == "opt-in":
        whose = nstyled(
            "I read only members who send {optin}."
            " Their messages and names are stored, encrypted, for {count} day.",
            "I read only members who send {optin}."
            " Their messages and names are stored, encrypted, for {count} days.",
            settings.retention_days,
            optin=code(f"{prefix}optin"),
        )
    else:
        whose = nstyled(
            # Translators: follows "Unbraid sorts this chat into threads".
            "To do that I store messages and names, encrypted, for {count} day.",
            "To do that I store messages and names, encrypted, for {count} days.",
            settings.retention_days,
        )
    purpose = styled(
        "{bot} sorts this chat into threads: try {threads}.",
        bot=bold("Unbraid"),
        threads=code(f"{prefix}threads"),
    )
    way_out = styled(
        # Translators: "yours" and "them" are the reader's messages.
        "{optout} erases yours and stops me reading them. More: {privacy}, {help}",
        **{name: code(prefix + name) for name in ("optout", "privacy", "help")},
    )
    return View((line(purpose), line(whose), line(way_out)))
