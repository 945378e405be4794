"""Times commands while many rooms' digests are due.

python benchmarks/digests.py ROOMS_FOLDER [--rooms 1000] [--each 40]
"""

import asyncio
import time
from dataclasses import replace
from datetime import timedelta
from itertools import count, islice
from pathlib import Path

import typer
from service import START, Corpus, running, spread

from adapters.exports.files import read_chat
from bot.core.service import Service
from bot.features.digests.scheduled import DigestScheduler
from engine.events import Command
from engine.views import Post, PostKind

WATCHED_SECONDS = 45  # then it stops, with any digests that are still due
_ids = count()


class Posts(list):
    def __init__(self) -> None:
        self.answered = asyncio.Event()

    def append(self, post: Post) -> None:
        super().append(post)
        if post.kind is PostKind.REPLY:
            self.answered.set()


async def command(
    service: Service, posts: Posts, room: str, name: str, argument: str = ""
) -> float:
    """Seconds until the platform has the answer."""
    number, started = next(_ids), time.perf_counter()
    call = Command(
        room, f"c{number}", service.core.clock(), f"u{number}", name, argument, admin=True
    )
    posts.answered.clear()
    await service.submit([call])
    await posts.answered.wait()
    return time.perf_counter() - started


async def many_due(corpus: Corpus, rooms: int, each: int) -> None:
    posts = Posts()
    async with running(corpus, rooms, posts) as (service, clock, talkers):
        await service.core.schedule.run_due()
        clock.now = START + timedelta(days=2)
        for talker in talkers:
            await service.submit(list(islice(talker, each)))
        await service.settle()
        idle = [
            await command(service, posts, f"room{n % rooms}", "threads", "7d") for n in range(50)
        ]
        print(f"/threads when idle: {spread(idle)}")
        clock.now = START + timedelta(days=4, hours=9)  # Monday at nine
        started, cpu = time.perf_counter(), time.process_time()
        await service.core.schedule.run_due()
        print(f"finding what is due: {time.perf_counter() - started:.2f} s")
        settled, busy = asyncio.create_task(service.core.get(DigestScheduler).tasks.drain()), []
        while not settled.done() and time.perf_counter() - started < WATCHED_SECONDS:
            busy.append(await command(service, posts, f"room{len(busy) % rooms}", "threads", "7d"))
            await asyncio.sleep(0.2)
        settled.cancel()
        print(
            f"{sum(post.kind is PostKind.DIGEST for post in posts):,} digests of {each} messages:"
            f" {time.perf_counter() - started:.0f} s, {time.process_time() - cpu:.0f} CPU s"
        )
        print(f"/threads meanwhile: {spread(busy)}, longest {max(busy) * 1000:.0f} ms")


def main(folder: Path, rooms: int = 1000, each: int = 40) -> None:
    files = sorted(folder.glob("*.jsonl"))
    corpus = [replace(message, room=file.stem) for file in files for message in read_chat(file)]
    asyncio.run(many_due(corpus, rooms, each))


if __name__ == "__main__":
    typer.run(main)
