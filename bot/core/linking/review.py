"""Revises a room's inferred links in the light of what followed, outside the write lock.

A review depends only on the stored messages and their positions, so it can wait until someone
needs its result: a command, a post, an edit or an erasure. Otherwise it runs once many messages
have gathered, or the room has fallen quiet.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import count
from weakref import WeakValueDictionary

from cachetools import TTLCache

from bot.core.compute import compute
from bot.core.core import Core
from bot.core.feature import Component
from bot.core.linking.lanes import LaneKey
from bot.core.linking.linking import Linking
from bot.settings.policy import Policy
from engine.links.model import LinkModel
from engine.links.recent_rows import RecentRows
from engine.links.review import reviewer
from engine.links.review.blocks import first_needed, first_unsettled
from engine.messages import Link
from engine.tasks import log_failure
from storage import reviews, rooms, threads
from storage.database import Database
from storage.messages import Arrival, Stored
from storage.reviews import Lane

GATHERED = 256  # messages of a room, after which it is reviewed unasked
GATHERED_WHILE_BROWSED = 64
STEP = 512  # messages that one transaction revises, while all other writers wait
_POLLS_APART = 15

Recent = Callable[[LaneKey], RecentRows]


def _no_linkers(_: LaneKey) -> RecentRows:
    return RecentRows()


class Reviews(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._gathered: Counter[str] = Counter()
        self._active: set[str] = set()  # since the last look for quiet rooms
        self._browsed: TTLCache[str, None] = TTLCache(maxsize=1024, ttl=600)
        self._due: dict[str, None] = {}
        self._working = False
        self._polls = count()

    async def catch_up(self, room_id: str) -> None:
        """Return once the room's stored links reflect every message so far."""
        core = self.core
        async with self._locks.setdefault(room_id, asyncio.Lock()):
            self._gathered.pop(room_id, None)
            recent = core.get(Linking).lanes.recent
            await review_room(core.database, core.models.linker, core.policy, room_id, recent)

    def keep_close(self, room_id: str) -> None:
        """Review the room more often for a while, so that a further command waits less."""
        self._browsed[room_id] = None

    def on_messages(self, arrivals: Sequence[Arrival]) -> None:
        sizes = Counter(arrival.room.id for arrival in arrivals)
        self._gathered.update(sizes)
        self._active.update(sizes)
        self._enqueue([room_id for room_id in sizes if self._has_gathered(room_id)])

    def _has_gathered(self, room_id: str) -> bool:
        enough = GATHERED_WHILE_BROWSED if room_id in self._browsed else GATHERED
        return self._gathered[room_id] >= enough

    async def poll(self) -> None:
        if next(self._polls) % _POLLS_APART == 0:
            async with self.core.database.read() as session:
                behind = filter(self.core.node.owns, await reviews.rooms_behind(session))
            self._enqueue([room_id for room_id in behind if room_id not in self._active])
            self._active.clear()

    def _enqueue(self, room_ids: Sequence[str]) -> None:
        if room_ids and not self._working:
            self._working = True
            self.tasks.start(self._work())
        self._due.update(dict.fromkeys(room_ids))

    async def _work(self) -> None:
        try:
            while self._due:
                # Taken off first, so that what arrives during its review makes it due again.
                del self._due[room_id := next(iter(self._due))]
                await self.catch_up(room_id)
        finally:
            self._working = False
            self._due.clear()  # after a failure, `poll` finds them again


async def review_room(
    database: Database,
    model: LinkModel,
    policy: Policy,
    room_id: str,
    recent: Recent = _no_linkers,
) -> None:
    async with database.read() as session:
        behind = await reviews.lanes_behind(session, room_id)
    for lane in behind:
        left: Lane | None = lane
        while left and left.reviewed < left.length:
            left = await _step(database, model, policy, room_id, left, recent)


async def _step(
    database: Database,
    model: LinkModel,
    policy: Policy,
    room_id: str,
    lane: Lane,
    recent: Recent = _no_linkers,
) -> Lane | None:
    """Return the lane afterwards, or None if it is gone or another process has reviewed it."""
    through = min(lane.length, lane.reviewed + STEP)
    known = recent((lane.room, lane.lane))
    async with database.read() as session:
        if (room := await rooms.by_key(session, lane.room)) is None:
            return None
        positions = range(first_needed(lane.reviewed), through)
        window = await reviews.window(session, room, lane, positions)
    links = await compute(_review, model, lane.reviewed, window, known)
    first_number = _number_at(window, first_needed(through), lane)
    async with database.write(room_id) as session:
        room = await rooms.by_key(session, lane.room)
        if room is None or not await reviews.advance(session, lane, through, first_number):
            return None
        await reviews.revise(session, room, links, model.version)
        # The last step also moves the later messages that hang below the revised ones.
        last = window[-1][1].number if window and through < lane.length else room.last_number
        numbers = range(_number_at(window, first_unsettled(lane.reviewed), lane), last + 1)
        threshold = policy.settings(room).link_threshold
        await threads.regroup_lane(session, room, lane.lane, numbers, threshold)
    return lane._replace(reviewed=through, first_number=first_number)


def _number_at(window: Sequence[tuple[int, Stored]], position: int, lane: Lane) -> int:
    """Of the message at this position or, if that was erased, of the nearest one before it."""
    numbers = [stored.number for at, stored in window if at <= position]
    return numbers[-1] if numbers else lane.first_number


def _review(
    model: LinkModel, reviewed: int, window: Sequence[tuple[int, Stored]], known: RecentRows
) -> list[Link]:
    try:
        lane = reviewer.Reviewer(model, reviewed, known)
        lane.add([reviewer.Arrival(at, stored.message, stored.link) for at, stored in window])
        return lane.review()
    except Exception as error:  # or one odd message would block every command in its room
        log_failure("A review, whose messages keep their links,", error)
        return []
