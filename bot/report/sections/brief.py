"""How much each thread matters, its title, and how it ended. A thread is known by its first row."""

from typing import Any

from bot.report.conversation import Conversation
from bot.report.messages import NAME_CHARACTERS
from engine.spoilers import labelled
from engine.summaries.brief import Item
from engine.summaries.outcomes import Outcome, outcome_of

# Finding how a thread ended is slow, so only the most important and the latest are read for it.
IMPORTANT_OUTCOMES, LATEST_OUTCOMES = 200, 100


def facts(conversation: Conversation) -> dict[str, Any]:
    rows, items = conversation.rows, conversation.brief
    asked = {each.message.id: each for each in conversation.questions}
    notable = [item for item in items if not item.score.small_talk]
    latest = sorted(notable, key=lambda item: rows[item.new[-1].id])[-LATEST_OUTCOMES:]
    read = {item.thread: item for item in [*notable[:IMPORTANT_OUTCOMES], *latest]}

    def title(item: Item) -> tuple[int | None, str]:
        """With the row that it quotes. One that a member gave with `/title` quotes none."""
        if item.given:
            return None, item.given
        return rows[item.title.message.id], item.title.in_full()

    def ending(outcome: Outcome) -> dict[str, Any]:
        quote = outcome.quote
        name = quote.message.name[:NAME_CHARACTERS] if quote else ""
        return {
            "lead": outcome.ending.introduce(name),
            "row": quote and rows[quote.message.id],
            "text": quote and labelled(quote.text),
        }

    return {
        # The most important first, without small talk.
        "ranked": [rows[item.thread] for item in notable],
        # In log odds. The brief also weighs titles, so its order decides who gets which.
        "importance": sorted((round(item.score.importance, 2) for item in notable), reverse=True),
        "titles": {
            str(rows[item.thread]): title(item)
            for item in items
            if len(item.new) > 1 or item.given or item.thread in read
        },
        "outcomes": {
            str(rows[thread]): ending(outcome)
            for thread, item in read.items()
            if (outcome := outcome_of(item, asked))
        },
    }
