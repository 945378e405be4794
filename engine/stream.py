"""Feeds events to their handlers: in order within a room, side by side across rooms.

Messages are gathered from all waiting rooms into one batch, so that they share a call to the
model and a commit. Any other event is handled alone, and holds up only its own room.
"""

import asyncio
import math
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from time import monotonic

from engine.backoff import Backoff
from engine.events import Event, rooms_of
from engine.messages import Message

BATCH_SIZE = 1024
# A commit costs as much as a dozen messages, so a steady trickle of them is gathered first.
LINGER = 0.2  # seconds from one batch to the next
_WORTH_A_COMMIT = 32  # messages
ROOM_BACKLOG = 50_000


class Overloaded(Exception):
    """A room has too many events waiting. None of the call's events was taken."""


class Closed(Exception):
    """The bot stopped before the event was handled."""


@dataclass(slots=True, eq=False)
class _Receipt:
    """One call of `submit`."""

    outstanding: int
    done: asyncio.Future[None]
    error: Exception | None = None


@dataclass(slots=True, eq=False)
class _Item:
    event: Event
    receipt: _Receipt
    settled: bool = False

    def settle(self, error: Exception | None = None) -> None:
        if self.settled:  # a move stands in two queues
            return
        self.settled, receipt = True, self.receipt
        receipt.outstanding -= 1
        receipt.error = receipt.error or error
        if receipt.outstanding or receipt.done.done():
            return
        if receipt.error:
            receipt.done.set_exception(receipt.error)
        else:
            receipt.done.set_result(None)


class Stream:
    def __init__(
        self,
        on_messages: Callable[[Sequence[Message]], Awaitable[None]],
        on_event: Callable[[Event], Awaitable[None]],
    ) -> None:
        self._on_messages = on_messages
        self._on_event = on_event
        self._queues: dict[str, deque[_Item]] = {}  # the room served longest ago comes first
        self._busy: set[str] = set()
        self._batching = False
        self._hurried = False  # until the next batch starts
        self._tasks: set[asyncio.Task[None]] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._last_batch = self._last_call = self._linger_from = -math.inf
        self._linger_backoff = Backoff(first=2 * LINGER, longest=60)

    async def submit(self, events: Sequence[Event], at_once: bool = False) -> None:
        """Return when every event is handled, or raise what a handler raised.

        After a failure the room's waiting events fail too, since they must not overtake it.
        Either way, none of the call's events is still waiting or under way afterwards.
        With `at_once`, messages do not wait for others to share their commit.
        """
        if not events:
            return
        if any(len(self._queues.get(event.room, ())) >= ROOM_BACKLOG for event in events):
            raise Overloaded
        receipt = _Receipt(len(events), asyncio.get_running_loop().create_future())
        for event in events:
            item = _Item(event, receipt)
            for room in rooms_of(event):
                self._queues.setdefault(room, deque()).append(item)
        self._last_call = monotonic()
        self._advance(at_once)
        await receipt.done

    def hurry(self) -> None:
        """Let the waiting messages go without others."""
        self._advance(at_once=bool(self._queues))

    async def drain(self) -> None:
        while self._tasks or self._timer:
            self._advance(at_once=True)
            if self._tasks:
                await asyncio.wait(self._tasks)
        self._last_batch, self._hurried = -math.inf, False

    async def close(self) -> None:
        """Finish what is being handled, and fail what still waits."""
        self._fail([queue[0] for queue in self._queues.values()], Closed())
        await self.drain()

    def _advance(self, at_once: bool = False) -> None:
        self._hurried |= at_once
        if self._timer:
            self._timer.cancel()
            self._timer = None
        talking = []
        for room, queue in list(self._queues.items()):
            if room in self._busy or not queue:
                continue
            item = queue[0]
            if isinstance(item.event, Message):
                talking.append(room)
            elif all(self._is_next(item, each) for each in rooms_of(item.event)):
                for each in rooms_of(item.event):
                    self._take(each)
                self._start([item], batch=False)
        if not talking or self._batching:
            return
        if not self._hurried and (wait := self._linger(talking)) > 0:
            self._timer = asyncio.get_running_loop().call_later(wait, self._end_linger)
        else:
            self._batching, self._hurried, self._last_batch = True, False, monotonic()
            self._start(self._gather(talking[:BATCH_SIZE]), batch=True)

    def _linger(self, rooms: Sequence[str]) -> float:
        """Seconds for which a few messages may wait for more, if no other event is behind them."""
        queues, now = [self._queues[room] for room in rooms], monotonic()
        if now < self._linger_from or sum(map(len, queues)) >= _WORTH_A_COMMIT:
            return 0
        if not all(isinstance(item.event, Message) for queue in queues for item in queue):
            return 0
        end = self._last_batch + LINGER
        return (min(end, self._last_call + LINGER / 4) if self._is_lone_call() else end) - now

    def _is_lone_call(self) -> bool:
        return len({item.receipt for queue in self._queues.values() for item in queue}) == 1

    def _end_linger(self) -> None:
        # A sender that waits for each commit brings nothing meanwhile, and is only slowed down.
        if self._is_lone_call() or self._last_call < self._last_batch + LINGER / 2:
            self._linger_from = monotonic() + self._linger_backoff.next_pause()
        else:
            self._linger_backoff.reset()
        self._advance(at_once=True)

    def _is_next(self, item: _Item, room: str) -> bool:
        return room not in self._busy and self._queues[room][0] is item

    def _gather(self, rooms: Sequence[str]) -> list[_Item]:
        """An equal share from each room, so that a flood in one delays the others by one batch."""
        items = []
        for room in rooms:
            queue = self._queues[room] = self._queues.pop(room)
            for _ in range(BATCH_SIZE // len(rooms)):
                if not queue or not isinstance(queue[0].event, Message):
                    break
                items.append(self._take(room))
        return items

    def _take(self, room: str) -> _Item:
        item = self._queues[room].popleft()
        if not self._queues[room]:
            del self._queues[room]
        self._busy.add(room)
        return item

    def _start(self, items: list[_Item], batch: bool) -> None:
        task = asyncio.create_task(self._handle(items, batch))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _handle(self, items: list[_Item], batch: bool) -> None:
        rooms = {room for item in items for room in rooms_of(item.event)}
        try:
            if batch:
                await self._on_messages([i.event for i in items if isinstance(i.event, Message)])
            else:
                await self._on_event(items[0].event)
        except Exception as error:
            self._fail(items, error)
        else:
            for item in items:
                item.settle()
        self._busy -= rooms
        if batch:
            self._batching = False
        self._advance()

    def _fail(self, items: list[_Item], error: Exception) -> None:
        while items:
            item = items.pop()
            item.settle(error)
            for room in rooms_of(item.event):
                items += self._queues.pop(room, ())
