"""What the admin feature adds to the core."""

from bot.core.feature import Feature
from bot.features.admin import about, config, help

ADMIN = Feature(commands=(help.HELP, config.CONFIG, about.STATUS, about.START))
