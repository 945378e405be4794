"""Submits a file's lines to a throwaway service, on the file's own clock."""

import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import chain
from pathlib import Path

from adapters.commands import as_command
from bot.app import open_service
from bot.core.schedule import SetClock
from bot.core.service import Service
from bot.replay.platform import FilePlatform
from bot.settings.policy import Policy
from engine.events import Command, Event, RoomSeen
from engine.links.model import LinkModel
from engine.messages import Message
from engine.stream import BATCH_SIZE
from engine.text.sentences import ALL_CORES
from engine.views import Post
from storage.opening import open_database

# Views never show an expired message, so erasing those less often changes only the speed.
_EXPIRE_EVERY = timedelta(days=7)


@dataclass(frozen=True, slots=True)
class Posted:
    post: Post
    time: datetime
    cause: Message | None  # the line that it answers


async def replay(
    chat: Iterable[Message], model: LinkModel, settings: Mapping[str, str]
) -> list[Posted]:
    lines = iter(chat)
    first = next(lines, None)
    if first is None:
        return []
    clock = SetClock(first.time)
    log = _Log(clock)
    platform = FilePlatform(log.note)
    policy = Policy(open=True, defaults=settings, expire_every=_EXPIRE_EVERY)
    with tempfile.TemporaryDirectory(prefix="unbraid-replay-") as folder:
        key_file = Path(folder, "key")
        async with (
            open_database(Path(folder, "data"), key_file) as database,
            open_service(database, key_file, model, platform, policy, clock) as service,
        ):
            # A live bot leaves a core to the linker, but a replay waits for the encoder anyway.
            service.core.models.encoder.threads = ALL_CORES
            service.core.arrival_time = log.arrival_time
            player = _Player(service, clock, log)
            for line in chain([first], lines):
                await player.play(line)
            await player.flush()
    return log.posts


class _Log:
    """Lines are submitted in batches, but each post gets the time of the line that caused it."""

    def __init__(self, clock: SetClock) -> None:
        self._clock = clock
        self.posts: list[Posted] = []
        self._batch: dict[tuple[str, str | None], tuple[datetime, Message]] = {}
        self._unordered: list[Posted] = []

    def play(self, line: Message) -> None:
        self._batch.setdefault((line.room, line.id), (self._clock.now, line))

    def arrival_time(self, line: Message) -> datetime:
        return self._batch[line.room, line.id][0]

    def note(self, post: Post) -> None:
        caused = self._batch.get((post.room, post.caused_by), (self._clock.now, None))
        self._unordered.append(Posted(post, *caused))

    def close_batch(self) -> None:
        self.posts += sorted(self._unordered, key=lambda posted: (posted.time, posted.post.room))
        self._unordered.clear()
        self._batch.clear()


class _Player:
    def __init__(self, service: Service, clock: SetClock, log: _Log) -> None:
        self._log = log
        self._service = service
        self._clock = clock
        self._waiting: list[Event] = []
        # A room's time never runs backwards, but a file may hold one room after another.
        self._times: dict[str, datetime] = {}

    async def play(self, line: Message) -> None:
        is_new = line.room not in self._times
        now = self._times[line.room] = max(line.time, self._times.get(line.room, line.time))
        event = as_command(line)
        # A command must find the suggestions before it made, as it would in a live room.
        if is_new or (isinstance(event, Command) and self._waiting):
            await self.flush()
        await self._advance(now)
        if is_new:
            self._waiting.append(RoomSeen(line.room, line.room, line.room))
        self._log.play(line)
        self._waiting.append(event)
        if is_new or isinstance(event, Command) or len(self._waiting) >= BATCH_SIZE:
            await self.flush()

    async def flush(self) -> None:
        events, self._waiting = self._waiting, []
        await self._service.submit(events)
        await self._service.settle()
        self._log.close_batch()

    async def _advance(self, now: datetime) -> None:
        """Run each job that falls due on the way, with the clock at its time."""
        schedule = self._service.core.schedule
        while schedule.next_due <= now:
            await self.flush()
            self._clock.now = schedule.next_due
            await schedule.run_due()
            await self._service.settle()
        self._clock.now = now
