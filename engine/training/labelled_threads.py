"""Finds the threads that labels are about. A label names one of their messages."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from csv import QUOTE_NONE, DictReader
from pathlib import Path
from typing import NamedTuple

from engine.answers.questions import Question, QuestionFinder
from engine.links.chat import link_chat
from engine.links.model import LinkModel
from engine.links.settings import DEFAULT_THRESHOLD
from engine.links.threads import Placed, place
from engine.messages import Message
from engine.summaries.passages import own_paragraphs

Row = dict[str, str]


class LinkedRoom(NamedTuple):
    """Both by message id."""

    threads: dict[str, list[Placed]]
    questions: dict[str, Question]

    @classmethod
    def of(cls, messages: Sequence[Message], model: LinkModel) -> "LinkedRoom":
        placed = list(place(link_chat(model, messages), DEFAULT_THRESHOLD))
        threads = defaultdict(list)
        for each in placed:
            threads[each.thread].append(each)
        questions = QuestionFinder(model.tokens).find([(m, link) for m, link, _ in placed])
        return cls(
            {each.message.id: threads[each.thread] for each in placed},
            {each.message.id: each for each in questions},
        )


def labelled_threads(
    labels: Path, rooms: dict[str, LinkedRoom]
) -> Iterator[tuple[Row, list[Placed], Message]]:
    with labels.open(newline="", encoding="utf-8") as lines:
        for row in DictReader(lines, delimiter="\t", quoting=QUOTE_NONE):
            if row["room"] in rooms and (thread := rooms[row["room"]].threads.get(row["message"])):
                yield row, thread, next(m for m, _, _ in thread if m.id == row["message"])


def passage_of(message: Message, start: str, end: str) -> str:
    """A label holds only where its passage starts and ends in the message's text."""
    return " ".join(own_paragraphs(message.text[int(start) : int(end)]))
