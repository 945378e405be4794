"""Chats with known answers, from people's labels or from the model's own."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.links.linker import Linker
from engine.links.measures import Labels
from engine.links.model import LinkModel
from engine.links.stretches import Stretch
from engine.messages import Message

LEAD_IN = 70  # unlabelled lines kept before the labelled ones

# A message's parents with weights that add up to one. Its own id stands for a new thread.
Answer = Mapping[str, float]


class Lesson(NamedTuple):
    messages: Sequence[Message]
    answers: Mapping[str, Answer]

    def parent(self, message_id: str) -> str:
        """The likeliest parent, or the message itself."""
        answer = self.answers.get(message_id)
        return max(answer, key=answer.__getitem__) if answer else message_id

    def sure_parents(self, message_id: str) -> list[str]:
        """The parents that are as likely as the likeliest."""
        answer = self.answers[message_id]
        return [parent for parent, weight in answer.items() if weight == max(answer.values())]

    def labelled_only(self) -> "Lesson":
        return Lesson([m for m in self.messages if m.id in self.answers], self.answers)

    def with_lead_in(self) -> "Lesson":
        """The labelled messages, and a few before them."""
        places = [at for at, message in enumerate(self.messages) if message.id in self.answers]
        return Lesson(self.messages[max(0, places[0] - LEAD_IN) : places[-1] + 1], self.answers)


def from_stretch(stretch: Stretch) -> Lesson:
    return Lesson(stretch.messages, {m: {p or m: 1.0} for m, p in stretch.parents.items()})


def from_labels(messages: Sequence[Message], labels: Labels) -> Lesson:
    answers = {child: dict.fromkeys(ps, 1 / len(set(ps))) for child, ps in labels.items()}
    return Lesson(messages, answers)


def self_labelled(model: LinkModel, lesson: Lesson) -> Lesson:
    """The lesson with the model's own answers where people gave none.

    The model sees who is addressed, so its answers can teach it the same chat without names.
    """
    answers: dict[str, Answer] = {}
    for link in Linker(model).link(lesson.messages):
        chances = dict(link.candidates[:4])
        chances[link.id] = max(0.0, 1 - sum(p for _, p in link.candidates))
        total = sum(chances.values())
        answers[link.id] = {parent: p / total for parent, p in chances.items() if p > 0.02}
    return Lesson(lesson.messages, answers | dict(lesson.answers))
