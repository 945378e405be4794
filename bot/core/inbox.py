"""Takes events from the platforms without making them wait for any one room.

Messages are stored at once. Other events can be slow, so they join their room's backlog, with
whatever follows them there. A backlog is worked off in order from memory. Its copy in the
database is what allows the acknowledgement, and is read only after a restart or a failover.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from bot.core import queueing
from bot.core.core import Core
from engine.backoff import Backoff
from engine.errors import describe
from engine.events import Deleted, Edited, Event, RoomSeen, rooms_of
from engine.messages import Message
from engine.stream import BATCH_SIZE, ROOM_BACKLOG, Closed, Overloaded, Stream
from engine.tasks import Tasks
from storage import inbox
from storage.sequences import scope_of

log = logging.getLogger(__name__)

_EVENTS_A_STEP = 16  # apart from messages; their rows are then deleted in one commit


@dataclass(slots=True, eq=False)
class _Entry:
    event: Event
    accepted: asyncio.Future[bool]  # false if the platform will send it again
    after: Sequence["_Entry"] = ()  # entries in other backlogs that must be handled first
    only_waits: bool = False  # it stands in for an entry of another backlog
    serial: int | None = None  # of its row, if it has one
    handled: asyncio.Event = field(default_factory=asyncio.Event)  # or given up by this process
    done: bool = False

    @property
    def ready(self) -> bool:
        return self.accepted.done() and all(entry.handled.is_set() for entry in self.after)


class Inbox:
    def __init__(self, core: Core, stream: Stream) -> None:
        self._core, self._stream = core, stream
        self.tasks = Tasks()
        self._backlogs: dict[str, deque[_Entry]] = {}
        self._workers: dict[str, asyncio.Task[None]] = {}
        self._released: set[str] = set()

    async def accept(self, events: Sequence[Event]) -> None:
        """Return once each event is handled, or is sure to be."""
        if any(len(self._backlogs.get(event.room, ())) >= ROOM_BACKLOG for event in events):
            raise Overloaded
        accepted = asyncio.get_running_loop().create_future()
        direct: list[Event] = []
        entries, seen = [], set()
        for event in events:
            # An adapter announces a room ahead of its events, and may then ask if it is admitted.
            quick = isinstance(event, Message | RoomSeen if event.room not in seen else Message)
            seen.add(event.room)
            if quick and not self._backlogs.keys() & {event.room, scope_of(event.room)}:
                direct.append(event)
            else:
                entries.append(self._enqueue(event, accepted))
        try:
            await self._stream.submit(direct, at_once=bool(entries))  # a command may be waiting
            calm = {room for room in {e.event.room for e in entries} if self._is_calm(room)}
            unstored = await self._store([e for e in entries if e.event.room not in calm])
            unstored += [e for e in entries if e.event.room in calm]
            accepted.set_result(True)
        finally:
            if not accepted.done():
                accepted.set_result(False)
        for entry in unstored:
            await entry.handled.wait()
            if not entry.done:
                raise Closed

    async def wait_for_changes(self, room: str, ids: set[str]) -> None:
        """Until the edits and deletions of these messages that wait now are handled."""
        for entry in reversed(self._backlogs.get(room, ())):
            event = entry.event
            edited = isinstance(event, Edited) and event.id in ids
            if edited or (isinstance(event, Deleted) and ids.intersection(event.ids)):
                await entry.handled.wait()
                return

    async def resume(self, arriving: Callable[[str], bool]) -> None:
        """Take up what an earlier run, or another worker, left of these rooms.

        They must not take events yet, or a row being handled now could be handled again.
        """
        async with self._core.database.read() as session:
            rows = await inbox.waiting(session)
        accepted = asyncio.get_running_loop().create_future()
        accepted.set_result(True)
        known = {entry.serial for backlog in self._backlogs.values() for entry in backlog}
        for serial, event in rows:
            if serial not in known and arriving(event.room):
                self._enqueue(event, accepted).serial = serial

    async def release(self, leaving: Callable[[str], bool], grace: float) -> None:
        """Work on these rooms for `grace` seconds at most, and leave the rest to their rows."""
        workers = {room: task for room, task in self._workers.items() if leaving(room)}
        if workers:
            await asyncio.wait(workers.values(), timeout=grace)
            self._released |= workers.keys() & self._workers.keys()
            await asyncio.wait(workers.values())

    def _enqueue(self, event: Event, accepted: asyncio.Future[bool]) -> _Entry:
        # An event of a whole Discord server is ordered with the events of each of its channels.
        related = [
            backlog[-1]
            for room, backlog in self._backlogs.items()
            if room != event.room and (room == scope_of(event.room) or scope_of(room) == event.room)
        ]
        entry = _Entry(event, accepted, related)
        self._backlog(event.room).append(entry)
        for room in rooms_of(event)[1:]:
            self._backlog(room).append(_Entry(event, accepted, [entry], only_waits=True))
        return entry

    def _backlog(self, room: str) -> deque[_Entry]:
        if room not in self._backlogs:
            self._backlogs[room] = deque()
            self._workers[room] = self.tasks.start(self._work_off(room))
        return self._backlogs[room]

    def _is_calm(self, room: str) -> bool:
        """Whether its backlog is one batch of messages, which is quicker handled than stored.

        Their sender then waits for them. If it went on instead, the backlog would never end.
        """
        backlog = self._backlogs.get(room, ())
        return len(backlog) <= BATCH_SIZE and all(
            isinstance(entry.event, Message) and not entry.after for entry in backlog
        )

    async def _store(self, entries: Sequence[_Entry]) -> list[_Entry]:
        """Write their rows. Return those that cannot be stored, as their room is not admitted yet.

        Their sender waits until they are handled. That is rare, so it cannot be abused.
        """
        core, unstored = self._core, []
        new = [entry for entry in entries if queueing.changes_anything(core, entry.event)]
        if not new:
            return []
        async with core.database.write(*(entry.event.room for entry in new)) as session:
            forms: dict[_Entry, Event] = {}
            for room_id in {entry.event.room for entry in new}:
                own = [entry for entry in new if entry.event.room == room_id]
                backlog = [*self._ahead_of(own[0]), *(entry.event for entry in own)]
                if room := await queueing.admitted_room(session, room_id, backlog[:-1]):
                    events = await queueing.without_unread_text(
                        core, session, room, backlog, len(own)
                    )
                    forms.update(zip(own, events, strict=True))
                elif await queueing.may_admit(core, session, backlog):
                    unstored += own
            stored = [entry for entry in new if entry in forms]
            serials = await inbox.add(session, [forms[entry] for entry in stored])
        for entry, serial in zip(stored, serials, strict=True):
            entry.serial = serial
        return unstored

    def _ahead_of(self, entry: _Entry) -> list[Event]:
        earlier = takewhile(lambda each: each is not entry, self._backlogs[entry.event.room])
        return [each.event for each in (*entry.after, *earlier)]

    async def _work_off(self, room: str) -> None:
        backlog, backoff = self._backlogs[room], Backoff(longest=5)
        try:
            while backlog:
                await asyncio.shield(backlog[0].accepted)
                for earlier in backlog[0].after:
                    await earlier.handled.wait()
                if room in self._released:
                    return
                step = _next_step(backlog)
                try:
                    await self._carry_out([entry for entry in step if entry.accepted.result()])
                except Exception as error:
                    if not backoff.failures:
                        log.warning("The events of %s must wait: %s", room, describe(error))
                    await asyncio.sleep(backoff.next_pause())
                    continue
                backoff.reset()
                for entry in step:
                    entry.done = True
                    backlog.popleft().handled.set()
        finally:
            del self._backlogs[room], self._workers[room]
            self._released.discard(room)
            for entry in backlog:
                entry.handled.set()

    async def _carry_out(self, entries: Sequence[_Entry]) -> None:
        events = [entry.event for entry in entries if not entry.only_waits]
        # A command may join the backlog behind these messages, so they do not linger.
        await self._stream.submit(events, at_once=any(isinstance(e, Message) for e in events))
        if serials := [entry.serial for entry in entries if entry.serial is not None]:
            async with self._core.database.write() as session:
                await inbox.remove(session, serials)


def _next_step(backlog: deque[_Entry]) -> list[_Entry]:
    step: list[_Entry] = []
    others = 0
    for entry in backlog:
        if not entry.ready or others == _EVENTS_A_STEP or len(step) == BATCH_SIZE:
            break
        step.append(entry)
        others += not isinstance(entry.event, Message)
    return step
