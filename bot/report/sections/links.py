"""The web links that drew the most talk."""

from typing import Any

from bot.report.conversation import Conversation
from engine.summaries.shared_links import discussed_links


def facts(conversation: Conversation) -> list[dict[str, Any]]:
    return [
        {"row": conversation.rows[each.message.id], "address": each.address, "people": each.people}
        for each in discussed_links(conversation.brief)
    ]
