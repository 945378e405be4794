"""Compares one process with a gateway and one or two workers, on real servers and real messages.

    python -m benchmarks.cluster ROOMS_FOLDER [--rooms 200] [--messages 20000] [--seconds 10]

The folder holds chat JSONL files. PostgreSQL and RabbitMQ are started as for `make cluster-test`,
under TMPDIR, which should be a real disk. A platform that only counts stands in for the network.
"""

import argparse
import asyncio
import gc
import logging
import multiprocessing
import os
import signal
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from itertools import count, cycle, islice
from pathlib import Path

from sqlalchemy import func, select

from adapters.clock import machine_time
from adapters.exports.files import read_chat
from adapters.platform import Host
from benchmarks.service import Corpus, spread, talk
from bot.cluster.partitions import COUNT, partition_of
from bot.operating.logs import start_logging
from bot.operating.serving import serve
from bot.replay.platform import FilePlatform
from bot.settings.operator import OperatorSettings
from bot.settings.role import Role
from engine.events import Command, RoomSeen
from engine.messages import Message
from engine.views import Post
from storage import schema
from storage.database import Database
from storage.opening import open_database
from tests.cluster.cluster import Cluster, Machine
from tests.cluster.servers import Postgres, RabbitMQ

TIMEOUT = OperatorSettings.model_fields["cluster"].default.timeout
STEADY_RATE = 100  # messages a second


class Members(FilePlatform):
    name, connections = "telegram", ("telegram",)

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(self._note)
        self.connected = asyncio.Event()
        self.host: Host
        self._corpus, self._ids = corpus, count()
        self._talkers: dict[str, Iterator[Message]] = {}
        self._answers: dict[str | None, asyncio.Event] = {}
        self.said = 0

    async def run(self, host: Host) -> None:
        self.host = host
        self.connected.set()
        await asyncio.Event().wait()

    def serves(self, room: str) -> bool:
        return True

    async def join(self, number: int) -> list[str]:
        rooms = [f"telegram:{next(self._ids)}" for _ in range(number)]
        for room in rooms:
            self._talkers[room] = talk(self._corpus, room, 147 * len(self._talkers))
        await self.host.submit([RoomSeen(room, room, room) for room in rooms])
        return rooms

    def line(self, room: str) -> Message:
        self.said += 1
        return replace(next(self._talkers[room]), time=machine_time())

    async def ask(self, room: str, name: str, argument: str = "") -> float:
        """Seconds until the platform has the answer."""
        n = next(self._ids)  # a new caller each time, since one over the limit gets no answer
        call = Command(room, f"c{n}", machine_time(), f"member{n}", name, argument, admin=True)
        answered, start = self._answers.setdefault(call.id, asyncio.Event()), time.perf_counter()
        await self.host.submit([call])
        await answered.wait()
        return time.perf_counter() - start

    def _note(self, post: Post) -> None:
        if answered := self._answers.pop(post.in_reply_to, None):
            answered.set()


