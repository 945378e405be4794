import asyncio
from datetime import UTC, datetime

import pytest

from engine import stream as stream_module
from engine.events import Deleted, RoomMoved
from engine.messages import Message
from engine.stream import BATCH_SIZE, Overloaded, Stream


def message(room, number):
    return Message(str(number), datetime(2026, 1, 1, tzinfo=UTC), "a", "a", "", room=room)


class Handlers:
    def __init__(self):
        self.handled = []
        self.batches = []
        self.gates = {}  # an event waits for its gate, which may hold an error
        self.stream = Stream(self.on_messages, self.on_event)

    async def on_messages(self, batch):
        self.batches.append(batch)
        for each in batch:
            await self.on_event(each)

    async def on_event(self, event):
        await (self.gates.get(event) or asyncio.sleep(0))
        self.handled.append(event)

    def hold(self, event):
        self.gates[event] = asyncio.get_running_loop().create_future()
        return self.gates[event]

    async def begin(self, *events):
        task = asyncio.create_task(self.stream.submit(events))
        await asyncio.sleep(0)
        return task


async def test_each_room_keeps_its_order_across_calls_and_kinds():
    handlers = Handlers()
    events = [
        Deleted(f"r{n % 3}", (str(n),)) if n % 5 == 0 else message(f"r{n % 3}", n)
        for n in range(90)
    ]
    await asyncio.gather(*(handlers.stream.submit(events[n : n + 7]) for n in range(0, 90, 7)))
    for room in ("r0", "r1", "r2"):
        assert [e for e in handlers.handled if e.room == room] == [
            e for e in events if e.room == room
        ]
    assert any(len({each.room for each in batch}) > 1 for batch in handlers.batches)


async def test_a_flooded_room_delays_another_by_one_batch():
    handlers = Handlers()
    flood = await handlers.begin(*(message("flood", n) for n in range(BATCH_SIZE * 5)))
    await handlers.stream.submit([message("quiet", 0)])
    assert message("quiet", 0) in handlers.batches[1]
    assert not flood.done()
    await flood


async def test_a_slow_event_holds_up_only_its_room_and_the_one_it_moves_to():
    handlers, move = Handlers(), RoomMoved("old", "new")
    gate = handlers.hold(move)
    moving = await handlers.begin(move, message("new", 0))
    await handlers.stream.submit([message("other", 0)])
    assert handlers.handled == [message("other", 0)]
    gate.set_result(None)
    await moving
    assert handlers.handled[1:] == [move, message("new", 0)]


async def test_nothing_overtakes_a_failed_event():
    handlers, first = Handlers(), Deleted("r", ("1",))
    gate = handlers.hold(first)
    calls = [await handlers.begin(event) for event in (first, RoomMoved("r", "s"), message("s", 2))]
    gate.set_exception(OSError("full"))
    assert all(isinstance(e, OSError) for e in await asyncio.gather(*calls, return_exceptions=True))
    await handlers.stream.submit([message("r", 3)])
    assert handlers.handled == [message("r", 3)]


async def test_a_rooms_backlog_is_bounded(monkeypatch):
    monkeypatch.setattr(stream_module, "ROOM_BACKLOG", 2)
    handlers, first = Handlers(), Deleted("r", ("1",))
    gate = handlers.hold(first)
    waiting = await handlers.begin(first, message("r", 1), message("r", 2))
    with pytest.raises(Overloaded):
        await handlers.stream.submit([message("r", 3)])
    await handlers.stream.submit([message("other", 0)])
    gate.set_result(None)
    await waiting


async def test_a_failed_call_ends_only_when_none_of_its_events_is_under_way():
    handlers, failing, slow = Handlers(), Deleted("r", ("1",)), Deleted("s", ("1",))
    failure, gate = handlers.hold(failing), handlers.hold(slow)
    call = await handlers.begin(failing, slow)
    failure.set_exception(OSError("full"))
    await handlers.stream.submit([message("other", 0)])
    assert not call.done()
    gate.set_result(None)
    with pytest.raises(OSError, match="full"):
        await call


@pytest.fixture
async def lingering(monkeypatch):
    """Right after a batch, in a stream that would wait an hour for the next."""
    monkeypatch.setattr(stream_module, "LINGER", 3600)
    handlers = Handlers()
    await handlers.stream.submit([message("a", 0)])
    return handlers


async def test_a_trickle_of_messages_shares_one_commit(lingering):
    calls = [await lingering.begin(message(room, 1)) for room in "abc"]
    assert len(lingering.batches) == 1
    await lingering.stream.drain()
    await asyncio.gather(*calls)
    assert list(map(len, lingering.batches)) == [1, 3]


@pytest.mark.parametrize("more", [[Deleted("a", ("1",))], [message("b", n) for n in range(40)]])
async def test_another_event_or_many_messages_end_the_wait(lingering, more):
    waiting = await lingering.begin(message("a", 1))
    await lingering.stream.submit(more)
    assert waiting.done()


async def test_a_call_that_is_in_a_hurry_ends_the_wait(lingering):
    waiting = await lingering.begin(message("a", 1))
    await asyncio.wait_for(lingering.stream.submit([message("b", 1)], at_once=True), 60)
    await waiting
    assert list(map(len, lingering.batches)) == [1, 2]


async def test_hurrying_ends_the_wait(lingering):
    waiting = await lingering.begin(message("a", 1))
    lingering.stream.hurry()
    await asyncio.wait_for(waiting, 60)
    assert len(lingering.batches) == 2


async def test_a_sender_that_waits_for_each_commit_is_held_up_only_once(monkeypatch):
    monkeypatch.setattr(stream_module, "monotonic", lambda: 0.0)
    handlers = Handlers()
    for number in range(2):
        await handlers.stream.submit([message("a", number)])
    monkeypatch.setattr(stream_module, "LINGER", 3600)
    await asyncio.wait_for(handlers.stream.submit([message("a", 2)]), 60)
    assert len(handlers.batches) == 3
