"""The measures of the contribution analyser, for each member. The page counts the plain ones."""

from typing import Any

import numpy as np

from bot.report.conversation import Conversation
from bot.report.measures import described
from bot.report.member_table import figures, inert
from engine.messages import Kind
from engine.participation.talk import Values

_COUNTED_ON_THE_PAGE = ("messages", "questions", "answers")


def facts(conversation: Conversation) -> dict[str, Any]:
    feedback = conversation.feedback
    speakers = {m.author: m.name for m in conversation.messages if m.kind is not Kind.SYSTEM}
    # A list of pairs, since an id such as "__proto__" is no safe key in a script.
    cells = [(author, [inert(name), inert(author)]) for author, name in speakers.items()]
    if feedback is None:
        return {"measures": [], "members": [], "cells": cells}
    talk = feedback.talk
    kept = {n: name for n, name in enumerate(feedback.measures) if name not in _COUNTED_ON_THE_PAGE}

    def member(place: int) -> dict[str, Any]:
        values = figures(feedback, place)
        keys = [talk.messages[row].id for row in feedback.key_messages[place]]
        return {
            "figures": [values[n] for n in kept],
            "keys": [conversation.rows[key] for key in keys],
            "keysCell": inert(" ".join(keys)),
        }

    return {
        "measures": [
            described(name)._asdict()
            | {"name": name, "decimals": _decimals(feedback.measures[name])}
            for name in kept.values()
        ],
        "members": [(each.author, member(place)) for place, each in enumerate(talk.members)],
        "cells": cells,
    }


def _decimals(values: Values) -> int:
    """One number for a whole column, so that its figures line up."""
    known = values[~np.isnan(values)]
    largest = np.abs(known).max(initial=0)
    if largest >= 100 or (known == known.round()).all():
        return 0
    return 1 if largest >= 10 else 2 if largest >= 1 else 3
