"""Sends one digest to many subscribers, and times answers meanwhile.

    python benchmarks/subscribers.py CHAT.jsonl [--subscribers 1000] [--messages 2000]

The chat's first messages are spread over one week. The platform answers at once and has no pace,
so this is the most that subscribers can load the bot.
"""

import asyncio
import statistics
import time
from collections.abc import Awaitable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from adapters.exports.files import read_chat
from bot.app import open_service
from bot.core.schedule import SetClock
from bot.core.service import Service
from bot.replay.platform import FilePlatform
from bot.settings.policy import Policy
from engine.events import Command, Deleted, RoomSeen
from engine.links.model import load_model
from engine.messages import Message
from engine.views import Post, PostKind
from storage.opening import open_database

ROOM = "main"
DUE, WEEK = datetime(2026, 3, 9, 9, tzinfo=UTC), timedelta(days=7)
PAUSE = 0.1  # between an answer and the next call


class Members:
    def __init__(self, clock: SetClock) -> None:
        self.digests: list[Post] = []
        self._clock, self._ids = clock, count()
        self._answered = asyncio.Event()

    def receive(self, post: Post) -> None:
        if post.kind is PostKind.DIGEST:
            self.digests.append(post)
        elif post.kind is PostKind.REPLY:
            self._answered.set()

    def command(self, name: str, argument: str) -> Command:
        """Each is another member's, so that no limit is reached."""
        number = next(self._ids)
        return Command(ROOM, f"c{number}", self._clock.now, f"member{number}", name, argument)

    async def time_answer(self, service: Service, number: int) -> float:
        self._answered.clear()
        started = time.perf_counter()
        await service.submit([self.command("thread", str(number))])
        await self._answered.wait()
        return time.perf_counter() - started


async def during(name: str, work: Awaitable[object], service: Service, members: Members) -> None:
    wall, cpu, task = time.perf_counter(), time.process_time(), asyncio.ensure_future(work)
    waits: list[float] = []
    while not task.done():
        waits.append(1000 * await members.time_answer(service, 1 + len(waits)))
        await asyncio.wait([task], timeout=PAUSE)
    await task
    spent = f"{time.perf_counter() - wall:.1f} | {time.process_time() - cpu:.1f}"
    print(f"| {name} | {spent} | {statistics.median(waits):.0f} | {max(waits):.0f} |")


async def measure(chat: list[Message], subscribers: int, folder: Path) -> None:
    clock, key = SetClock(DUE - timedelta(minutes=5)), folder / "key"
    members = Members(clock)
    policy = Policy(open=True, defaults={"digest": "off", "suggestions_per_day": "0"})
    platform = FilePlatform(members.receive)
    async with (
        open_database(folder / "data", key) as database,
        open_service(database, key, load_model(), platform, policy, clock) as service,
    ):

        async def send() -> None:
            clock.now = DUE
            await service.core.schedule.run_due()
            await service.settle()

        async def erase() -> None:
            quoted = members.digests[0].view.references()[0]
            await service.submit([Deleted(ROOM, (quoted.id,))])
            await service.settle()

        await service.submit([RoomSeen(ROOM, ROOM, "Benchmark"), *chat])
        await service.submit([members.command("subscribe", "digest") for _ in range(subscribers)])
        await service.settle()
        print("| While the bot | Seconds | CPU seconds | Answer, median ms | Slowest ms |")
        print("|---|--:|--:|--:|--:|")
        await during("is idle", asyncio.sleep(3), service, members)
        await during("builds and sends the digests", send(), service, members)
        assert len(members.digests) == subscribers, len(members.digests)
        await during("erases a message that they quote", erase(), service, members)


def main(file: Path, subscribers: int = 1000, messages: int = 2000) -> None:
    said = list(islice(read_chat(file), messages))
    step = (WEEK - timedelta(hours=1)) / len(said)
    chat = [replace(each, room=ROOM, time=DUE - WEEK + n * step) for n, each in enumerate(said)]
    with TemporaryDirectory() as folder:
        asyncio.run(measure(chat, subscribers, Path(folder)))


if __name__ == "__main__":
    typer.run(main)
