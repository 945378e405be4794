"""Follows the stored messages, behind linking and in order, and posts what is worth suggesting."""

import logging
from collections import defaultdict, deque
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from cachetools import FIFOCache

from bot.core.compute import compute
from bot.core.core import STALE_AFTER, Core
from bot.core.feature import Component
from bot.core.linking.tuning import Tunings
from bot.core.vectors import MessageVectors
from bot.features.answers import indexing, offers
from bot.features.answers.learning import Learner
from engine.answers.missed_links import could_be_missed
from engine.events import Edited
from engine.messages import Source
from engine.stream import BATCH_SIZE
from engine.text.backlog import Urgency
from storage import messages, rooms, vectors
from storage.database import StorageUnavailable
from storage.messages import Arrival, Stored
from storage.rooms import Room

log = logging.getLogger(__name__)

MOST_WAITING = 4 * BATCH_SIZE  # beyond that, the oldest are left to the backfill


class _Waiting(NamedTuple):
    room: Room
    number: int
    stored: Stored | None  # None for a gap
    parent: int | None = None  # before the room's threshold
    pause: timedelta | None = None  # since the parent, unless that is long gone
    arrived: datetime | None = None  # None when it was history by then


class Suggester(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._waiting: deque[tuple[datetime, _Waiting]] = deque(maxlen=MOST_WAITING)
        self._working = False
        self._times: FIFOCache[tuple[int, int], datetime] = FIFOCache(2 * MOST_WAITING)

    def on_messages(self, arrivals: Sequence[Arrival]) -> None:
        batch = []
        for arrival in arrivals:
            (number, thread, _), message = arrival.place, arrival.message
            parent = None if thread == number else arrival.parent
            stored = Stored(number, thread, parent, message, arrival.link) if arrival.kept else None
            arrived = self.core.arrival_time(message)
            fresh = arrived if arrived - message.time <= STALE_AFTER else None
            said = self._times.get((arrival.room.key, arrival.parent or 0))
            pause = message.time - said if said else None
            batch.append(_Waiting(arrival.room, number, stored, arrival.parent, pause, fresh))
            self._times[arrival.room.key, number] = message.time
        live = {each.room.key: each.room for each in batch if each.arrived}
        self._enqueue([each for each in batch if each.room.key in live])

    async def on_edit(self, edit: Edited) -> None:
        """Index an edited message anew."""
        async with self.core.database.read() as session:
            room = await rooms.find(session, edit.room)
            stored = await messages.find(session, room, edit.id) if room else None
        if room and stored:
            self._enqueue([_Waiting(room, stored.number, stored)])

    def _enqueue(self, batch: list[_Waiting]) -> None:
        deadline = self.core.clock() + STALE_AFTER
        self._waiting.extend((deadline, each) for each in batch)
        if self._waiting and not self._working:
            self._working = True
            self.tasks.start(self._work())

    async def _work(self) -> None:
        try:
            while self._waiting:
                turn = [self._waiting.popleft() for _ in range(min(BATCH_SIZE, len(self._waiting)))]
                await self._take_turn([each for _, each in turn], deadline=turn[0][0])
                self.core.get(Learner).refit(each.room for _, each in turn if each.arrived)
        finally:
            self._working = False

    async def _take_turn(self, turn: list[_Waiting], deadline: datetime) -> None:
        """All rooms share the tagger's call and the last commit; most need nothing else."""
        core = self.core
        by_room: dict[int, list[_Waiting]] = defaultdict(list)
        for each in turn:
            by_room[each.room.key].append(each)
        active = [
            batch
            for batch in by_room.values()
            if core.policy.settings(batch[-1].room).suggestions_per_day
        ]
        chat = [(each.stored, each.pause) for batch in active for each in batch if each.stored]
        asked: dict[str, list[Stored]] = defaultdict(list)
        for asking in await compute(indexing.askings, core.models.tagger, chat):
            asked[asking.message.room].append(asking)
        searched = []
        for batch in active:
            room, numbers = batch[-1].room, [each.number for each in batch]
            try:
                indexed = await self._suggest(room, batch, asked[room.id], deadline)
            except StorageUnavailable:
                raise
            except Exception:
                log.exception("Made no suggestions for some messages of %s", room.id)
                continue
            if indexed and numbers == list(range(numbers[0], numbers[-1] + 1)):
                searched.append((room, numbers[0] - 1, numbers[-1]))
        if searched:
            async with core.database.write(*(room.id for room, _, _ in searched)) as session:
                await vectors.mark_searched(session, searched)

    async def _suggest(
        self, room: Room, batch: list[_Waiting], askings: list[Stored], deadline: datetime
    ) -> bool:
        """Return whether the encoder took the askings."""
        core = self.core
        rows = await core.get(MessageVectors).of(room, askings, Urgency.QUESTION, questions=True)
        asked = (
            {} if rows is None else {a.number: row for a, row in zip(askings, rows, strict=True)}
        )
        least = core.get(Tunings).thresholds(room).link
        suggests_links = core.policy.settings(room).has_default_linker
        for _, number, stored, parent, pause, arrived in batch:
            if stored is None or arrived is None or core.clock() > deadline:
                continue
            if number in asked:
                await offers.answer(core, room, stored, arrived, asked[number])
            sure = stored.link.source is Source.INFERRED and stored.link.confidence >= least
            # Most parents are a line or two back, which needs no look in storage to dismiss.
            if suggests_links and parent and sure and could_be_missed(number - parent - 1, pause):
                await offers.link(core, room, stored, arrived, parent)
        return rows is not None
