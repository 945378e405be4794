"""Texts with their roles, for the convolution to learn from."""

from collections.abc import Iterator
from pathlib import Path

from engine.answers.wording import Role
from engine.links.stretches import Stretch

MADE_UP = Path(__file__).with_name("question_examples.txt")
# Questions are repeated less, or a language that only these lines have would itself mean one.
QUESTION_REPEATS, OTHER_REPEATS = 2, 5
Example = tuple[str, list[bool]]  # a text, and whether it has each role


def of_stretch(stretch: Stretch) -> Iterator[Example]:
    by_id = {message.id: message for message in stretch.messages}
    askers = {a: by_id[q].author for q, answers in stretch.questions.items() for a in answers}
    for conversation in stretch.conversations:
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
            yield by_id[each].text, [roles[role] for role in Role]
            if not plain:
                waiting = author if each in stretch.questions else None


def made_up() -> Iterator[Example]:
    roles: list[bool] = []
    for line in MADE_UP.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            roles = [role.name.lower() in line.strip("[]").split() for role in Role]
        elif line and not line.startswith("#"):
            yield from [(line, roles)] * (
                QUESTION_REPEATS if roles[Role.QUESTION] else OTHER_REPEATS
            )
