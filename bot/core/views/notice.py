"""What a room is told when the bot begins to read it."""

from bot.core.views.text import bold, code, counted, line
from bot.settings.room import RoomSettings
from engine.views import View


def notice(settings: RoomSettings, prefix: str) -> View:
    kept = counted(settings.retention_days, "day")
    if settings.consent == "opt-in":
        whose = line(
            "I read only members who send ",
            code(f"{prefix}optin"),
            f". Their messages and names are stored, encrypted, for {kept}.",
        )
    else:
        whose = line(f"To do that I store messages and names, encrypted, for {kept}.")
    return View(
        (
            line(
                bold("Unbraid"),
                " sorts this chat into threads: try ",
                code(f"{prefix}threads"),
                ".",
            ),
            whose,
            line(
                code(f"{prefix}optout"),
                " erases yours and stops me reading them. More: ",
                code(f"{prefix}privacy"),
                ", ",
                code(f"{prefix}help"),
            ),
        )
    )
