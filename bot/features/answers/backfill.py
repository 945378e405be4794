"""Indexes the questions that the suggester did not see: imported, old, or in an overflow."""

from itertools import count

from bot.core.core import Core
from bot.core.feature import Component
from bot.core.vectors import MessageVectors
from bot.features.answers.indexing import new_questions
from bot.features.answers.suggester import Suggester
from engine.text.backlog import Urgency
from storage import answers, rooms, vectors
from storage.rooms import Room
from storage.session import in_lists

_STRETCH = 512  # messages of one room, before the next room's turn
_POLLS_APART = 5


class Backfill(Component):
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
        pending = core.get(Suggester).first_pending()
        owned = in_lists(filter(core.node.owns, searched))
        behind = [room for part in owned for room in await rooms.named(session, part)]
    advanced = False
    for room in behind:
        after = searched[room.id]
        # It stops where the suggester is about to go on, or both would encode the same questions.
        end = pending.get(room.key, room.last_number + 1)
        through = min(after + _STRETCH, end - 1, room.last_number)
        if through > after and core.policy.settings(room).suggestions_per_day:
            advanced |= await _advance(core, room, after, through)
    return advanced


async def _advance(core: Core, room: Room, after: int, through: int) -> bool:
    async with core.database.read() as session:
        chat = await answers.stretch(session, room, after, through)
    found = [(room, each) for each, _ in (await new_questions(core, [(room, chat)]))[room.key]]
    if await core.get(MessageVectors).of_questions(found, Urgency.REST) is None:
        return False
    async with core.database.write(room.id) as session:
        await vectors.mark_searched(session, [(room, after, through)])
    return True
