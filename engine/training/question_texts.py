"""Texts with their roles, for the convolution to learn from."""

import math
from collections.abc import Iterator

from engine.answers.wording import Role
from engine.links.stretches import Stretch
from engine.training.made_up_questions import read_lines

# Questions are repeated less, or a language that only these lines have would itself mean one.
QUESTION_REPEATS, OTHER_REPEATS = 2, 5
REPORT_REPEATS = 15  # nothing else teaches "solved" and "failed"
Example = tuple[str, list[float]]  # a text, and for each role 0, 1 or NaN, which is unknown


def of_stretch(stretch: Stretch) -> Iterator[Example]:
    by_id = {message.id: message for message in stretch.messages}
    askers = {a: by_id[q].author for q, answers in stretch.questions.items() for a in answers}
    for conversation in stretch.conversations:
        asking = {by_id[m].author for m in conversation.messages if m in stretch.questions}
        waiting: str | None = None  # the author of a question that has no answer yet
        for each in conversation.messages:
            author, parent = by_id[each].author, stretch.parents.get(each) or ""
            plain = each not in stretch.questions and each not in askers
            roles = {
                Role.QUESTION: each in stretch.questions,
                Role.ANSWER: each in askers,
                Role.OPENER: each == conversation.messages[0],
                Role.SMALL_TALK: conversation.weight == 0,
                Role.CLOSING: plain and askers.get(parent) == author,
                Role.HOLDING: plain and waiting not in (None, author),
                Role.WAITING: plain and waiting == author,
            }
            # The labels do not say whether an asker's report is good news or bad.
            report = math.nan if author in asking and each not in stretch.questions else 0
            yield by_id[each].text, [roles.get(role, report) for role in Role]
            if not plain:
                waiting = author if each in stretch.questions else None


def made_up() -> Iterator[Example]:
    for heading, lines in read_lines().items():
        roles = [float(role.name.lower() in heading.split()) for role in Role]
        repeats = QUESTION_REPEATS if roles[Role.QUESTION] else OTHER_REPEATS
        repeats = REPORT_REPEATS if roles[Role.SOLVED] or roles[Role.FAILED] else repeats
        yield from [(line, roles) for line in lines] * repeats
