"""Follows the stored messages, behind linking and in order, and posts what is worth suggesting."""

import asyncio
import logging
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.service.context import STALE_AFTER, Context
from bot.service.tasks import Tasks
from bot.suggestions import indexing, offers
from bot.suggestions.learning import Learner
from engine.answers.missed_links import could_be_missed
from engine.messages import Message, Source
from engine.stream import BATCH_SIZE
from engine.text.backlog import Urgency
from storage import messages, rooms, vectors
from storage.database import StorageUnavailable
from storage.messages import Arrival, Stored
from storage.rooms import Room

log = logging.getLogger(__name__)

MOST_WAITING = 4 * BATCH_SIZE  # beyond that, the oldest are left to the backfill
_CHORES_EVERY = timedelta(seconds=10)


class _Waiting(NamedTuple):
    room: Room
    number: int
    stored: Stored | None  # None for a gap
    parent: int | None = None  # before the room's threshold
    pause: timedelta | None = None  # since the parent, unless that is long gone
    arrived: datetime | None = None  # None when it was history by then


class Suggester:
    def __init__(self, context: Context, arrival_time: Callable[[Message], datetime]) -> None:
        """`arrival_time` is the clock, except in a replay, which submits many lines at once."""
        self._context = context
        self._arrival_time = arrival_time
        self.tasks, self.chores = Tasks(), Tasks()
        self.learner = Learner(context)
        self._waiting: deque[tuple[datetime, _Waiting]] = deque(maxlen=MOST_WAITING)
        self._working = False
        self._times: OrderedDict[tuple[int, int], datetime] = OrderedDict()  # of recent messages

    def take(self, arrivals: Sequence[Arrival]) -> None:
        """Call after the commit. It returns at once."""
        batch = []
        for arrival in arrivals:
            (number, thread, _), message = arrival.place, arrival.message
            parent = None if thread == number else arrival.parent
            stored = Stored(number, thread, parent, message, arrival.link) if arrival.kept else None
            arrived = self._arrival_time(message)
            fresh = arrived if arrived - message.time <= STALE_AFTER else None
            said = self._times.get((arrival.room.key, arrival.parent or 0))
            pause = message.time - said if said else None
            batch.append(_Waiting(arrival.room, number, stored, arrival.parent, pause, fresh))
            self._times[arrival.room.key, number] = message.time
        while len(self._times) > 2 * MOST_WAITING:
            self._times.popitem(last=False)
        live = {each.room.key: each.room for each in batch if each.arrived}
        self.learner.note(live.values())
        self._enqueue([each for each in batch if each.room.key in live])

    async def reread(self, room_id: str, message_id: str) -> None:
        """Index an edited message anew."""
        async with self._context.database.read() as session:
            room = await rooms.find(session, room_id)
            stored = await messages.find(session, room, message_id) if room else None
        if room and stored:
            self._enqueue([_Waiting(room, stored.number, stored)])

    async def start_chores(self, now: datetime) -> datetime:
        """A job for a live service's schedule."""
        if not self.chores:
            self.chores.start(self._do_chores())
        return now + _CHORES_EVERY

    async def _do_chores(self) -> None:
        await self.learner.refit()
        while await indexing.backfill(self._context):
            await self.learner.refit()

    def _enqueue(self, batch: list[_Waiting]) -> None:
        deadline = self._context.clock() + STALE_AFTER
        self._waiting.extend((deadline, each) for each in batch)
        if self._waiting and not self._working:
            self._working = True
            self.tasks.start(self._work())

    async def _work(self) -> None:
        try:
            while self._waiting:
                turn = [self._waiting.popleft() for _ in range(min(BATCH_SIZE, len(self._waiting)))]
                await self._take_turn([each for _, each in turn], deadline=turn[0][0])
        finally:
            self._working = False

    async def _take_turn(self, turn: list[_Waiting], deadline: datetime) -> None:
        """All rooms share the tagger's call and the last commit; most need nothing else."""
        context = self._context
        by_room: dict[int, list[_Waiting]] = defaultdict(list)
        for each in turn:
            by_room[each.room.key].append(each)
        active = [
            batch
            for batch in by_room.values()
            if context.policy.settings(batch[-1].room).suggestions_per_day
        ]
        chat = [(each.stored, each.pause) for batch in active for each in batch if each.stored]
        asked: dict[str, list[Stored]] = defaultdict(list)
        for asking in await asyncio.to_thread(indexing.askings, context.tagger, chat):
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
            async with context.database.write(*(room.id for room, _, _ in searched)) as session:
                await vectors.mark_searched(session, searched)

    async def _suggest(
        self, room: Room, batch: list[_Waiting], askings: list[Stored], deadline: datetime
    ) -> bool:
        """Return whether the encoder took the askings."""
        context = self._context
        rows = await context.vectors.of(room, askings, Urgency.QUESTION, questions=True)
        asked = (
            {} if rows is None else {a.number: row for a, row in zip(askings, rows, strict=True)}
        )
        least = context.fits.thresholds(context.policy, room).link
        suggests_links = context.policy.settings(room).has_default_linker
        for _, number, stored, parent, pause, arrived in batch:
            if stored is None or arrived is None or context.clock() > deadline:
                continue
            if number in asked:
                await offers.answer(context, room, stored, arrived, asked[number])
            sure = stored.link.source is Source.INFERRED and stored.link.confidence >= least
            # Most parents are a line or two back, which needs no look in storage to dismiss.
            if suggests_links and parent and sure and could_be_missed(number - parent - 1, pause):
                await offers.link(context, room, stored, arrived, parent)
        return rows is not None
