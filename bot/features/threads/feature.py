"""What the threads feature adds to the core."""

from bot.core.feature import Feature
from bot.features.threads import browsing, corrections, preview, regrouping

THREADS = Feature(
    commands=(browsing.THREAD, browsing.THREADS, corrections.LINK, corrections.UNLINK),
    components=(regrouping.Regrouper,),
    on_change={"link_threshold": regrouping.regroup},
    previews={"link_threshold": preview.preview},
)
