"""Hands events to the bot: in order for each room, in batches, and after what was missed."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from adapters.discord import ids
from adapters.discord.hidden_history import CanRead, as_joins
from adapters.discord.history import History
from adapters.discord.translation import Place
from adapters.platform import Host, Refused
from engine.backoff import retry
from engine.events import ButtonPressed, Command, Event, MemberBanned, RoomRemoved, RoomSeen
from engine.messages import Message
from engine.tasks import Tasks, log_failure

log = logging.getLogger(__name__)

BATCH = 200
QUEUE_LIMIT = 5000
ADMISSION_POLL = 2.0  # seconds; the operator admits a server from another process


@dataclass
class Feed:
    """The queue of one room, or of a server as a whole. One task at a time drains it."""

    id: str
    seen: RoomSeen | None = None
    announced: RoomSeen | None = None
    waiting: list[Event] = field(default_factory=list)
    behind: bool = True  # any of its lanes may have missed messages
    # The lanes that are up to date, each with the ids that history supplied.
    caught_up: dict[str, range] = field(default_factory=dict)
    has_news: bool = False
    worker: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return self.worker is not None and not self.worker.done()

    def fall_behind(self) -> None:
        self.behind = True
        self.caught_up = {}


class Intake:
    def __init__(self, host: Host, history: History, tasks: Tasks, can_read: CanRead) -> None:
        self._can_read = can_read
        self._host = host
        self._history = history
        self._tasks = tasks
        self._feeds: dict[str, Feed] = {}
        self._admitted: set[str] = set()

    def knows(self, room: str) -> bool:
        return room in self._feeds

    def see(self, seen: RoomSeen) -> None:
        """Announce the room if it is new or changed, and catch up if it is behind."""
        feed = self._feed(seen.room)
        feed.seen = seen
        self._wake(feed)

    def put(self, event: Event) -> None:
        """Queue an event of a room that was seen."""
        self._queue(self._feeds[event.room], event)

    def ban(self, ban: MemberBanned) -> None:
        # Also behind each room's backlog, which may hold more of that member's messages.
        for feed in self._within(ban.room):
            if feed.busy and feed.id != ban.room:
                self._queue(feed, ban)
        self._queue(self._feed(ban.room), ban)

    def remove(self, room_or_group: str) -> None:
        group = ids.group_of(room_or_group)
        for feed in self._within(room_or_group):
            if feed.id != group:
                del self._feeds[feed.id]
                self._admitted.discard(feed.id)
                if feed.worker:
                    feed.worker.cancel()
        self._queue(self._feed(group), RoomRemoved(room_or_group))

    def fall_behind(self, room_or_group: str) -> None:
        """Events may have been missed, so history comes before the next live message."""
        for feed in self._within(room_or_group):
            feed.fall_behind()

    def open_lane(self, place: Place) -> None:
        """A thread that has just been made has no history to read."""
        self._feeds[place.room].caught_up.setdefault(place.lane, range(0))

    async def admitted_rooms(self) -> set[str]:
        rooms = await retry("listing rooms", partial(self._host.rooms, ids.NAME))
        self._admitted = set(rooms)
        return set(rooms)

    async def watch_admissions(self) -> None:
        while True:
            await asyncio.sleep(ADMISSION_POLL)
            behind = [feed for feed in self._feeds.values() if feed.seen and feed.behind]
            admitted = await self.admitted_rooms() if behind else set()
            for feed in behind:
                if feed.id in admitted and self.knows(feed.id):
                    self._wake(feed)

    def _feed(self, room_or_group: str) -> Feed:
        return self._feeds.setdefault(room_or_group, Feed(room_or_group))

    def _within(self, room_or_group: str) -> list[Feed]:
        if "/" in room_or_group:
            return [self._feeds[room_or_group]] if self.knows(room_or_group) else []
        return [feed for feed in self._feeds.values() if ids.group_of(feed.id) == room_or_group]

    def _queue(self, feed: Feed, event: Event) -> None:
        feed.waiting.append(event)
        if feed.busy and isinstance(event, Command | ButtonPressed):
            self._host.hurry()
        if len(feed.waiting) > QUEUE_LIMIT:
            # The gateway cannot be paused. Messages can be read again later; the rest cannot.
            log.warning("Discord: %s is too far behind and will be read from history", feed.id)
            others: list[Event] = [each for each in feed.waiting if not isinstance(each, Message)]
            feed.waiting = others[-QUEUE_LIMIT // 2 :]
            feed.fall_behind()
        self._wake(feed)

    def _wake(self, feed: Feed) -> None:
        feed.has_news = True
        if not feed.busy:
            feed.worker = self._tasks.start(self._drain(feed))

    async def _drain(self, feed: Feed) -> None:
        while feed.has_news or feed.waiting:
            feed.has_news = False
            batch, feed.waiting = feed.waiting[:BATCH], feed.waiting[BATCH:]
            if feed.seen:
                await self._announce(feed, feed.seen)
                if feed.seen.hides_history:
                    await self._submit(await as_joins(feed.id, batch, self._can_read))
                batch = await self._after_history(feed, batch)
            await self._submit(batch)

    async def _announce(self, feed: Feed, seen: RoomSeen) -> None:
        if seen == feed.announced:
            return
        # If the bot was removed and added again, the removal has to arrive first.
        server = self._feeds.get(seen.group)
        if server and server.worker:
            await asyncio.wait([server.worker])
        await self._submit([seen])
        feed.announced = seen

    async def _after_history(self, feed: Feed, batch: list[Event]) -> list[Event]:
        """Submit what the batch's messages must follow; return what is left of the batch."""
        if feed.id not in self._admitted and feed.id not in await self.admitted_rooms():
            # Drop the messages: one stored just as the room is admitted would become the cursor,
            # and the history before it would never be read.
            feed.fall_behind()
            return [event for event in batch if not isinstance(event, Message)]
        # A gap that opens meanwhile replaces `feed.caught_up`, and is left to the next round.
        caught_up, whole_room, feed.behind = feed.caught_up, feed.behind, False
        lanes = [event.lane for event in batch if isinstance(event, Message)]
        if whole_room or any(lane not in caught_up for lane in lanes):
            latest = await retry("finding the cursor", partial(self._host.latest_ids, feed.id))
            if whole_room:
                lanes += await self._lanes(feed.id, latest)
            for lane in sorted(lanes, key=bool):  # the main flow first, as it holds the roots
                if lane not in caught_up:
                    caught_up[lane] = await self._catch_up(Place(feed.id, lane), latest)
        return [
            event
            for event in batch
            if not (isinstance(event, Message) and int(event.id) in caught_up[event.lane])
        ]

    async def _lanes(self, room: str, latest: Mapping[str, str]) -> list[str]:
        try:
            return await self._history.lanes(room, latest)
        except Exception as error:
            _log_unread(room, error)
            return [""]

    async def _catch_up(self, place: Place, latest: Mapping[str, str]) -> range:
        read = range(0)
        try:
            async for page in self._history.pages(place, latest):
                await self._submit(page)
                if page:
                    read = range(read.start or int(page[0].id), int(page[-1].id) + 1)
        except Exception as error:
            _log_unread(place.room, error)
        return read

    async def _submit(self, events: Sequence[Event]) -> None:
        for start in range(0, len(events), BATCH):
            batch = events[start : start + BATCH]
            await retry("storing events", partial(self._host.submit, batch))


def _log_unread(room: str, error: Exception) -> None:
    """History that cannot be read must not hold up the live messages."""
    if isinstance(error, Refused):
        log.warning("Discord: cannot read the history of %s: %s", room, error)
    else:
        log_failure(f"reading the history of {room}", error)
