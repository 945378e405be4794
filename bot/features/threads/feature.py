"""What the threads feature adds to the core."""

from bot.core.feature import Feature
from bot.features.threads import (
    browsing,
    corrections,
    preview,
    promote,
    promoter,
    regrouping,
    title,
)

THREADS = Feature(
    commands=(
        browsing.THREAD,
        browsing.THREADS,
        corrections.LINK,
        corrections.UNLINK,
        title.TITLE,
        promote.PROMOTE,
    ),
    components=(regrouping.Regrouper, promoter.Promoter),
    on_change={"link_threshold": regrouping.regroup},
    previews={"link_threshold": preview.preview},
)
