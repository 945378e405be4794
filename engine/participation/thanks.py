"""Which of a member's answers their askers were glad of."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from engine.acts.cues import THANKS
from engine.acts.sentences import prose
from engine.answers.questions import Question
from engine.links.threads import Placed
from engine.messages import Message

LEAST_CHANCE = 0.35  # that the message is an answer at all; the thanks are further evidence
WITHIN = 20  # messages of its thread after the answer


class Thanked(NamedTuple):
    question: Message
    answer: Message


def thanked_answers(
    author: str,
    placed: Sequence[Placed],
    questions: Sequence[Question],
    approved: Collection[tuple[str, str]] = (),
) -> list[Thanked]:
    """Those marked as the solution, or thanked by the asker. Oldest first, one to a question.

    `approved` holds a message's id with each member who gave it an approving reaction.
    """
    threads: defaultdict[str, list[Message]] = defaultdict(list)
    places = {}
    for each in placed:
        places[each.message.id] = each.thread, len(threads[each.thread])
        threads[each.thread].append(each.message)
    found = {}
    for question in questions:
        asker = question.message.author
        for answer, chance in question.answers:
            if answer.author != author or asker == author or answer.id not in places:
                continue
            thread, place = places[answer.id]
            thanked = (answer.id, asker) in approved or any(_thanks(asker, threads[thread], place))
            if not question.open and (chance == 1 or (chance >= LEAST_CHANCE and thanked)):
                found[answer.id] = Thanked(question.message, answer)
                break
    return list(found.values())


def _thanks(asker: str, thread: Sequence[Message], place: int) -> Iterator[Message]:
    """The asker's thanks that go to the author at `place`, and not to a later helper."""
    helper = latest = thread[place]
    authors = {message.id: message.author for message in thread}
    for message in thread[place + 1 : place + 1 + WITHIN]:
        if message.author != asker:
            latest = message
        elif THANKS.search(prose(message.text)):
            addressed = {authors.get(message.reply_to or "", asker), *message.mentions} - {asker}
            if helper.author in (addressed or {latest.author}):
                yield message
