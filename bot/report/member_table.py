"""The table of members' participation, as a CSV that is safe to open."""

import csv
import math
import re
from io import StringIO

import numpy as np

from engine.participation.feedback import Feedback

# A spreadsheet may skip blanks before a formula, take full-width signs for plain ones, or split
# a cell at a semicolon or a tab. A direction override would reorder what follows it.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"(?:^|(?<=[;,]))(?=[\s\"\u200b-\u200f\ufeff]*[-=+@＝＋－＠])")


def ranked_members(feedback: Feedback) -> list[int]:
    return list(np.argsort(-feedback.measures["score"], kind="stable").tolist())


def figures(feedback: Feedback, member: int) -> list[float | None]:
    """None where a measure does not apply."""
    values = (float(each[member]) for each in feedback.measures.values())
    return [None if math.isnan(v) else round(v, 2 if abs(v) >= 1 else 4) for v in values]


def as_csv(feedback: Feedback) -> bytes:
    text, talk = StringIO(), feedback.talk
    writer = csv.writer(text)
    writer.writerow(["member", "id", *feedback.measures, "key_messages"])
    for member in ranked_members(feedback):
        who = talk.members[member]
        keys = " ".join(talk.messages[row].id for row in feedback.key_messages[member])
        numbers = ("" if each is None else f"{each:.12g}" for each in figures(feedback, member))
        writer.writerow([inert(who.name), inert(who.author), *numbers, inert(keys)])
    # Without the mark at its start, Excel misreads every name that is not ASCII.
    return text.getvalue().encode("utf-8-sig", errors="replace")


def inert(text: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    return _FORMULA.sub("'", _CONTROLS.sub(" ", text))
