"""How much the room engaged with each topic."""

from typing import Any

import numpy as np

from bot.report.conversation import Conversation
from engine.messages import Kind

PERIODS = 30


def facts(conversation: Conversation) -> dict[str, Any]:
    rows: dict[str, list[int]] = {topic.name: [] for topic in conversation.stated_topics}
    for row, name in enumerate(conversation.topics):
        if name is not None:
            rows.setdefault(name, []).append(row)
    ranked = sorted(rows, key=lambda name: -len(rows[name]))
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(ranked)}
    spoken = sum(message.kind is not Kind.SYSTEM for message in conversation.messages)
    return {
        "of": [numbers.get(name, -1) for name in conversation.topics],
        "table": [_engagement(conversation, name, rows[name], spoken) for name in ranked],
    }


def _engagement(
    conversation: Conversation, name: str, rows: list[int], spoken: int
) -> dict[str, Any]:
    seconds = conversation.seconds
    counts = np.histogram(seconds[rows], PERIODS, (seconds.min(), seconds.max() + 1))[0]
    return {
        "name": name,
        "messages": len(rows),
        "share": len(rows) / max(spoken, 1),
        "people": len({conversation.messages[row].author for row in rows}),
        "threads": len({conversation.placed[row].thread for row in rows}),
        "over_time": (counts / max(counts.max(), 1)).round(2).tolist(),
    }
