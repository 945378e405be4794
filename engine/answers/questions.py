"""Finds a thread's questions and their answers.

This is the one definition behind `/unanswered`, answer suggestions, digests and the report.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from engine.acts.act import Act
from engine.answers.phrases import (
    ADDRESSING,
    APPROVING_EMOJI,
    ASKS_BACK,
    FAILED,
    NO_ANSWER,
    WORKED,
    says,
    subject_words,
)
from engine.messages import Kind, Link, Message, Source

TRUSTED_LINK = 0.5  # under this, a question is not taken as part of the exchange before it
FRESH_START = timedelta(minutes=10)
MAX_DEPTH = 8  # replies from the question, after which the talk has moved on
LEAST_CERTAINTY, SURE = 0.25, 0.55  # to close a question; to be offered to another asker
DIRECT, PER_STEP = 0.7, 0.75  # the certainty of a plain direct reply, and what each step keeps
# A late, unmarked reply may be the same question again, so it is repeated only once confirmed.
LATE_GUESS = 0.5
THANKED, LIKED, FAILED_SHARE = 0.8, 0.3, 0.2
BRIEF = 6  # subject words; in a longer reply, "not sure" is only modesty


@dataclass(frozen=True, slots=True)
class Marks:
    """What members said about messages other than in words, by message id."""

    solved: Collection[str] = ()  # an answer or, to close it without naming one, a question
    reactions: Mapping[str, Collection[tuple[str, str]]] = field(default_factory=dict)  # who, emoji


@dataclass(frozen=True, slots=True)
class Question:
    message: Message
    answer: Message | None
    certainty: float  # a score from 0 to 1 for the answer; 1 only when it was marked as solved
    open: bool  # it has no answer, and the asker has not called it settled


@dataclass(slots=True)
class _Reply:
    message: Message
    depth: int  # 0 for the question itself
    reach: float  # the confidence of the weakest link on the way to the question
    certainty: float = 0.0


@dataclass(slots=True)
class _Exchange:
    question: Message
    replies: dict[str, _Reply]
    settled: bool = False


def find_questions(
    linked: Sequence[tuple[Message, Link]],
    acts: Sequence[Act],
    marks: Marks | None = None,
    asked: Collection[str] = (),
) -> list[Question]:
    """The questions of a thread or of a whole room, in order.

    `acts` holds the tagger's act for each message. A helper's question back and an asker's
    "anyone?" belong to the question before them. The messages in `asked` count as questions
    whatever their wording.
    """
    marks = marks or Marks()
    exchanges: list[_Exchange] = []
    homes: dict[str, _Exchange] = {}
    for (message, link), act in zip(linked, acts, strict=True):
        if message.kind is not Kind.MESSAGE:
            continue
        home = homes.get(link.parent or "")
        solves = home is not None and message.id in marks.solved
        if home and not solves and home.replies[link.parent or ""].depth >= MAX_DEPTH:
            home = None
        if message.id in asked or (not solves and _asks_anew(message, link, act, home)):
            exchanges.append(_Exchange(message, {message.id: _Reply(message, 0, 1.0)}))
            homes[message.id] = exchanges[-1]
        elif home:
            _add_reply(home, message, link, act)
            homes[message.id] = home
    return [_conclude(exchange, marks) for exchange in exchanges]


def is_fresh_start(link: Link, pause: timedelta | None) -> bool:
    """Whether a question opens an exchange, given the time since its parent, if that is known.

    The linker likes to join a question to an old one that resembles it, which is just the case
    that matters here. So a guess across a pause does not count.
    """
    guessed = link.source is Source.INFERRED
    return link.parent is None or (guessed and (pause is None or pause >= FRESH_START))


def _asks_anew(message: Message, link: Link, act: Act, home: _Exchange | None) -> bool:
    if act is not Act.QUESTION:
        return False
    subject = len(subject_words(message.text))
    if link.parent is None or link.confidence < TRUSTED_LINK:
        return subject >= (1 if link.parent is None else 2)
    if home is None or home.settled:
        return subject >= 3
    if any(reply.message.author == message.author for reply in home.replies.values()):
        return False
    if is_fresh_start(link, message.time - home.replies[link.parent].message.time):
        return subject >= 2 and not says(ADDRESSING, message.text)
    return link.confidence < 0.8 and subject >= 4


def _add_reply(exchange: _Exchange, message: Message, link: Link, act: Act) -> None:
    parent = exchange.replies[link.parent or ""]
    reply = _Reply(message, parent.depth + 1, min(parent.reach, link.confidence))
    if message.author == exchange.question.author:
        _hear_asker(exchange, reply, parent, act)
    elif _could_answer(message, act):
        brevity = 1.0 if subject_words(message.text) or "://" in message.text else 0.6
        reply.certainty = DIRECT * PER_STEP**parent.depth * reply.reach * brevity
        if is_fresh_start(link, message.time - parent.message.time):
            reply.certainty = min(reply.certainty, LATE_GUESS)
    exchange.replies[message.id] = reply


def _could_answer(message: Message, act: Act) -> bool:
    subject = len(subject_words(message.text))
    if says(ASKS_BACK, message.text) or (subject < BRIEF and says(NO_ANSWER, message.text)):
        return False
    # A long explanation may hold a question or a thank-you too.
    explains = subject >= 2 * BRIEF and not message.text.rstrip().endswith("?")
    return explains or act.after(Act.QUESTION) is Act.ANSWER


def _hear_asker(exchange: _Exchange, reply: _Reply, parent: _Reply, act: Act) -> None:
    """The asker's verdict is on the message they reply to, or else on the latest proposal."""
    text = reply.message.text
    proposals = [other for other in exchange.replies.values() if other.certainty]
    judged = parent if parent.certainty else proposals[-1] if proposals else None
    if says(FAILED, text):
        if judged:
            judged.certainty *= FAILED_SHARE
    elif act is not Act.QUESTION and says(WORKED, text):
        exchange.settled = True
        if judged:
            judged.certainty = _raised(judged.certainty, THANKED)
        elif len(subject_words(text)) >= BRIEF:
            reply.certainty = DIRECT * reply.reach  # the asker's own solution
    elif act is Act.THANKS and judged:
        exchange.settled = True
        judged.certainty = _raised(judged.certainty, THANKED)


def _conclude(exchange: _Exchange, marks: Marks) -> Question:
    asker = exchange.question.author
    best, highest = None, LEAST_CERTAINTY
    for reply in list(exchange.replies.values())[1:]:
        certainty = reply.certainty
        reactions = marks.reactions.get(reply.message.id, ()) if certainty else ()
        fans = {who for who, emoji in reactions if emoji[:1] in APPROVING_EMOJI}
        for fan in sorted(fans - {reply.message.author}):
            certainty = _raised(certainty, THANKED if fan == asker else LIKED)
        certainty = 1.0 if reply.message.id in marks.solved else min(certainty, 0.99)
        if certainty > highest:
            best, highest = reply.message, certainty
    closed = best is not None or exchange.settled or exchange.question.id in marks.solved
    return Question(exchange.question, best, highest if best else 0.0, not closed)


def _raised(certainty: float, evidence: float) -> float:
    return 1 - (1 - certainty) * (1 - evidence)


def is_worth_repeating(answer: str, certainty: float) -> bool:
    """Whether an answer is sure enough, and says enough, to be shown to someone else."""
    if certainty == 1:
        return bool(answer.strip())
    return certainty >= SURE and (len(subject_words(answer)) >= 2 or "://" in answer)
