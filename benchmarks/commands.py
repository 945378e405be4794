"""Times every command, through the command line and the live service, and prints a Markdown table.

    python benchmarks/commands.py GITTER_FOLDER [--small 1000] [--file 10000] [--room 100000]

`--only TEXT` keeps the commands that hold that text, such as `unbraid`, or `/` for all others. What
each chat command answered goes to standard error. Files and databases are made under TMPDIR.
"""

import asyncio
import gc
import os
import re
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import typer
from exports import LAYOUTS, write

from adapters.commands import as_command
from bot.app import COMMANDS, open_service
from bot.core.schedule import SetClock
from bot.core.service import Service
from bot.features.answers.backfill import backfill
from bot.replay.platform import FilePlatform
from bot.settings.policy import Policy
from engine.events import Event, RoomSeen
from engine.links.model import LinkModel, load_model
from engine.messages import Message
from engine.training.gitter import read_rooms
from engine.views import Post, PostKind
from storage.opening import open_database

SPAN = timedelta(weeks=4)
ROOM = "telegram:-1001234567890"
TOPICS = ["layout: css, flexbox", "servers: node, deploying", "jobs: interviews, resumes"]
WORDS, PATTERN = "button does not work on click", '<S "broken"> * page #[*] try'
QUESTION = "A repeated question"
REAL_QUESTION = re.compile(r"(?is)[^@]*\b(?:how|anyone|anybody)\b[^@]{30,}\?")
WARM_CALLS = 3

# What is shown, and the arguments. In the folder of the run, the chat is the file named FILE.
PROGRAMS = {
    "threads": "threads FILE --format jsonl",
    "catchup": "catchup FILE",
    "topics": "topics FILE",
    "topics --topic": "topics FILE " + shlex.join(f"--topic={topic}" for topic in TOPICS),
    "find WORDS": f"find FILE {WORDS}",
    "find PATTERN": f"find FILE '{PATTERN}'",
    "participation": "participation FILE",
    "report": "report FILE",
    "replay": "replay FILE",
    "evaluate --linker default": "evaluate FILE --linker default",
    "import": f"import FILE --room {ROOM} --force",
}
# What is shown, and what is sent. Each call is about another recent message, whose author sends it.
CALLS = {
    QUESTION: "{question}",
    "/thread": "/thread {n}",
    "/threads": "/threads",
    "/catchup": "/catchup",
    "/catchup 1w": "/catchup 1w",
    "/unanswered": "/unanswered",
    "/digest": "/digest",
    "/find WORDS": "/find {words}",
    "/find PATTERN": f"/find {PATTERN}",
    "/recap": "/recap #{n}",
    "/recap TEXT": "/recap #{n} {words}. Someone suggested an upgrade, and that solved it.",
    "/me": "/me",
    "/me scores": "/me scores",
    "/solved": "/solved {n}",
    "/vote": "/vote {n} yes",
    "/link": "/link {n}",
    "/unlink": "/unlink {n}",
    "/subscribe digest": "/subscribe digest",
    "/dismiss": "/dismiss {n}",
    "/unsubscribe": "/unsubscribe",
    "/title": "/title {n} Problem {turn}",
    "/promote": "/promote {n}",
    "/help": "/help",
    "/privacy": "/privacy",
    "/status": "/status",
    "/start": "/start",
    "/faq add": "/faq add How do I fix problem {turn}? | {words}",
    "/topic add": "/topic add topic{turn}: {words}",
    "/digest, with topics": "/digest",
    "/config link_threshold": "/config link_threshold 0.{turn}5",
    "/forget": "/forget",
    "/optin": "/optin",
    "/optout": "/optout",
}

Rows = list[list[object]]  # for each command, its cold and its warm cost


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float = 0  # the peak, of a process of its own

    def __str__(self) -> str:
        digits = 1 if self.wall >= 1 else 2 if self.wall >= 0.1 else 3
        return f"{self.wall:.{digits}f} ({self.cpu:.{digits}f})"


def run_program(arguments: Sequence[str | Path], folder: Path) -> Cost:
    """The whole `unbraid` process, with its data and its output in that folder."""
    places = {"UNBRAID_DATA_DIR": str(folder / "data"), "UNBRAID_KEY_FILE": str(folder / "key")}
    with (folder / "output").open("wb") as output:
        started = time.perf_counter()
        command = [sys.executable, "-m", "bot", *arguments]
        process = subprocess.Popen(command, cwd=folder, env=os.environ | places, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"`unbraid {arguments[0]}` failed")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, cpu, usage.ru_maxrss / 1024)


def real_chat(folder: Path, size: int) -> list[Message]:
    """The rooms end to end, spread evenly over four recent weeks. "@name ..." is a native reply."""
    today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    start = today - timedelta(days=today.weekday()) - SPAN
    said = [m for room in read_rooms(folder).values() for m in room if as_command(m) is m]
    if len(said) < size:
        sys.exit(f"{folder} has only {len(said):,} messages; ask for fewer")
    chat, latest = [], {}
    for n, line in enumerate(said[:size], 1):
        parent, time = latest.get(line.text.partition(" ")[0]), start + SPAN * n / size
        chat.append(replace(line, id=str(n), time=time, reply_to=parent, room=ROOM))
        latest[f"@{line.name}"] = str(n)
    return chat


