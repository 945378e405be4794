"""Measures the live service on real messages, with its real database and model.

    python benchmarks/service.py throughput ROOMS_FOLDER [--rooms 200] [--messages 100000]
    python benchmarks/service.py live ROOMS_FOLDER [--rooms 20] [--messages 4000] [--rate 100]
    python benchmarks/service.py views ROOMS_FOLDER [--messages 500000]
    python benchmarks/service.py memory ROOMS_FOLDER [--rooms 5000] [--messages 1000000]

The folder holds chat JSONL files. The database is made under TMPDIR, which should be a real disk.
"""

import argparse
import asyncio
import gc
import os
import random
import statistics
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count, cycle, islice
from pathlib import Path

from adapters.exports.files import read_chat
from bot.app import open_service
from bot.cli.prepare import prepare_once
from bot.core.memory import release_compiler, tune_allocator
from bot.core.schedule import SetClock
from bot.core.service import Service
from bot.replay.platform import FilePlatform
from bot.settings.policy import Policy
from engine.events import Command, RoomSeen
from engine.links.linker import warm_up
from engine.links.model import load_model
from engine.messages import Message
from engine.text.settings import DEFAULT_ENCODER
from engine.views import Post
from storage import listing, rooms
from storage.opening import open_database

Corpus = list[Message]
Talker = Iterator[Message]

START = datetime(2026, 1, 1, tzinfo=UTC)
LONGEST_GAP = timedelta(hours=1)
LIVE_GAP = timedelta(seconds=30)  # between a room's messages, on the bot's clock


def talk(corpus: Corpus, room: str, offset: int) -> Talker:
    """The corpus from `offset` on, without end, with its own replies, authors and short gaps."""
    now = START
    for at in count(offset):
        lap, message = at // len(corpus), corpus[at % len(corpus)]
        now += min(abs(message.time - corpus[(at - 1) % len(corpus)].time), LONGEST_GAP)
        reply_to = message.reply_to and f"{lap}-{message.room}-{message.reply_to}"
        name = f"{lap}-{message.room}-{message.id}"
        yield replace(message, id=name, room=room, time=now, reply_to=reply_to)


@asynccontextmanager
async def running(
    corpus: Corpus, room_count: int, posts: list[Post]
) -> AsyncIterator[tuple[Service, SetClock, list[Talker]]]:
    clock = SetClock(START)
    policy = Policy(open=True, defaults={"retention_days": "36500"})
    with tempfile.TemporaryDirectory() as folder:
        key, platform = Path(folder, "key"), FilePlatform(posts.append)
        warm_up(model := load_model())
        release_compiler()  # as `unbraid run` does
        async with (
            open_database(Path(folder, "data"), key) as database,
            open_service(database, key, model, platform, policy, clock) as service,
        ):
            names = [f"room{n}" for n in range(room_count)]
            await service.submit([RoomSeen(name, name, name) for name in names])
            await service.settle()
            step = len(corpus) // room_count
            talkers = [talk(corpus, name, n * step) for n, name in enumerate(names)]
            await service.submit([next(talkers[0])])
            yield service, clock, talkers
            print(f"data folder: {folder_megabytes(Path(folder, 'data')):,.0f} MB")


async def stored(service: Service) -> int:
    async with service.core.database.read() as session:
        return sum(
            [(await listing.totals(session, r)).messages for r in await rooms.every(session)]
        )


