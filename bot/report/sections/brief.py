"""The threads that mattered most, how each ended, and the most discussed links."""

from typing import Any

from bot.report.conversation import Conversation
from bot.report.sections.chat import NAME_CHARACTERS
from engine.spoilers import labelled
from engine.summaries.brief import Item
from engine.summaries.outcomes import Outcome, outcome_of
from engine.summaries.shared_links import discussed_links

SHOWN_THREADS, SHOWN_LINKS = 10, 5


def facts(conversation: Conversation) -> dict[str, Any]:
    rows, asked = conversation.rows, {each.message.id: each for each in conversation.questions}
    shown = [item for item in conversation.brief[:SHOWN_THREADS] if not item.score.small_talk]
    links = discussed_links(conversation.brief, [item.title for item in shown])[:SHOWN_LINKS]

    def entry(item: Item, outcome: Outcome | None) -> dict[str, Any]:
        quote = outcome and outcome.quote
        name = quote.message.name[:NAME_CHARACTERS] if quote else ""
        return {
            "row": rows[item.title.message.id],
            "name": item.title.message.name[:NAME_CHARACTERS],
            "title": item.title.in_full(),
            "messages": len(item.new),
            "ending": outcome and outcome.ending.introduce(name),
            "quote": quote and {"row": rows[quote.message.id], "text": labelled(quote.text)},
        }

    return {
        "threads": [entry(item, outcome_of(item, asked)) for item in shown],
        "links": [{"row": rows[each.message.id], "address": each.address} for each in links],
    }
