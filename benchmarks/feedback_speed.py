"""Times /find, /recap and /me through the service, on a small and a large room of real messages.

    python benchmarks/feedback_speed.py CHAT_FILE... [--sizes 1000 100000] [--runs 5]

The files follow one another in one room. To save time, only its last 3,000 messages are linked.
Each call follows a new message, as in a live room.
"""

import argparse
import asyncio
import gc
import os
import statistics
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path

from adapters.exports.files import read_chat
from bot.replay.platform import FilePlatform
from bot.service.lanes import without_model
from bot.service.schedule import SetClock
from bot.service.service import Service, open_service
from bot.settings.policy import Policy
from engine.events import Command, Deleted, RoomSeen
from engine.links.model import load_model
from engine.messages import Kind, Message
from engine.views import Post
from storage import listing, messages, rooms
from storage.database import Database, open_database

START = datetime(2026, 1, 1, tzinfo=UTC)
LINKED = 3000
WORDS = [
    "wireless card is not detected",
    "how do I remove an old kernel",
    "no sound after the upgrade",
    "как запустить тесты в докере",
    "battery life of a repeater",
]
PATTERNS = [
    '"sudo apt-get" * <D "kernels">',
    '<S "broken"> * mouse #[*] try',
    "<JJ> <NN> <NN> <VBG> @ max",
    "<D ref> & z*",
    "<S ref> & q*",
    "* <NN> * <NN> * <NN> * <NN> * <NN> * @ max",
]


def chat_of(files: list[Path], size: int) -> list[Message]:
    said = (
        replace(m, id=f"{n}-{m.id}", reply_to=m.reply_to and f"{n}-{m.reply_to}", room="room")
        for n, file in enumerate(files)
        for m in read_chat(file)
        if m.kind is Kind.MESSAGE
    )
    return [
        replace(message, time=START + timedelta(seconds=20 * n))
        for n, message in enumerate(islice(said, size))
    ]


async def store_unlinked(database: Database, chat: list[Message]) -> None:
    async with database.write() as session:
        [room] = await rooms.every(session)
        arrivals = [
            messages.Arrival(room, messages.Place(n, n, ""), None, m, without_model(m), True)
            for n, m in enumerate((replace(each, reply_to=None) for each in chat), 1)
        ]
        await messages.add(session, arrivals, "none", live=False)


class Caller:
    def __init__(self, service: Service, clock: SetClock, posts: list[Post], last: Message) -> None:
        self._service, self._clock, self._posts, self._last = service, clock, posts, last
        self._ids = count()

    async def time(self, label: str, name: str, arguments: list[str]) -> None:
        walls, cpus, stalls = zip(
            *[await self._call(name, each) for each in arguments], strict=True
        )
        first_line = self._posts[-1].view.plain_text().partition("\n")[0]
        print(
            f"  {label:48} {statistics.median(walls):5.2f} s, worst {max(walls):5.2f} s, "
            f"{statistics.median(cpus):5.2f} CPU s, loop held {1000 * max(stalls):3.0f} ms"
            f" | {first_line[:40]}"
        )

    async def _call(self, name: str, argument: str) -> tuple[float, float, float]:
        self._clock.now += timedelta(seconds=20)
        number, now = next(self._ids), self._clock.now
        await self._service.submit([replace(self._last, id=f"n{number}", time=now, reply_to=None)])
        await self._service.settle()
        stalls = [0.0]

        async def watch() -> None:
            while True:
                before = time.perf_counter()
                await asyncio.sleep(0.005)
                stalls.append(time.perf_counter() - before - 0.005)

        watching = asyncio.create_task(watch())
        wall, cpu = time.perf_counter(), time.process_time()
        call = Command("room", f"c{number}", now, self._last.author, name, argument)
        await self._service.submit([call])
        await self._service.settle()
        watching.cancel()
        assert "That failed" not in self._posts[-1].view.plain_text()
        return time.perf_counter() - wall, time.process_time() - cpu, max(stalls)


async def measure(chat: list[Message], runs: int) -> None:
    gc.freeze()  # collecting would walk this script's copy of the chat, which no bot has
    clock, posts = SetClock(chat[-1].time), []
    quiet = {"retention_days": "36500", "digest": "off", "suggestions_per_day": "0"}
    policy, platform = Policy(open=True, defaults=quiet), FilePlatform(posts.append)
    with tempfile.TemporaryDirectory() as folder:
        key = Path(folder, "key")
        async with (
            open_database(Path(folder, "data"), key) as database,
            open_service(database, key, load_model(), platform, policy, clock) as service,
        ):
            await service.submit([RoomSeen("room", "room", "room")])
            await store_unlinked(database, chat[:-LINKED])
            await service.submit(chat[-LINKED:])
            await service.settle()
            service.context.encoder.encode(["loaded, as in a bot that has run for a while"])
            async with database.read() as session:
                [room] = await rooms.every(session)
                threads = await listing.active(session, room, START, LINKED)
            largest = [f"#{t.number}" for t in sorted(threads, key=lambda t: -t.size)[:runs]]
            caller = Caller(service, clock, posts, chat[-1])
            print(f"{len(chat):,} messages")
            await caller.time("/find, cold", "find", ["printer"])
            await caller.time("/find WORDS", "find", WORDS[:runs])
            for pattern in PATTERNS:
                await caller.time(f"/find {pattern}", "find", [pattern] * runs)
            await service.submit([Deleted("room", (chat[len(chat) // 2].id,))])
            await caller.time("/find, after a deletion", "find", ["scanner"])
            await caller.time("/recap, the largest threads", "recap", largest)
            summary = " ".join(f"{each}." for each in WORDS)
            await caller.time("/recap TEXT", "recap", [f"{each} {summary}" for each in largest])
            await caller.time("/me", "me", [""] * runs)
            print(f"  index: {service.context.searches.size / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("chats", type=Path, nargs="+")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # as the command line does
    for size in options.sizes:
        asyncio.run(measure(chat_of(options.chats, size), options.runs))


if __name__ == "__main__":
    main()
