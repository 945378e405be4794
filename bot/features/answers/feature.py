"""What the answers feature adds to the core."""

from functools import partial

from bot.core.feature import Feature
from bot.features.answers import (
    backfill,
    faq,
    indexes,
    learning,
    suggester,
    thresholds,
    unanswered,
    voting,
)

ANSWERS = Feature(
    commands=(unanswered.UNANSWERED, unanswered.SOLVED, voting.VOTE, faq.FAQ),
    components=(
        suggester.Suggester,
        indexes.QuestionIndexes,
        backfill.Backfill,
        learning.Learner,
        voting.Reactions,
    ),
    on_change={"linker": thresholds.warn_of_linker},
    previews={"": thresholds.summary}
    | {key: partial(thresholds.comparison, key=key) for key in thresholds.STEPS},
)
