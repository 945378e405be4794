"""What the privacy feature adds to the core."""

from bot.core.feature import Feature
from bot.features.privacy import commands, settings

PRIVACY = Feature(
    commands=(commands.PRIVACY, commands.OPTOUT, commands.OPTIN, commands.FORGET),
    on_change={"consent": settings.explain_consent, "retention_days": settings.erase_expired},
)
