"""How each member took part, and where they worked closely together."""

from base64 import b64encode
from collections import Counter
from typing import Any

from bot.report.conversation import Conversation
from bot.report.member_table import as_csv, figures, ranked_members

LISTED = 12


def facts(conversation: Conversation) -> dict[str, Any]:
    feedback = conversation.feedback
    if feedback is None:
        return {}
    talk = feedback.talk

    def on_page(row: int) -> int:
        return conversation.rows[talk.messages[row].id]

    return {
        "score": round(feedback.overall.score),
        "parts": feedback.overall._asdict(),
        "columns": list(feedback.measures),
        "members": [
            {
                "row": conversation.rows[talk.members[member].id],
                "figures": figures(feedback, member),
                "keys": [on_page(row) for row in feedback.key_messages[member]],
            }
            for member in ranked_members(feedback)
        ],
        "passages": [
            {"row": on_page(each.rows[0]), "size": len(each.rows), "members": each.members}
            for each in feedback.passages[:LISTED]
        ],
        "voices": [(each.word, len(each.rows)) for each in feedback.voices[:LISTED]],
        "chains": [each.name for each in feedback.chains if len(each.voices) > 1][:LISTED],
        "pairs": Counter(each.value for each in feedback.pairs if each).most_common(),
        "csv": b64encode(as_csv(feedback)).decode(),
    }
