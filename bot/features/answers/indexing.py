"""Finds the questions to index, also among messages that did not arrive live."""

from collections.abc import Sequence
from itertools import count

from bot.core.compute import compute
from bot.core.core import Core
from bot.core.feature import Component
from bot.core.vectors import MessageVectors
from engine.answers.features import BEFORE
from engine.answers.reuse import INDEXED, LEAST_WORDING, is_fresh_start
from engine.messages import Kind
from engine.text.backlog import Urgency
from storage import answers, rooms, vectors
from storage.messages import Stored
from storage.rooms import Room

_STRETCH = 512  # messages of one room, before the next room's turn
_POLLS_APART = 5


async def new_questions(
    core: Core, stretches: Sequence[tuple[Room, Sequence[Stored]]]
) -> dict[int, list[tuple[Stored, float]]]:
    """By room key: the messages that may be real questions, with their chances.

    A cheap test of each text comes first. Only then is what came before it read.
    """
    # An edit replaces its message.
    said = {(room.key, each.number): each for room, chat in stretches for each in chat}
    said = {key: each for key, each in said.items() if each.message.kind is Kind.MESSAGE}
    found: dict[int, list[tuple[Stored, float]]] = {room.key: [] for room, _ in stretches}
    finder = core.models.finder
    chances = await compute(finder.wording_chances, [each.message.text for each in said.values()])
    worded = {key: p for key, p in zip(said, chances, strict=True) if p >= LEAST_WORDING}
    if not worded:
        return found
    chat: dict[tuple[int, int], Stored] = {}
    async with core.database.read() as session:
        for room, _ in stretches:
            numbers = [number for key, number in worded if key == room.key]
            for each in await answers.around(session, room, numbers, BEFORE, 0):
                key = room.key, each.number
                chat[key] = said[key] if key in worded else each
    asked = [key for key in chat if key in worded]
    linked = [(each.message, each.link) for each in chat.values()]
    in_context = await compute(finder.asking_chances, linked, [chat[key].message for key in asked])
    for key, chance in zip(asked, in_context, strict=True):
        each = chat[key]
        parent = chat.get((key[0], each.parent or 0))
        # Coming after the question that it repeats, a message can pass for a question back.
        if is_fresh_start(each.link, each.message.time - parent.message.time if parent else None):
            chance = max(chance, worded[key])
        if chance >= INDEXED:
            found[key[0]].append((each, chance))
    return found


class Backfill(Component):
    """Indexes the questions that the suggester did not see: imported, old, or in an overflow."""

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._polls = count()

    async def poll(self) -> None:
        if next(self._polls) % _POLLS_APART == 0 and not self.tasks:
            self.tasks.start(self._work())

    async def _work(self) -> None:
        while await backfill(self.core):
            pass


async def backfill(core: Core) -> bool:
    """Index some of a catch-up, an import or an overflow in each room. False when none moved."""
    async with core.database.read() as session:
        searched = await vectors.unsearched(session)
        behind = [await rooms.find(session, name) for name in filter(core.node.owns, searched)]
    wanted = [room for room in behind if room and core.policy.settings(room).suggestions_per_day]
    advanced = [await _advance(core, room, searched[room.id]) for room in wanted]
    return any(advanced)


async def _advance(core: Core, room: Room, after: int) -> bool:
    through = min(after + _STRETCH, room.last_number)
    async with core.database.read() as session:
        chat = await answers.stretch(session, room, after, through)
    found = [each for each, _ in (await new_questions(core, [(room, chat)]))[room.key]]
    if await core.get(MessageVectors).of(room, found, Urgency.REST, questions=True) is None:
        return False
    async with core.database.write(room.id) as session:
        await vectors.mark_searched(session, [(room, after, through)])
    return True
