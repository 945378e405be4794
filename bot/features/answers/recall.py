"""Looks for the answer that a room has already given to a question."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from datetime import datetime
from typing import NamedTuple

from bot.core.compute import compute
from bot.core.core import Core
from bot.features.answers.indexes import QuestionIndexes
from bot.features.answers.questions import questions_among
from engine.answers.askings import FRESH_START, is_fresh_start, is_worth_repeating
from engine.answers.index import unpack
from engine.answers.matching import LEAST_COSINE, RIVAL_COSINE, Asked, chances
from engine.compiled import Floats
from storage import answers, messages, vectors
from storage.messages import Stored
from storage.rooms import Room
from storage.session import Session

SHORTLIST = 4
_PAGE = 64  # near questions that are checked for a reply at a time
_MOST_NEAR = 5000
_LARGEST_GROUP = 16
_MOST_THREADS = 28  # read in search of a first answer
_RIVAL_PAGE = 128  # questions after that one, among which its rivals are sought


class Recalled(NamedTuple):
    question: Stored
    answer: Stored
    chance: float


async def recall(
    core: Core, session: Session, room: Room, new: Stored, vector: Floats, since: datetime
) -> Recalled | None:
    """The likeliest answer among the messages from `since` up to the question itself.

    Answers are worked out from the threads as they stand, so an erasure, an edit or a correction
    counts at once.
    """
    shortlist = await _shortlist(core, session, room, new, vector, since)
    packed = await vectors.load(session, room, [question.number for question, _ in shortlist])
    shortlist = [pair for pair in shortlist if pair[0].number in packed]
    if not shortlist:
        return None
    rows = unpack([packed[question.number] for question, _ in shortlist])
    earlier = [Asked(old.message.text, row) for (old, _), row in zip(shortlist, rows, strict=True)]
    found = await compute(chances, Asked(new.message.text, vector), earlier)
    rejected = await answers.are_unhelpful(session, room, [a.number for _, a in shortlist])
    own_thread = await _own_thread(session, room, new)
    offers = [
        Recalled(question, answer, chance)
        for (question, answer), chance in zip(shortlist, found, strict=True)
        if answer.number not in rejected
        # The texts were compared without their hidden words, which may be the whole difference.
        and question.message.spoilers == new.message.spoilers
        and own_thread not in (question.thread, answer.thread)
        and answer.message.author != new.message.author
    ]
    return max(offers, key=lambda offer: (offer.chance, offer.answer.number), default=None)


async def _own_thread(session: Session, room: Room, new: Stored) -> int:
    """A question's thread, unless only a guess across a pause puts a newcomer's there."""
    parent = await messages.find(session, room, new.parent) if new.parent else None
    pause = new.message.time - parent.message.time if parent else None
    is_own = is_fresh_start(new.link, pause) and not await answers.spoke_before(session, room, new)
    return new.number if is_own else new.thread


async def _shortlist(
    core: Core, session: Session, room: Room, new: Stored, vector: Floats, since: datetime
) -> list[tuple[Stored, Stored]]:
    """The nearest question that has an answer, and its rivals, each with that answer."""
    index = await core.get(QuestionIndexes).of(session, room)
    found, cosines = await compute(index.nearest, vector, RIVAL_COSINE, new.number)
    numbers = found[: _MOST_NEAR + _RIVAL_PAGE].tolist()
    close = numbers[: int((cosines[:_MOST_NEAR] >= LEAST_COSINE).sum())]
    async with aclosing(_replied(session, room, new, close, since)) as groups:
        async for group in groups:
            if shortlist := await _answered(core, session, room, new, group, since):
                break
        else:
            return []
    if len(shortlist) >= SHORTLIST:
        return shortlist
    # Unanswered repeats, which the linker likes to join to each other, must not crowd rivals out.
    next_nearest = numbers[numbers.index(group[-1]) + 1 :][:_RIVAL_PAGE]
    firm = await answers.replied_to(session, room, next_nearest, since, new.number, FRESH_START)
    rivals = [number for number in next_nearest if number in firm][:SHORTLIST]
    return shortlist + await _answered(core, session, room, new, rivals, since)


async def _replied(
    session: Session, room: Room, new: Stored, numbers: list[int], since: datetime
) -> AsyncGenerator[list[int], None]:
    """Those of these questions that have a reply, a few at first and then more at a time."""
    size, read = SHORTLIST, 0
    for start in range(0, len(numbers), _PAGE):
        page = numbers[start : start + _PAGE]
        found = await answers.replied_to(session, room, page, since, new.number)
        replied = [number for number in page if number in found]
        while replied:
            group, replied = replied[:size], replied[size:]
            yield group
            size, read = min(2 * size, _LARGEST_GROUP), read + len(group)
            if read >= _MOST_THREADS:
                return


async def _answered(
    core: Core,
    session: Session,
    room: Room,
    new: Stored,
    numbers: list[int],
    since: datetime,
) -> list[tuple[Stored, Stored]]:
    if not numbers:
        return []
    chat = _descendants(numbers, await answers.sequels(session, room, numbers, new.number))
    return [
        (each.question, each.answer)
        for each in await questions_among(session, room, core.models.finder, chat, numbers)
        if each.question.number in numbers
        and each.answer
        and each.answer.message.time >= since
        and is_worth_repeating(each.answer.message.text, each.answers[0].chance)
    ]


def _descendants(numbers: list[int], sequels: Sequence[Stored]) -> list[Stored]:
    found: dict[int, Stored] = {}
    for each in sequels:
        if each.number in numbers or each.parent in found:
            found[each.number] = each
    return list(found.values())
