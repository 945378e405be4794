"""The answers that chosen messages got, worked out from the room as it stands.

Nothing of this is stored, so an erasure, an edit or a correction counts at once.
"""

from collections.abc import Collection
from typing import NamedTuple

from bot.core.core import Core
from bot.features.answers.questions import questions_among
from engine.answers.features import BEFORE, FOLLOWING, REACTIONS
from engine.answers.questions import LEAST_CHANCE, Answer
from engine.answers.reuse import is_directed, is_worth_repeating, whole_answer
from storage import answers
from storage.messages import Stored
from storage.rooms import Room
from storage.session import Session

_NO_END = 1 << 62


class Exchange(NamedTuple):
    question: Stored
    lines: list[Stored]  # the best answer, and what completes it
    worth_repeating: bool
    evident: bool  # marked as the answer, directed at the asker, or said right after the question


async def exchanges(
    core: Core, session: Session, room: Room, numbers: Collection[int], before: int = _NO_END
) -> list[Exchange]:
    """Those of these messages that are real questions, and were answered before a number."""
    if not numbers:
        return []
    chat = await answers.surroundings(session, room, numbers, BEFORE, FOLLOWING + REACTIONS, before)
    found = []
    for each in await questions_among(session, room, core.models.finder, chat, numbers):
        given = [(stored, chance) for stored, chance in each.answers if stored.number < before]
        if (
            each.question.number in numbers
            and each.chance >= LEAST_CHANCE
            and each.answer
            and given
        ):
            ranked = [Answer(stored.message, chance) for stored, chance in given]
            by_id = {stored.message.id: stored for stored, _ in given}
            lines = [by_id[line.id] for line in whole_answer(ranked)]
            evident = ranked[0].chance == 1 or any(
                is_directed(each.question.message, line.message)
                or line.number == each.question.number + 1
                for line in lines
            )
            worth_repeating = is_worth_repeating(each.chance, ranked)
            found.append(Exchange(each.question, lines, worth_repeating, evident))
    return found
