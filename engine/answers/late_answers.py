"""Finds an unmarked answer that came so late that the asker has probably missed it."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from engine.answers.features import BEFORE
from engine.answers.phrases import gist
from engine.answers.questions import Linked, Marks, Question, QuestionFinder
from engine.answers.reuse import LEAST_WORDING, SURELY_ASKS
from engine.links.settings import WINDOW
from engine.messages import Kind, Link, Message, Source
from engine.text.synonyms import Encode

CONTEXT = WINDOW + BEFORE  # messages: as far back as a link reaches, and what led up to there
OTHER_TALK = 3  # messages by third parties, under which the question has scrolled away
LATE = timedelta(minutes=30)
LEAST_LINK = 0.15  # the linker's chance for a question, from which the reply to it is judged
ALREADY_ANSWERED = 0.4
SAME_SUBJECT, OTHER_SUBJECT = 0.33, 0.15  # cosines of a reply with the question


class LateAnswer(NamedTuple):
    question: Message
    chance: float


def possible_questions(link: Link) -> list[str]:
    """The ids of the messages that an unmarked one may well reply to."""
    if link.source in (Source.NATIVE, Source.CORRECTED):
        return []
    return [candidate.id for candidate in link.candidates if candidate.p >= LEAST_LINK]


def is_late(messages_between: int, pause: timedelta) -> bool:
    return messages_between >= OTHER_TALK and pause >= LATE


def find_late_answers(
    linked: Linked, finder: QuestionFinder, encode: Encode
) -> Iterator[tuple[Message, LateAnswer]]:
    """In a stretch of a room, each from what came before it."""
    lanes: dict[str, deque[tuple[Message, Link]]] = defaultdict(lambda: deque(maxlen=CONTEXT + 1))
    for message, link in linked:
        lanes[message.lane].append((message, link))
        if late := find_late_answer([*lanes[message.lane]], finder, encode):
            yield message, late


def find_late_answer(
    linked: Linked, finder: QuestionFinder, encode: Encode, marks: Marks | None = None
) -> LateAnswer | None:
    """Whether the last of a lane's latest messages is one."""
    reply, link = linked[-1]
    earlier = [message for message, _ in linked[:-1]]
    wanted = possible_questions(link)
    missed = [
        question
        for at, question in enumerate(earlier)
        if question.id in wanted and _is_missed(question, earlier[at + 1 :], reply)
    ]
    # Judging them in full reads the whole stretch, so the cheap tests come first.
    missed = _likely(missed, finder.wording_chances([each.text for each in missed]))
    if not missed or not (missed := _likely(missed, finder.asking_chances(linked, missed))):
        return None
    waiting = {
        each.message.id
        for each in finder.find(linked[:-1], marks)
        if each.message in missed and _is_waiting(each, encode, marks or Marks())
    }
    # Two models must agree: the linker on the parent, and the finder on it being an answer.
    found = [
        LateAnswer(each.message, math.sqrt(answer.chance * dict(link.candidates)[each.message.id]))
        for each in (finder.find(linked, marks) if waiting else ())
        for answer in each.answers
        if each.message.id in waiting
        and answer.message is reply
        and _cosine(each.message, reply, encode) >= SAME_SUBJECT
    ]
    return max(found, key=lambda late: late.chance, default=None)


def _likely(messages: Sequence[Message], chances: Sequence[float]) -> list[Message]:
    return [each for each, p in zip(messages, chances, strict=True) if p >= LEAST_WORDING]


def _is_waiting(question: Question, encode: Encode, marks: Marks) -> bool:
    """The talk that buried a question can pass for its answer, unless its subject is compared."""
    if question.chance < SURELY_ASKS or question.message.id in marks.solved:
        return False
    return not any(
        reply.reply_to or _cosine(question.message, reply, encode) >= OTHER_SUBJECT
        for reply, chance in question.answers
        if chance >= ALREADY_ANSWERED
    )


def _is_missed(question: Message, between: Sequence[Message], reply: Message) -> bool:
    asker, helper = question.author, reply.author
    if reply.kind is not Kind.MESSAGE or asker == helper or reply.text.rstrip().endswith("?"):
        return False
    if reply.mentions or any(word.startswith("@") for word in reply.text.split()):
        return False  # the platform has told whoever it is for
    if any(each.author == asker and reply.time - each.time < LATE for each in between):
        return False  # the asker is here
    if any(each.author == helper and each.reply_to == question.id for each in between):
        return False
    spoken = (each for each in between if each.kind is not Kind.SYSTEM)
    other_talk = sum(each.author not in (asker, helper) for each in spoken)
    return is_late(other_talk, reply.time - question.time)


def _cosine(question: Message, reply: Message, encode: Encode) -> float:
    asked, replied = encode([gist(question.text), gist(reply.text)])
    return float(asked @ replied)