class Run:
    def __init__(
        self, members: Members, database: Database, workers: list[Machine], pids: dict[str, list]
    ) -> None:
        self.members, self.database, self.workers, self.pids = members, database, workers, pids

    async def stored(self) -> None:
        while True:
            async with self.database.read() as session:
                total = await session.value(select(func.sum(schema.rooms.c.last_number)))
            if total == self.members.said:
                return
            await asyncio.sleep(0.05)

    @contextmanager
    def measuring(self, label: str) -> Iterator[None]:
        said, start = self.members.said, time.perf_counter()
        before = {name: cpu_seconds(pids) for name, pids in self.pids.items()}
        yield
        total, wall = self.members.said - said, time.perf_counter() - start
        rates = (f"{n} {total / (cpu_seconds(p) - before[n]):,.0f}" for n, p in self.pids.items())
        print(f"  {label}: {total / wall:,.0f} messages/s; per CPU second: {', '.join(rates)}")

    async def flood(self, rooms: list[str], messages: int, senders: int, call: int) -> None:
        async def send(own: list[str]) -> None:
            turns = islice(cycle(own), messages // senders)
            while events := [self.members.line(room) for room in islice(turns, call)]:
                await self.members.host.submit(events)

        await asyncio.gather(*(send(rooms[n::senders]) for n in range(senders)))
        await self.stored()

    async def steady(self, rooms: list[str], seconds: int) -> list[float]:
        """Messages come one by one, and every 25th is followed by `/thread`."""
        start, asked = time.perf_counter(), []
        async with asyncio.TaskGroup() as tasks:
            for number, room in enumerate(islice(cycle(rooms), seconds * STEADY_RATE)):
                await asyncio.sleep(start + number / STEADY_RATE - time.perf_counter())
                tasks.create_task(self.members.host.submit([self.members.line(room)]))
                if number % 25 == 0:
                    asked.append(tasks.create_task(self.members.ask(room, "thread", "1")))
        await self.stored()
        return [task.result() for task in asked]

    async def quieten(self, rooms: list[str]) -> None:
        """Suggestions take whatever CPU a flood leaves, and would blur the comparison."""
        await asyncio.gather(
            *(self.members.ask(r, "config", "suggestions_per_day 0") for r in rooms)
        )

    async def failover(self, rooms: list[str]) -> None:
        worker, room = self.workers[0], next(r for r in rooms if partition_of(r) % 2 == 0)
        worker.pause()
        print(f"  answer after a worker froze: {await self.members.ask(room, 'help'):.1f} s")
        worker.resume()
        for each in reversed(self.workers):
            await each.has("unbraid_partitions", COUNT // 2)
        await asyncio.sleep(5)  # for the other to stand by again
        await worker.kill()
        print(f"  answer after a worker was killed: {await self.members.ask(room, 'help'):.2f} s")

    async def everything(self, options: argparse.Namespace) -> None:
        rooms = await self.members.join(options.rooms)
        await self.steady(rooms[:1], 3)  # loads the encoder
        pid = self.workers[0].process.pid if self.workers else os.getpid()
        idle = resident_megabytes(pid)
        await self.flood(rooms, len(rooms), 10, 100)
        with self.measuring("steady, with suggestions"):
            waits = await self.steady(rooms, options.seconds)
        print(f"  /thread meanwhile: {spread(waits)}")
        await self.quieten(rooms)
        with self.measuring("flood, 100 a call"):
            await self.flood(rooms, options.messages, 10, 100)
        with self.measuring("flood, 1 a call"):
            await self.flood(rooms, options.messages // 2, len(rooms), 1)
        if len(self.workers) == 2:
            await self.failover(rooms)
            return
        grown = (resident_megabytes(pid) - idle) / len(rooms)
        print(f"  memory: {idle:,.0f} MB with one active room, and {grown:.2f} MB more for each")
        if self.workers:
            async with self.database.read() as session:
                size = await session.value(select(func.pg_database_size(func.current_database())))
            print(f"  PostgreSQL: {size / self.members.said:,.0f} bytes a message")
            print(f"  gateway: {resident_megabytes(os.getpid()):,.0f} MB")


def _status(pid: int | str) -> list[str]:
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def cpu_seconds(pids: list[int]) -> float:
    """Of these processes and their descendants, living or not."""
    total = 0.0
    for pid in pids:
        try:
            total += sum(map(int, _status(pid)[11:15])) / os.sysconf("SC_CLK_TCK")
            children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        except (FileNotFoundError, ProcessLookupError):
            continue
        if pid != os.getpid():  # whose children are the workers
            total += cpu_seconds(list(map(int, children)))
    return total


def resident_megabytes(pid: int) -> float:
    return int(_status(pid)[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6


@asynccontextmanager
async def serving(members: Members, settings: OperatorSettings) -> AsyncIterator[None]:
    role = Role.GATEWAY if settings.broker else None
    running = asyncio.create_task(serve(settings, lambda _: None, role, [members]))
    await members.connected.wait()
    yield
    signal.raise_signal(signal.SIGTERM)
    await running


async def measure(
    options: argparse.Namespace, workers: int, urls: dict[str, str], pids: dict[str, list]
) -> None:
    files = sorted(options.folder.glob("*.jsonl"))
    members = Members([replace(m, room=file.stem) for file in files for m in read_chat(file)])
    with tempfile.TemporaryDirectory() as name:
        paths = {"data_dir": Path(name, "data"), "key_file": Path(name, "key")}
        settings = OperatorSettings(open=True, **paths, **urls)
        if not workers:
            async with serving(members, settings), open_database(*paths.values()) as database:
                await Run(members, database, [], {"process": [os.getpid()]}).everything(options)
            return
        async with Cluster(Path(name), *urls.values(), TIMEOUT).open() as cluster:
            for number in range(1, workers + 1):
                share = {"UNBRAID_OPEN": "true", "UNBRAID_CLUSTER__SHARE": f"{number}/{workers}"}
                cluster.machine("worker", share)
            started = await asyncio.gather(*(each.start() for each in cluster.machines))
            own = {"workers": [each.process.pid for each in started], "gateway": [os.getpid()]}
            async with serving(members, settings):
                await Run(members, cluster.database, started, own | pids).everything(options)


def in_its_own_process(*arguments: object) -> None:
    # As the command line does.
    gc.set_threshold(20_000)
    start_logging(level=logging.WARNING)
    asyncio.run(measure(*arguments))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    for name, default in {"rooms": 200, "messages": 20_000, "seconds": 10}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--workers", type=int, nargs="+", default=[0, 1, 2], help="0: no roles")
    options = parser.parse_args()
    if not any(options.folder.glob("*.jsonl")):
        parser.error(f"{options.folder} holds no chat JSONL file")
    with Postgres() as postgres, RabbitMQ() as rabbitmq:
        servers = {"PostgreSQL": [postgres.process.pid], "RabbitMQ": [rabbitmq.process.pid]}
        for workers in options.workers:
            print(f"Workers: {workers}" if workers else "One process on SQLite", flush=True)
            urls = {"database_url": postgres.new_database(), "broker_url": rabbitmq.url}
            arguments = options, workers, urls if workers else {}, servers
            process = multiprocessing.get_context("spawn").Process(
                target=in_its_own_process, args=arguments
            )
            process.start()
            process.join()


if __name__ == "__main__":
    main()
