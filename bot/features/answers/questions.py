"""The question finder for stored messages, with their reactions and `/solved` marks."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from bot.core.compute import compute
from engine.answers.features import BEFORE
from engine.answers.questions import Marks, Question, QuestionFinder
from storage import answers, messages, reactions
from storage.messages import Stored
from storage.rooms import Room
from storage.session import Session, in_lists


class StoredAnswer(NamedTuple):
    reply: Stored
    chance: float


class StoredQuestion(NamedTuple):
    found: Question
    question: Stored
    answers: list[StoredAnswer]  # best first

    @property
    def open(self) -> bool:
        return self.found.open

    @property
    def chance(self) -> float:
        return self.found.chance

    @property
    def answer(self) -> Stored | None:
        return self.answers[0].reply if self.found.answer else None


async def questions_among(
    session: Session,
    room: Room,
    finder: QuestionFinder,
    chat: Sequence[Stored],
    asked: Collection[int] = (),
) -> list[StoredQuestion]:
    """The questions in a stretch of a room, oldest first. Those in `asked` count in any case.

    An answer marked with `/solved` may lie outside `chat`; quote it only through a `Reader`.
    """
    if not chat:
        return []
    inside = {each.number: each for each in chat}
    # With what led up to it, a question is judged alike wherever a view's period begins.
    first = min(inside)
    earlier = await answers.stretch(session, room, first - 1 - BEFORE, first - 1)
    known = inside | {each.number: each for each in earlier}
    solved: dict[int, int | None] = {}
    for numbers in in_lists(inside):
        solved |= await answers.solved(session, room, numbers)
    emoji = await reactions.given(session, room, inside)
    if outside := {answer for answer in solved.values() if answer and answer not in known}:
        known |= {each.number: each for each in await messages.numbered(session, room, outside)}
    ids = {number: each.message.id for number, each in known.items()}
    # Reactions know members only by a hash.
    authors = {session.cipher.hash(who): who for who in {each.message.author for each in chat}}
    marks = Marks(
        # A question whose marked answer was erased is no longer solved.
        {ids[q]: ids[a] if a else None for q, a in solved.items() if not a or a in ids},
        {ids[n]: [(authors.get(who, who), e) for who, e in given] for n, given in emoji.items()},
    )
    linked = [(each.message, each.link) for _, each in sorted(known.items())]
    certain = {ids[number] for number in {*asked, *solved} & inside.keys()}
    by_id = {each.message.id: each for each in known.values()}
    return [
        StoredQuestion(q, stored, [StoredAnswer(by_id[m.id], chance) for m, chance in q.answers])
        for q in await compute(finder.find, linked, marks, certain)
        if (stored := by_id[q.message.id]).number in inside
    ]
