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


async def worded_as_questions(core: Core, chat: Sequence[Stored]) -> list[Stored]:
    """The cheap test, which reads only each message's own text. They may be of any rooms."""
    chat = [each for each in chat if each.message.kind is Kind.MESSAGE]
    texts = [each.message.text for each in chat]
    chances = await compute(core.models.finder.wording_chances, texts)
    return [each for each, chance in zip(chat, chances, strict=True) if chance >= LEAST_WORDING]


async def new_questions(
    core: Core, room: Room, worded: Sequence[Stored]
) -> list[tuple[Stored, float]]:
    """Those of these messages that may be real questions by what came before, and their chances."""
    if not worded:
        return []
    wanted = {each.number: each for each in worded}  # an edit replaces its message
    async with core.database.read() as session:
        around = await answers.around(session, room, wanted, BEFORE, 0)
    chat = [wanted.get(each.number, each) for each in around]
    linked, finder = [(each.message, each.link) for each in chat], core.models.finder
    in_context = await compute(finder.asking_chances, linked, len(linked))
    alone = await compute(finder.wording_chances, [each.message.text for each in wanted.values()])
    by_words = dict(zip(wanted, alone, strict=True))
    times = {each.number: each.message.time for each in chat}
    found = []
    for each, chance in zip(chat, in_context, strict=True):
        if each.number not in wanted:
            continue
        said = times.get(each.parent or 0)
        # Coming after the question that it repeats, a message can pass for a question back.
        if is_fresh_start(each.link, each.message.time - said if said else None):
            chance = max(chance, by_words[each.number])
        if chance >= INDEXED:
            found.append((each, chance))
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
    found = [
        each for each, _ in await new_questions(core, room, await worded_as_questions(core, chat))
    ]
    if await core.get(MessageVectors).of(room, found, Urgency.REST, questions=True) is None:
        return False
    async with core.database.write(room.id) as session:
        await vectors.mark_searched(session, [(room, after, through)])
    return True
