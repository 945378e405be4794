"""`find_questions` for stored messages, with their reactions and `/solved` marks."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.core.compute import compute
from engine.acts.tagger import ActTagger
from engine.answers.questions import Marks, Question, find_questions
from engine.messages import Link, Source
from storage import answers, messages, reactions
from storage.messages import Stored
from storage.rooms import Room
from storage.session import Session


class StoredQuestion(NamedTuple):
    question: Stored
    answer: Stored | None
    certainty: float
    open: bool


async def questions_among(
    session: Session,
    room: Room,
    tagger: ActTagger,
    chat: Sequence[Stored],
    asked: Collection[int] = (),
) -> list[StoredQuestion]:
    """The questions of a thread, or of any stretch of a room, oldest first.

    An answer marked with `/solved` may lie outside `chat`; quote it only through a `Reader`.
    """
    known = {each.number: each for each in chat}
    solved = await answers.solved(session, room, known)
    if outside := {answer for answer in solved.values() if answer and answer not in known}:
        known |= {each.number: each for each in await messages.numbered(session, room, outside)}
    solves = {answer: known[question] for question, answer in solved.items() if answer in known}
    closed = {question for question, answer in solved.items() if answer is None}
    emoji = await reactions.given(session, room, known)
    marks = Marks(
        {each.message.id for n, each in known.items() if n in solves or n in closed},
        {known[number].message.id: given for number, given in emoji.items()},
    )
    linked = [
        # Reactions know members only by digest.
        (replace(each.message, author=session.cipher.hash(each.message.author)), link)
        for _, each in sorted(known.items())
        for link in [_link(each, solves.get(each.number))]
    ]
    forced = {known[number].message.id for number in {*asked, *solved} & known.keys()}

    def work() -> list[Question]:
        acts = tagger.tag(["" if message.id in forced else message.text for message, _ in linked])
        return find_questions(linked, acts, marks, forced)

    by_id = {each.message.id: each for each in known.values()}
    return [
        StoredQuestion(
            by_id[q.message.id], by_id[q.answer.id] if q.answer else None, q.certainty, q.open
        )
        for q in await compute(work)
    ]


def _link(stored: Stored, solves: Stored | None) -> Link:
    if solves:
        return Link.given(stored.message.id, solves.message.id, Source.CORRECTED)
    return stored.link if stored.parent else replace(stored.link, parent=None)
