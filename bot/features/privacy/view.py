"""What the bot tells a room about its data."""

from bot.core.views.text import bold, code, counted, line
from bot.settings.room import RoomSettings
from engine.views import View


def privacy_view(settings: RoomSettings, prefix: str, caller_is_read: bool) -> View:
    whose = "members who opted in" if settings.consent == "opt-in" else "all who have not opted out"
    return View(
        (
            line(bold("Privacy")),
            line(
                f"I store the messages of {whose}: text, name, time, reactions and who answers"
                f" whom, for {counted(settings.retention_days, 'day')}. Of other messages I keep"
                " only the id, the time and what they reply to."
            ),
            line(
                "Text and names are encrypted, and go to no outside service. Whoever runs this"
                " bot holds the key and can read them, even if this chat is end-to-end encrypted."
            ),
            line("Your messages are ", bold("read" if caller_is_read else "not read"), " here."),
            line(code(f"{prefix}forget"), " erases your messages or, as a reply, only that one."),
            line(
                code(f"{prefix}optout"),
                " erases them and stops me reading new ones, until you send ",
                code(f"{prefix}optin"),
                ".",
            ),
        )
    )
