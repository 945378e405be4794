"""The questions that nobody answered."""

from typing import Any

from bot.report.conversation import Conversation
from engine.answers.questions import find_questions


def facts(conversation: Conversation) -> dict[str, Any]:
    linked = [(message, link) for message, link, _ in conversation.placed]
    found = find_questions(linked, conversation.acts, conversation.marks)
    rows = [conversation.rows[question.message.id] for question in found if question.open]
    return {"asked": len(found), "open": rows[::-1]}
