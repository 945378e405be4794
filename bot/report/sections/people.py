"""The measures of the contribution analyser, for each member. The page counts the plain ones."""

from typing import Any

from bot.report.conversation import Conversation
from bot.report.measures import described
from bot.report.member_table import figures, inert
from engine.messages import Kind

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
        "measures": [{"name": name} | described(name)._asdict() for name in kept.values()],
        "members": [(each.author, member(place)) for place, each in enumerate(talk.members)],
        "cells": cells,
    }
