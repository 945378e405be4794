"""Everything that the report's sections draw on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.acts.act import Act
from engine.acts.tagger import ActTagger
from engine.answers.questions import Question, QuestionFinder
from engine.compiled import Array
from engine.links.model import LinkModel
from engine.links.threads import Placed, place
from engine.messages import Link, Message, Source
from engine.participation import weights
from engine.participation.feedback import Feedback, give_feedback
from engine.summaries.brief import Item, make_brief
from engine.summaries.model import load_brief_model
from engine.summaries.ranking import Attention
from engine.text.sentences import ALL_CORES, SentenceEncoder
from engine.topics.assignment import assign_topics
from engine.topics.discovery import assign_discovered
from engine.topics.meanings import Meanings
from engine.topics.topic import DEFAULT_TOPIC_THRESHOLD, Topic

# The full encoder is slow, so past this many a message's topic is told from its words and thread.
ENCODED_MESSAGES = 1500

Linked = Sequence[tuple[Message, Link]]


@dataclass(frozen=True)
class Conversation:
    title: str
    linked: Linked  # at least one message, in order, each link before any threshold
    threshold: float
    model: LinkModel
    encoder: str
    left_out: int = 0  # earlier messages that the page does not hold
    withheld: int = 0  # those among them that a live room hides from some of its members
    stated_topics: Sequence[Topic] = ()  # without any, topics are discovered
    topic_threshold: float = DEFAULT_TOPIC_THRESHOLD
    # From a live room, which has reactions and marks too.
    known_questions: Sequence[Question] | None = None
    shows_relations: bool = True  # Discord forbids a bot to chart who talks to whom
    score_weights: str = weights.DEFAULT
    may_learn: bool = True
    attention: Attention | None = None  # a live room's reactions and pins
    given_titles: Mapping[str, str] = field(default_factory=dict)  # by a message of the thread
    timezone: str | None = None  # the one that the page opens in; by default, its reader's

    @cached_property
    def messages(self) -> list[Message]:
        return [message for message, _ in self.linked]

    @cached_property
    def rows(self) -> dict[str, int]:
        """The page knows a message by its row."""
        return {message.id: row for row, message in enumerate(self.messages)}

    @cached_property
    def links(self) -> list[Link]:
        """A message whose parent was erased or left out starts a thread on the page."""
        return [
            link
            if self.rows.get(link.parent or "", row) < row
            else replace(link, parent=None, source=Source.NONE)
            for row, (_, link) in enumerate(self.linked)
        ]

    @cached_property
    def placed(self) -> list[Placed]:
        return list(place(zip(self.messages, self.links, strict=True), self.threshold))

    @cached_property
    def seconds(self) -> Array:
        return np.array([message.time.timestamp() for message in self.messages])

    @cached_property
    def acts(self) -> list[Act]:
        return ActTagger(self.model.tokens).tag([message.text for message in self.messages])

    @cached_property
    def questions(self) -> Sequence[Question]:
        if self.known_questions is not None:
            return self.known_questions
        return QuestionFinder(self.model.tokens).find(self.linked)

    @cached_property
    def brief(self) -> list[Item]:
        given = {self.placed[self.rows[m]].thread: text for m, text in self.given_titles.items()}
        model = load_brief_model(self.model.tokens)
        return make_brief(self.placed, model, (), self.attention, given)

    @cached_property
    def sentences(self) -> SentenceEncoder:
        return SentenceEncoder(self.encoder, threads=ALL_CORES)

    @cached_property
    def topics(self) -> list[str | None]:
        """Each message's topic."""
        meanings = Meanings(self.sentences, ENCODED_MESSAGES)
        if self.stated_topics:
            found = assign_topics(self.placed, self.stated_topics, meanings, self.topic_threshold)
        else:
            found = assign_discovered(self.placed, meanings, load_brief_model(self.model.tokens))
        return [assigned.topic for assigned in found]

    @cached_property
    def feedback(self) -> Feedback | None:
        return give_feedback(
            self.placed,
            self.acts,
            self.questions,
            self.model.tokens,
            self.sentences.encode,
            relations=self.shows_relations,
            stated=self.stated_topics,
            assigned=self.topics if self.stated_topics else (),
            weights=self.score_weights,
        )


def as_one_room(linked: Linked) -> Linked:
    """A file's rooms as lanes of one, with ids that stay apart."""
    if len({message.room for message, _ in linked}) == 1:
        return linked
    merged = []
    for message, link in linked:
        name = f"{message.room}/{message.id}"
        parent = link.parent and f"{message.room}/{link.parent}"
        lane = f"{message.room}/{message.lane}"
        merged.append(
            (
                replace(message, id=name, room="main", lane=lane),
                replace(link, id=name, parent=parent),
            )
        )
    return merged
