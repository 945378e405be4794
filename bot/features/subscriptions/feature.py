"""What the subscriptions feature adds to the core."""

from bot.core.feature import Feature
from bot.features.subscriptions import commands, deliveries

SUBSCRIPTIONS = Feature(
    commands=(commands.SUBSCRIBE, commands.UNSUBSCRIBE, commands.DISMISS),
    components=(deliveries.Deliveries,),
    on_change=dict.fromkeys(("digest", "timezone"), deliveries.follow_schedule),
)
