"""What the participation feature adds to the core."""

from bot.core.feature import Feature
from bot.features.participation.me import ME

PARTICIPATION = Feature(commands=(ME,))
