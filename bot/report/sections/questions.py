"""The questions that nobody answered."""

from typing import Any

from bot.report.conversation import Conversation


def facts(conversation: Conversation) -> dict[str, Any]:
    questions = conversation.questions
    rows = sorted(conversation.rows[each.message.id] for each in questions if each.open)
    return {"asked": len(questions), "open": rows[::-1]}