async def throughput(corpus: Corpus, options: argparse.Namespace) -> None:
    """Rooms take turns, and each of `--senders` waits for its call's commit before the next."""
    async with running(corpus, options.rooms, []) as (service, _, talkers):
        before, waits = await stored(service), []

        async def send(own: list[Talker]) -> None:
            turns = (next(own[n % len(own)]) for n in range(options.messages // options.senders))
            while call := list(islice(turns, options.call)):
                start = time.perf_counter()
                await service.submit(call)
                waits.append(time.perf_counter() - start)

        wall, cpu = time.perf_counter(), time.process_time()
        await asyncio.gather(*(send(talkers[n :: options.senders]) for n in range(options.senders)))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        total = await stored(service) - before
        print(f"{total:,} messages in {options.rooms} rooms: {wall:.1f} s, {cpu:.1f} CPU s")
        print(f"{total / wall:,.0f} messages/s; {total / cpu:,.0f} per CPU second")
        print(f"a call of {options.call} until its commit: {spread(waits)}")


async def live(corpus: Corpus, options: argparse.Namespace) -> None:
    """New messages, which get suggestions, in rooms with a history: in a flood, then one by one."""
    async with running(corpus, options.rooms, []) as (service, clock, talkers):
        turns = cycle(talkers)

        def say() -> Message:
            clock.now += LIVE_GAP / len(talkers)
            return replace(next(next(turns)), time=clock.now)

        async def flood(messages: int) -> None:
            for _ in range(messages // 100):
                await service.submit([say() for _ in range(100)])
                await service.settle()  # or the suggestions could fall behind and be skipped

        async def one_by_one(messages: int) -> None:
            start = time.perf_counter()
            async with asyncio.TaskGroup() as tasks:
                for number in range(messages):
                    await asyncio.sleep(start + number / options.rate - time.perf_counter())
                    tasks.create_task(service.submit([say()]))

        await flood(options.history * options.rooms)
        for label, send in (("100 a call", flood), (f"{options.rate} a second", one_by_one)):
            cpu = time.process_time()
            await send(options.messages)
            await service.settle()
            rate = options.messages / (time.process_time() - cpu)
            print(f"{label}: {rate:,.0f} messages per CPU second", flush=True)


async def views(corpus: Corpus, options: argparse.Namespace) -> None:
    """From submitting a command until the platform has its answer."""
    posts, chance, ids = [], random.Random(0), count()
    async with running(corpus, 1, posts) as (service, clock, [talker]):
        for done in range(0, options.messages, 5000):
            batch = list(islice(talker, min(5000, options.messages - done)))
            await service.submit(batch)
        clock.now = batch[-1].time
        async with service.core.database.read() as session:
            [room] = await rooms.every(session)
            everything = await listing.active(session, room, START, options.messages)
        largest = max(everything, key=lambda thread: thread.size)
        print(f"{await stored(service):,} messages in {len(everything):,} threads")

        async def timed(name: str, argument: str, author: str) -> float:
            number = next(ids)
            clock.now += timedelta(seconds=4)  # within the limits on commands
            call = Command("room0", f"c{number}", clock.now, author, name, argument, admin=True)
            start = time.perf_counter()
            await service.submit([call])
            await service.settle()
            assert posts[-1].in_reply_to == call.id
            shown = posts[-1].view
            assert name in ("config", "forget") or shown.references(), shown.plain_text()
            return time.perf_counter() - start

        cases = {
            "/thread, any message": ("thread", lambda: str(chance.randint(1, options.messages))),
            f"/thread, the largest ({largest.size:,})": ("thread", lambda: str(largest.number)),
            "/threads": ("threads", lambda: ""),
            "/threads 9999d": ("threads", lambda: f"9999d page {chance.randint(1, 20)}"),
            "/catchup": ("catchup", lambda: ""),
        }
        absent = sorted({message.author for message in batch} - {batch[-1].author})
        for label, (name, argument) in cases.items():
            cpu = time.process_time()
            times = [await timed(name, argument(), chance.choice(absent)) for _ in range(200)]
            print(f"{label}: {spread(times)}; {(time.process_time() - cpu) * 5:.1f} CPU ms each")
        for name, argument in (("config", "link_threshold 0.5"), ("forget", "room confirm")):
            work, waits = asyncio.create_task(timed(name, argument, "")), [0.0]
            while not work.done():
                start = time.perf_counter()
                await service.keep("other-writer", None)
                waits.append(time.perf_counter() - start)
            others = f"another writer waited {max(waits):.2f} s at most"
            print(f"/{name} {argument}: {work.result():.1f} s; {others}")


async def memory(corpus: Corpus, options: argparse.Namespace) -> None:
    """Rooms speak in bursts of 50, in turn, so that each is evicted and rebuilt again and again."""
    async with running(corpus, options.rooms, []) as (service, _, talkers):
        wall, cpu, turn = time.perf_counter(), time.process_time(), count()
        for tenth in range(1, 11):
            for _ in range(options.messages // 10_000):
                speaking = [talkers[next(turn) % len(talkers)] for _ in range(20)]
                await service.submit([m for talker in speaking for m in islice(talker, 50)])
            done, now = options.messages * tenth // 10, status_megabytes(os.getpid(), "VmRSS")
            peak = status_megabytes(os.getpid(), "VmHWM")
            print(f"{done:>9,} messages: {now:,.0f} MB resident, peak {peak:,.0f} MB", flush=True)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"{await stored(service):,} messages stored: {wall:.0f} s, {cpu:.0f} CPU s")


def folder_megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.iterdir()) / 1e6


def status_megabytes(process: int, field: str) -> float:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def spread(seconds: list[float]) -> str:
    cuts = statistics.quantiles(seconds, n=20)
    return f"median {cuts[9] * 1000:.1f} ms, 95th percentile {cuts[18] * 1000:.1f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    modes = parser.add_subparsers(required=True)
    for measure, defaults in {
        throughput: {"rooms": 200, "messages": 100_000, "senders": 10, "call": 100},
        live: {"rooms": 20, "history": 300, "messages": 4000, "rate": 100},
        views: {"messages": 500_000},
        memory: {"rooms": 5_000, "messages": 1_000_000},
    }.items():
        mode = modes.add_parser(measure.__name__, help=measure.__doc__)
        mode.add_argument("folder", type=Path)
        for name, default in defaults.items():
            mode.add_argument(f"--{name}", type=int, default=default)
        mode.set_defaults(measure=measure)
    options = parser.parse_args()
    tune_allocator()  # as `unbraid run` does
    prepare_once(DEFAULT_ENCODER)
    gc.set_threshold(20_000)  # as the command line does
    files = sorted(options.folder.glob("*.jsonl"))
    corpus = [replace(message, room=file.stem) for file in files for message in read_chat(file)]
    if not corpus:
        parser.error(f"{options.folder} holds no chat JSONL file")
    gc.freeze()  # collecting would walk the corpus, which no bot has
    asyncio.run(options.measure(corpus, options))


if __name__ == "__main__":
    main()
