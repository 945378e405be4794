"""The replies under a title: how far down each stands, and what the asker made of it."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from enum import Enum, auto
from typing import NamedTuple

from engine.acts.cues import THANKS
from engine.answers.questions import Question
from engine.links.threads import Placed
from engine.messages import Message
from engine.summaries.cues import FAILED, worked
from engine.summaries.titles import Title

FIRST_REPLIES, LAST_REPLIES = 20, 12  # those that are read, of a longer talk
TURN = 3  # messages; a question may be put a few lines from the title, by the same member
TURN_PAUSE = timedelta(minutes=5)


class Verdict(Enum):
    WORKED = auto()
    THANKED = auto()
    FAILED = auto()


class Replies(NamedTuple):
    title: Title
    question: Question | None  # in the title's message, or right around it
    placed: Sequence[Placed]
    depths: Mapping[str, int]  # by id; none for a message that does not descend from the title
    verdicts: Mapping[str, Verdict]
    answers: Mapping[str, float]  # the chances of answering the question; 1 for a marked solution


def replies_to(
    title: Title, thread: Sequence[Placed], new: int, questions: Mapping[str, Question]
) -> Replies:
    """Only the last `new` messages of the thread count as replies."""
    messages = [each.message for each in thread]
    at = messages.index(title.message)
    turn = _own_turn(messages, at)
    question = next((questions[each.id] for each in turn if each.id in questions), None)
    answers = {each.message.id: each.chance for each in question.answers} if question else {}
    later = thread[max(at + 1, len(thread) - new) :]
    read = [
        each
        for place, each in enumerate(later)
        if place < FIRST_REPLIES
        or place >= len(later) - LAST_REPLIES
        or answers.get(each.message.id) == 1
    ]
    verdicts = _verdicts(title.message.author, read)
    return Replies(title, question, read, depths_below(thread, turn), verdicts, answers)


def depths_below(thread: Sequence[Placed], turn: Sequence[Message]) -> dict[str, int]:
    """By id: 0 in the turn. A reply adds 1 where the speaker changes, and has at least 1."""
    depths = dict.fromkeys((each.id for each in turn), 0)
    authors = {each.message.id: each.message.author for each in thread}
    for message, link, _ in thread:
        if link.parent in depths and message.id not in depths:
            changes = message.author != authors[link.parent]
            depths[message.id] = max(1, depths[link.parent] + changes)
    return depths


def thanks(text: str) -> bool:
    return THANKS.search(text[:200].lower()) is not None


def _own_turn(messages: Sequence[Message], at: int) -> list[Message]:
    """The title's message, then those that its author sent right around it."""
    title = messages[at]
    turn = [title]
    for side in (messages[at + 1 : at + 1 + TURN], messages[max(0, at - TURN) : at][::-1]):
        for message in side:
            if message.author != title.author or abs(message.time - title.time) > TURN_PAUSE:
                break
            turn.append(message)
    return turn


def _verdicts(asker: str, replies: Sequence[Placed]) -> dict[str, Verdict]:
    """What the asker said of other members' replies, in the two messages that follow each."""
    found: dict[str, Verdict] = {}
    judged, said = None, 0
    authors = {each.message.id: each.message.author for each in replies}
    for message, link, _ in replies:
        if message.author != asker:
            continue
        if authors.get(link.parent or "", asker) != asker:
            judged, said = link.parent, 0
        text, said = message.text[:300].lower(), said + 1
        if judged is None or said > 2:
            continue
        if FAILED.search(text):
            found[judged] = Verdict.FAILED
        elif worked(text):
            found[judged] = Verdict.WORKED
        elif thanks(text):
            found.setdefault(judged, Verdict.THANKED)
    return found
