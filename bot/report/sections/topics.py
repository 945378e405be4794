"""Each message's topic."""

from typing import Any

from bot.report.conversation import Conversation


def facts(conversation: Conversation) -> dict[str, Any]:
    stated = (topic.name for topic in conversation.stated_topics)
    names = dict.fromkeys([*stated, *filter(None, conversation.topics)])
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    return {"names": list(names), "of": [numbers.get(name, -1) for name in conversation.topics]}
