"""The real questions, and their answers."""

from typing import Any

from bot.report.conversation import Conversation


def facts(conversation: Conversation) -> dict[str, Any]:
    rows, questions = conversation.rows, conversation.questions
    return {
        "asked": {
            str(rows[each.message.id]): {
                "isOpen": bool(each.open),
                "answer": each.answer and rows.get(each.answer.id),
            }
            for each in questions
        },
        # Those given to somebody else, as `unbraid participation` counts them.
        "answers": [
            rows[answer.id]
            for each in questions
            for answer in each.likely_answers
            if answer.author != each.message.author and answer.id in rows
        ],
    }
