"""How well members work together, and the words and passages that show it."""

from collections import defaultdict
from typing import Any

from bot.report.conversation import Conversation
from engine.text.numbered import Rows

LISTED = 12


def facts(conversation: Conversation) -> dict[str, Any]:
    feedback = conversation.feedback
    if feedback is None:
        return {}
    page_rows = [conversation.rows[message.id] for message in feedback.talk.messages]

    def on_page(rows: Rows) -> list[int]:
        return [page_rows[row] for row in rows.tolist()]

    pairs = defaultdict(list)
    for row, pair in zip(page_rows, feedback.pairs, strict=True):
        if pair:
            pairs[pair.value].append(row)
    chains = [each for each in feedback.chains if len(each.voices) > 1]
    return {
        "score": round(feedback.overall.score),
        "parts": feedback.overall._asdict(),
        "voices": [(each.word, on_page(each.rows)) for each in feedback.voices[:LISTED]],
        "chains": [(each.name, on_page(each.rows)) for each in chains[:LISTED]],
        "pairs": list(pairs.items()),
        "passages": [
            {"row": page_rows[each.rows[0]], "size": len(each.rows), "people": each.members}
            for each in feedback.passages
        ],
    }
