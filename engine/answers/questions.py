"""Finds a room's real questions and their answers.

This is the one definition behind `/unanswered`, `/me`, suggestions, digests and the report.
`engine/weights/questions.md` describes the models.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file
from scipy.special import expit, logit

from engine.acts.cues import QUESTION_MARK
from engine.answers import features
from engine.answers.chat import NONE, Chat
from engine.answers.network import judge, judge_arrival
from engine.answers.wording import Role, WordingReader, WordingWeights
from engine.compiled import Array
from engine.messages import Kind, Link, Message
from engine.text.encoder import TokenTable

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "questions.safetensors"

# Chosen by cross-validation over the Gitter rooms, and on the labelled real rooms.
# The least chance of being a real question. An open one asks for a moderator's time, and without
# a question mark it is too often an announcement.
LEAST_CHANCE, LEAST_IF_OPEN, LEAST_IF_UNMARKED_TOO = 0.25, 0.4, 0.5
# A question is open if it is this likely to have no answer, and no reply is this likely to be one.
UNANSWERED, CLOSING_ANSWER = 0.7, 0.4
LEAST_ANSWER_CHANCE = 0.05
# Only what passes these two cheap tests has its replies read.
LEAST_WORDING, LEAST_ON_ARRIVAL = -4.5, -4.5  # log odds

# A question may be typed as several messages. The likeliest stands for them all.
PART_DISTANCE, PART_PAUSE = 3, timedelta(minutes=5)
PART_SHARE = 0.5  # of a part's chance, which is added to the question's
OWN_QUESTION = 0.7  # a message as likely as this is no mere part

# The training rooms had no reactions, so these are set by hand.
APPROVING_EMOJI = frozenset("👍❤🙏✅💯🔥👌🎉👏🤝☑✔")
ASKER_APPROVES, OTHER_APPROVES = 2.0, 0.5  # added to an answer's log odds
_SUREST_GUESS = 0.99
_BATCH = 256  # questions judged at a time, which bounds the memory

Linked = Sequence[tuple[Message, Link]]


@dataclass(frozen=True, slots=True)
class Marks:
    """What members said about messages other than in words, by message id."""

    solved: Mapping[str, str | None] = field(default_factory=dict)  # a question, and its answer
    reactions: Mapping[str, Collection[tuple[str, str]]] = field(default_factory=dict)  # who, emoji


class Answer(NamedTuple):
    message: Message
    chance: float  # that it answers the question; 1 only when it was marked as the solution


@dataclass(frozen=True, slots=True)
class Question:
    message: Message
    chance: float  # that it is a real request for help or information
    open: bool
    answers: tuple[Answer, ...] = ()  # best first; an open question may have unlikely ones

    @property
    def answer(self) -> Message | None:
        return self.answers[0].message if self.answers and not self.open else None

    @property
    def likely_answers(self) -> list[Message]:
        """The best answer, and the others that are more likely than not."""
        others = (message for message, chance in self.answers[1:] if chance >= 0.5)
        return [self.answer, *others] if self.answer else []


class Judged(NamedTuple):
    """The networks' chances for one message, before any threshold."""

    place: int
    real: float
    unanswered: float
    replies: Array  # places
    answers: Array  # the chance of each


