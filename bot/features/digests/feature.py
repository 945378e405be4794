"""What the digests feature adds to the core."""

from bot.core.feature import Feature
from bot.features.digests import catchup, digest, read_ahead, recap, scheduled, topic

DIGESTS = Feature(
    commands=(catchup.CATCHUP, digest.DIGEST, recap.RECAP, topic.TOPIC),
    components=(scheduled.DigestScheduler, read_ahead.ReadAhead),
    on_change={"digest": scheduled.follow_digest, "timezone": scheduled.follow_timezone},
    on_start=scheduled.send_here,
)
