"""Finds the messages that ask something, also among those that did not arrive live."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import count

from bot.core.compute import compute
from bot.core.core import Core
from bot.core.feature import Component
from bot.core.vectors import MessageVectors
from engine.acts.tagger import ActTagger
from engine.answers.askings import could_ask, stands_alone
from engine.text.backlog import Urgency
from storage import answers, rooms, vectors
from storage.messages import Stored
from storage.rooms import Room

_STRETCH = 512  # messages of one room, before the next room's turn
_POLLS_APART = 5


Paused = tuple[Stored, timedelta | None]  # a message, and the time since its parent if known


def with_pauses(chat: Sequence[Stored]) -> list[Paused]:
    times = {each.message.id: each.message.time for each in chat}
    parents = (times.get(each.link.parent or "") for each in chat)
    return [
        (e, e.message.time - said if said else None) for e, said in zip(chat, parents, strict=True)
    ]


def askings(tagger: ActTagger, chat: Sequence[Paused]) -> list[Stored]:
    possible = [(each, pause) for each, pause in chat if could_ask(each.link, pause)]
    acts = tagger.tag([each.message.text for each, _ in possible])
    return [
        each
        for (each, pause), act in zip(possible, acts, strict=True)
        if stands_alone(each.message, each.link, pause, act)
    ]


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
    found = await compute(askings, core.models.tagger, with_pauses(chat))
    if await core.get(MessageVectors).of(room, found, Urgency.REST, questions=True) is None:
        return False
    async with core.database.write(room.id) as session:
        await vectors.mark_searched(session, [(room, after, through)])
    return True
