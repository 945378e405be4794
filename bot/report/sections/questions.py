"""The questions that nobody answered."""

from typing import Any

from bot.report.conversation import Conversation


def facts(conversation: Conversation) -> dict[str, Any]:
    questions = conversation.questions
    rows = [row for name, row in conversation.rows.items() if questions.get(name)]
    return {"asked": len(questions), "open": rows[::-1]}