class Room:
    """A live room, whose service can be stopped and started."""

    def __init__(self, folder: Path, model: LinkModel, now: datetime) -> None:
        self._folder, self._model, self._clock = folder, model, SetClock(now)
        self._posts: list[Post] = []
        self._ids = count()

    @asynccontextmanager
    async def started(self) -> AsyncIterator[Service]:
        key, platform = self._folder / "key", FilePlatform(self._posts.append)
        async with (
            open_database(self._folder / "data", key) as database,
            open_service(
                database, key, self._model, platform, Policy(open=True), self._clock
            ) as service,
        ):
            await service.submit([RoomSeen(ROOM, ROOM, "Benchmark")])
            yield service

    async def ask(self, service: Service, member: Message, text: str) -> Cost:
        """A newcomer's question, until it has its suggestion or the bot has decided against one."""
        self._clock.now += timedelta(minutes=15)  # within the limits on suggestions
        name = f"n{next(self._ids)}"
        self._posts.clear()
        cost = await handle(service, [Message(name, self._clock.now, name, name, text, room=ROOM)])
        print(f"{cost!s:14} {text[:30]!r:30} {len(self._posts)} suggested", file=sys.stderr)
        return cost

    async def call(self, service: Service, member: Message, text: str) -> Cost:
        """Right after a new message, which is the one that `/link` corrects."""
        self._clock.now += timedelta(seconds=20)  # within the limits on commands
        line = replace(member, time=self._clock.now, reply_to=None, admin=True)
        author = "someone else" if text == "/catchup" else line.author
        await handle(service, [replace(line, id=f"n{next(self._ids)}", author=author, text="ok")])
        self._posts.clear()
        command = as_command(replace(line, id=f"n{next(self._ids)}", text=text))
        cost = await handle(service, [command])
        replies = (post for post in self._posts if post.kind is PostKind.REPLY)
        [answer] = (post.view.plain_text() for post in replies if post.in_reply_to)
        assert "That failed" not in answer, text
        print(f"{cost!s:14} {text[:30]:30} {answer[:70]!r}", file=sys.stderr)
        return cost


async def handle(service: Service, events: Sequence[Event]) -> Cost:
    wall, cpu = time.perf_counter(), time.process_time()
    await service.submit(events)
    await service.settle()
    return Cost(time.perf_counter() - wall, time.process_time() - cpu)


async def time_programs(chat: list[Message], model: LinkModel, names: Sequence[str]) -> Rows:
    """Every run is a new process, so none is warm but an import of what is already there."""
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write(folder / "FILE", LAYOUTS["jsonl"], chat, len(chat), 0)
        async with Room(folder, model, chat[-1].time).started():
            pass  # to be imported into
        rows = []
        for name in names:
            arguments = shlex.split(PROGRAMS[name])
            cold = run_program(arguments, folder)
            print(f"{cold!s:14} unbraid {name}", file=sys.stderr)
            rows.append([cold, run_program(arguments, folder) if name == "import" else ""])
        return rows


async def time_calls(chat: list[Message], model: LinkModel, names: Sequence[str]) -> Rows:
    """The first call after the service starts, and the median of the next few."""
    gc.freeze()  # collecting would walk this script's copy of the chat, which no bot has
    answered = {message.reply_to for message in chat}
    recent = cycle(m for m in reversed(chat) if m.id in answered and len(m.text.split()) >= 5)
    questions = (message for message in chat if REAL_QUESTION.fullmatch(message.text))
    asked = cycle(m.text for m in sorted(questions, key=lambda m: m.id not in answered))
    rows = []
    with TemporaryDirectory() as folder:
        room = Room(Path(folder), model, chat[-1].time)
        async with room.started() as service:
            for start in range(0, len(chat), 5000):
                await service.submit(chat[start : start + 5000])
            await service.settle()  # or the first command would review the whole history
            while await backfill(service.core):
                pass
        for name in names:
            costs = []
            async with room.started() as service:
                for turn, about in enumerate(islice(recent, 1 + WARM_CALLS), 2):
                    words = " ".join(filter(str.isalpha, about.text.split()[:8])) or WORDS
                    fields = {"n": about.id, "words": words, "question": next(asked), "turn": turn}
                    send = room.ask if name == QUESTION else room.call
                    costs.append(await send(service, about, CALLS[name].format(**fields)))
            cold, *warm = costs
            rows.append([cold, Cost(*map(statistics.median, zip(*warm, strict=True)))])
    return rows


def table_rows(
    names: Sequence[str], sizes: Sequence[int], small: Rows, large: Rows
) -> Iterator[str]:
    yield "| **Messages** |" + "".join(f" **{size:,}** |" * 2 for size in sizes)
    for name, left, right in zip(names, small, large, strict=True):
        yield "| " + " | ".join([f"`{name}`", *map(str, left + right)]) + " |"


def main(
    rooms: Path, small: int = 1000, file: int = 10_000, room: int = 100_000, only: str = ""
) -> None:
    if missing := COMMANDS.keys() - {text.split()[0][1:] for text in CALLS.values()}:
        sys.exit(f"add these commands to CALLS: {', '.join(missing)}")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # as the command line does
    with TemporaryDirectory() as folder:
        run_program(["demo"], Path(folder))  # fills the caches, if this is a first run
    gc.set_threshold(20_000)  # as the command line does
    model = load_model()
    print("| Command | Small, cold | Small, warm | Large, cold | Large, warm |")
    print("|---|--:|--:|--:|--:|")
    for measure, commands, prefix, large in (
        (time_programs, PROGRAMS, "unbraid ", file),
        (time_calls, CALLS, "", room),
    ):
        if names := [name for name in commands if only in (prefix or "/") + name]:
            sizes = small, large
            costs = [asyncio.run(measure(real_chat(rooms, n), model, names)) for n in sizes]
            print(*table_rows([prefix + name for name in names], sizes, *costs), sep="\n")


if __name__ == "__main__":
    typer.run(main)