class QuestionFinder:
    """Every room and thread shares one."""

    def __init__(self, tokens: TokenTable, weights: Mapping[str, Array] | None = None) -> None:
        self._layers = weights or load_file(SHIPPED_WEIGHTS)
        wording = WordingWeights(*(self._layers[name] for name in WordingWeights._fields))
        self.wording = WordingReader(tokens, wording)

    def find(
        self, linked: Linked, marks: Marks | None = None, asked: Collection[str] = ()
    ) -> list[Question]:
        """The questions among consecutive messages of one room, in order.

        Those in `asked`, and those marked as solved, count as questions whatever they say.
        """
        marks, linked = marks or Marks(), spoken(linked)
        messages = [message for message, _ in linked]
        certain = {n for n, m in enumerate(messages) if m.id in asked or m.id in marks.solved}
        solutions = {m.id: m for m in messages if m.id in marks.solved.values()}
        judged = [
            each
            for each in self.judge(linked, certain)
            if each.place in certain or messages[each.place].id not in solutions
        ]
        found = []
        for whole in _wholes(judged, messages, certain):
            if whole.place in certain or whole.real >= LEAST_CHANCE:
                question = _conclude(whole, messages, marks, solutions)
                if whole.place in certain or whole.real >= _least_chance(question):
                    found.append(question)
        return found

    def asking_chances(self, linked: Linked, asked: Sequence[Message]) -> list[float]:
        """For some of these messages, the chance that each is a real question.

        Only what came before it in its lane counts, as far back as `features.BEFORE`. So the
        messages may be of several rooms, which saves time.
        """
        linked, wanted = spoken(linked), {(each.room, each.id) for each in asked}
        keys = [(message.room, message.id) for message, _ in linked]
        places = [place for place, key in enumerate(keys) if key in wanted]
        if not places:
            return [0.0] * len(asked)
        chat = self._read(linked, _with_recent(linked, places))
        arrival = features.stack(features.on_arrival(chat, np.array(places)))
        scores = expit(judge_arrival(self._layers, arrival).mean(axis=0)).tolist()
        chances = dict(zip((keys[place] for place in places), scores, strict=True))
        return [chances.get((each.room, each.id), 0.0) for each in asked]

    def wording_chances(self, texts: Sequence[str]) -> list[float]:
        """For each text, the chance that it is a real question, by its words alone."""
        if not texts:
            return []
        roles, _ = self.wording.roles(texts)
        return list(expit(roles[:, Role.QUESTION]).tolist())

    def judge(self, linked: Linked, certain: Collection[int] = ()) -> Iterator[Judged]:
        """Every message that could be a question, and those at the `certain` places."""
        if not linked:
            return
        chat = self._read(linked)
        forced = np.isin(np.arange(chat.size), list(certain))
        worded = np.flatnonzero(forced | (chat.roles[:-1, Role.QUESTION] >= LEAST_WORDING))
        for start in range(0, len(worded), _BATCH):
            asked = worded[start : start + _BATCH]
            arrival = features.stack(features.on_arrival(chat, asked))
            likely = judge_arrival(self._layers, arrival).mean(axis=0) >= LEAST_ON_ARRIVAL
            if not (kept := likely | forced[asked]).any():
                continue
            asked, replies = asked[kept], features.possible_answers(chat, asked[kept])
            question = np.hstack(
                [arrival[kept], features.stack(features.in_hindsight(chat, asked))]
            )
            pairs = features.stack(features.of_answers(chat, asked, replies))
            scores = judge(self._layers, question, pairs, replies != NONE)
            real, unanswered, answers = (expit(each.mean(axis=0)) for each in scores)
            yield from map(
                Judged, asked.tolist(), real.tolist(), unanswered.tolist(), replies, answers
            )

    def _read(self, linked: Linked, compared: Sequence[int] | None = None) -> Chat:
        return Chat(linked, self.wording.read([message.text for message, _ in linked], compared))


def _with_recent(linked: Linked, places: Sequence[int]) -> list[int]:
    """These places, and those that `features.on_arrival` compares their texts with."""
    lanes: dict[tuple[str, str], list[int]] = defaultdict(list)
    wanted, found = set(places), set()
    for place, (message, _) in enumerate(linked):
        lane = lanes[message.room, message.lane]
        lane.append(place)
        if place in wanted:
            found.update(lane[-features.RECENT - 1 :])
    return sorted(found)


def spoken(linked: Linked) -> Linked:
    """Bots and the platform's notices neither ask nor answer."""
    return [pair for pair in linked if pair[0].kind is Kind.MESSAGE]


def _least_chance(question: Question) -> float:
    if not question.open:
        return LEAST_CHANCE
    return LEAST_IF_OPEN if QUESTION_MARK.search(question.message.text) else LEAST_IF_UNMARKED_TOO


def _wholes(
    judged: Sequence[Judged], messages: Sequence[Message], certain: Collection[int]
) -> list[Judged]:
    """Fold each question's lesser parts into its likeliest message."""
    wholes: dict[int, Judged] = {}
    for part in sorted(judged, key=lambda each: (each.place not in certain, -each.real)):
        message = messages[part.place]
        for place in range(part.place - PART_DISTANCE, part.place + PART_DISTANCE + 1):
            if (
                part.real < OWN_QUESTION
                and part.place not in certain
                and (whole := wholes.get(place))
                and (messages[place].author, messages[place].lane) == (message.author, message.lane)
                and abs(messages[place].time - message.time) < PART_PAUSE
            ):
                wholes[place] = whole._replace(real=min(1.0, whole.real + PART_SHARE * part.real))
                break
        else:
            wholes[part.place] = part
    return [wholes[place] for place in sorted(wholes)]


def _conclude(
    judged: Judged, messages: Sequence[Message], marks: Marks, solutions: Mapping[str, Message]
) -> Question:
    question, answers = messages[judged.place], []
    for place, chance in zip(judged.replies.tolist(), judged.answers.tolist(), strict=True):
        if place == NONE:
            continue
        reply = messages[place]
        if approval := _approval(reply, question.author, marks):
            chance = float(expit(logit(chance) + approval))
        if chance >= LEAST_ANSWER_CHANCE:
            answers.append(Answer(reply, min(chance, _SUREST_GUESS)))
    if solution := solutions.get(marks.solved.get(question.id) or ""):
        answers = [Answer(solution, 1.0), *(a for a in answers if a.message is not solution)]
    answers.sort(key=lambda answer: -answer.chance)
    closed = question.id in marks.solved or (answers and answers[0].chance >= CLOSING_ANSWER)
    is_open = judged.unanswered >= UNANSWERED and not closed
    return Question(question, judged.real, is_open, tuple(answers))


def _approval(reply: Message, asker: str, marks: Marks) -> float:
    if not (reactions := marks.reactions.get(reply.id)):
        return 0.0
    fans = {who for who, emoji in reactions if emoji[:1] in APPROVING_EMOJI} - {reply.author}
    return ASKER_APPROVES * (asker in fans) + OTHER_APPROVES * bool(fans - {asker})
