"""A `Host` that only takes notes, for testing an adapter without the service."""

import asyncio

from adapters.platform import CommandInfo
from engine.events import RoomSeen
from engine.messages import Message


async def until(condition, seconds=30):
    """The condition's first true value. The time limit only keeps a failure from hanging."""
    async with asyncio.timeout(seconds):
        while not (value := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return value


class RecordingHost:
    commands = (
        CommandInfo("thread", "Show a conversation", "LINK or NUMBER"),
        CommandInfo("catchup", "What you missed", private=True, direct=True),
        CommandInfo("config", "Show or change settings", "KEY VALUE", admin_only=True),
    )

    def __init__(self):
        self.events = []
        self.values = {}
        self.failures = 0  # how many of the next calls of `submit` fail
        self.hurried = 0
        self.admitting = True
        self.direct_calls = []
        self.private_rooms = set()
        self.stored = []  # what `recent` offers for a review

    def complete(self, command, typed):
        keys = ("link_threshold", "retention_days", "timezone") if command == "config" else ()
        return [key for key in keys if key.startswith(typed)]

    async def submit(self, events):
        if self.failures:
            self.failures -= 1
            raise OSError("the disk is full")
        self.events.extend(events)

    def hurry(self):
        self.hurried += 1

    async def take_direct(self, call):
        self.direct_calls.append(call)

    async def answers_privately(self, room):
        return room in self.private_rooms

    async def recall(self, key):
        return self.values.get(key)

    async def keep(self, key, value):
        self.values[key] = value

    async def rooms(self, platform):
        return list({seen.room for seen in self.seen(RoomSeen)}) if self.admitting else []

    async def latest_ids(self, room):
        return {message.lane: message.id for message in self.seen(Message, room=room)}

    async def recent(self, room, count):
        return [message for message in self.stored if message.room == room][-count:]

    def seen(self, kind, **fields):
        return [
            event
            for event in self.events
            if isinstance(event, kind) and all(getattr(event, k) == v for k, v in fields.items())
        ]

    async def expect(self, kind, **fields):
        return (await until(lambda: self.seen(kind, **fields)))[-1]
