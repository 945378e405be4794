"""A Hawkes process fitted to the messages' times."""

from typing import Any

import numpy as np

from bot.report.conversation import Conversation
from engine.links import hawkes
from engine.messages import Kind

_FITTING_ROUNDS = 50


def facts(conversation: Conversation) -> dict[str, Any]:
    spoken = [message.kind is not Kind.SYSTEM for message in conversation.messages]
    times = np.sort(conversation.seconds[spoken])
    if len(times) < 2:
        return {}
    process = hawkes.fit(np.diff(times), _FITTING_ROUNDS)
    return {name: float(getattr(process, name)) for name in ("base", "branching", "decay")}
