"""Follows the stored messages, behind linking and in order, and posts what is worth suggesting."""

import logging
from collections import defaultdict, deque
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from cachetools import FIFOCache

from bot.core.core import STALE_AFTER, Core
from bot.core.feature import Component
from bot.core.vectors import MessageVectors
from bot.features.answers import indexing, offers
from bot.features.answers.learning import Learner
from engine.answers.late_answers import is_late, possible_questions
from engine.answers.reuse import SURELY_ASKS
from engine.compiled import Floats
from engine.events import Edited
from engine.stream import BATCH_SIZE
from engine.text.backlog import Urgency
from storage import messages, rooms, vectors
from storage.columns import EPOCH
from storage.database import StorageUnavailable
from storage.messages import Arrival, Stored
from storage.rooms import Room
from storage.vectors import Key

log = logging.getLogger(__name__)

MOST_WAITING = 4 * BATCH_SIZE  # beyond that, the oldest are left to the backfill
LINGER = 1.0  # seconds between turns; a message costs far less in a turn of many


class _Waiting(NamedTuple):
    room: Room
    number: int
    stored: Stored | None  # None for a gap
    may_be_late: bool = False
    arrived: datetime | None = None  # None when it was history by then


class Suggester(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._waiting: deque[tuple[datetime, _Waiting]] = deque(maxlen=MOST_WAITING)
        self._turn: list[tuple[datetime, _Waiting]] = []  # those being handled now
        self._working = False
        # By room and id: the number and time of each recent message.
        self._seen: FIFOCache[tuple[int, str], tuple[int, datetime]] = FIFOCache(8 * MOST_WAITING)

    def on_messages(self, arrivals: Sequence[Arrival]) -> None:
        batch = []
        for arrival in arrivals:
            (number, thread, _), message = arrival.place, arrival.message
            parent = None if thread == number else arrival.parent
            stored = Stored(number, thread, parent, message, arrival.link) if arrival.kept else None
            arrived = self.core.arrival_time(message)
            fresh = arrived if arrived - message.time <= STALE_AFTER else None
            late = fresh is not None and self._may_be_late(arrival)
            batch.append(_Waiting(arrival.room, number, stored, late, fresh))
            self._seen[arrival.room.key, message.id] = number, message.time
        live = {each.room.key: each.room for each in batch if each.arrived}
        self._enqueue([each for each in batch if each.room.key in live])

    def _may_be_late(self, arrival: Arrival) -> bool:
        """Most messages reply to a recent one, which needs no look in storage to dismiss."""
        for question in possible_questions(arrival.link):
            number, time = self._seen.get((arrival.room.key, question), (0, EPOCH))
            if is_late(arrival.place.number - number - 1, arrival.message.time - time):
                return True
        return False

    async def on_edit(self, edit: Edited) -> None:
        """Index an edited message anew."""
        async with self.core.database.read() as session:
            room = await rooms.find(session, edit.room)
            stored = await messages.find(session, room, edit.id) if room else None
        if room and stored:
            self._enqueue([_Waiting(room, stored.number, stored)])

    def first_pending(self) -> dict[int, int]:
        """By room key: the lowest number of the messages that it has yet to search."""
        pending = ((each.room.key, each.number) for _, each in (*self._turn, *self._waiting))
        return dict(sorted(pending, reverse=True))

    def _enqueue(self, batch: list[_Waiting]) -> None:
        deadline = self.core.clock() + STALE_AFTER
        self._waiting.extend((deadline, each) for each in batch)
        if self._waiting and not self._working:
            self._working = True
            self.tasks.start(self._work())

    async def _work(self) -> None:
        try:
            while self._waiting:
                size = min(BATCH_SIZE, len(self._waiting))
                self._turn = [self._waiting.popleft() for _ in range(size)]
                turn = [each for _, each in self._turn]
                await self._take_turn(turn, deadline=self._turn[0][0])
                self._turn = []
                self.core.get(Learner).refit(each.room for each in turn if each.arrived)
                if len(self._waiting) < BATCH_SIZE:
                    await self.tasks.linger(LINGER)
        finally:
            self._turn, self._working = [], False

    async def _take_turn(self, turn: list[_Waiting], deadline: datetime) -> None:
        """All rooms share the indexing of questions and the last commit; most need nothing else."""
        core = self.core
        by_room: dict[int, list[_Waiting]] = defaultdict(list)
        for each in turn:
            by_room[each.room.key].append(each)
        active = [
            batch
            for batch in by_room.values()
            if core.policy.settings(batch[-1].room).suggestions_per_day
        ]
        sure = await self._index(active)
        searched = []
        for batch in active:
            room, numbers = batch[-1].room, [each.number for each in batch]
            try:
                await self._suggest(room, batch, sure or {}, deadline)
            except StorageUnavailable:
                raise
            except Exception:
                log.exception("Made no suggestions for some messages of %s", room.id)
                continue
            if sure is not None and numbers == list(range(numbers[0], numbers[-1] + 1)):
                searched.append((room, numbers[0] - 1, numbers[-1]))
        if searched:
            async with core.database.write(*(room.id for room, _, _ in searched)) as session:
                await vectors.mark_searched(session, searched)

    async def _index(self, batches: list[list[_Waiting]]) -> dict[Key, Floats] | None:
        """Index the questions. Return the sure ones' vectors, or None if the encoder is busy."""
        chats = [(batch[-1].room, [w.stored for w in batch if w.stored]) for batch in batches]
        found = await indexing.new_questions(self.core, chats)
        asked = [(room, each, chance) for room, _ in chats for each, chance in found[room.key]]
        questions = [(room, each) for room, each, _ in asked]
        rows = await self.core.get(MessageVectors).of_questions(questions, Urgency.QUESTION)
        if rows is None:
            return None
        return {
            (room.key, each.number): row
            for (room, each, chance), row in zip(asked, rows, strict=True)
            if chance >= SURELY_ASKS
        }

    async def _suggest(
        self, room: Room, batch: list[_Waiting], sure: dict[Key, Floats], deadline: datetime
    ) -> None:
        core = self.core
        for _, number, stored, may_be_late, arrived in batch:
            if stored is None or arrived is None or core.clock() > deadline:
                continue
            if (room.key, number) in sure:
                await offers.answer(core, room, stored, arrived, sure[room.key, number])
            elif may_be_late and core.policy.settings(room).has_default_linker:
                await offers.late_answer(core, room, stored, arrived)
