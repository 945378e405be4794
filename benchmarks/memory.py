"""The peak memory of the real `unbraid run`, with one Telegram room and its heaviest commands.

    python -m benchmarks.memory CHAT.jsonl [--messages 3000] [--first-run]

The chat's last messages reach the bot through the tests' stand-in for Telegram, with their own
authors and replies. Their times are scaled to the last six days, so a digest covers them all.
Linux only. The figures are the resident memory of the bot and of any process that it starts.
"""

import asyncio
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import typer

from adapters.exports.files import read_chat
from benchmarks.service import status_megabytes
from engine.messages import Kind, Message
from engine.text.encoder_files import locate
from engine.text.settings import DEFAULT_ENCODER
from tests.adapters.installation import Installation
from tests.adapters.telegram.world import TelegramWorld, open_world

SPAN_SECONDS = 6 * 24 * 3600
COMMANDS = ("threads", "unanswered", "find {word}", "catchup 7d", "digest")
# Not every chat's first digest has a chart, so a second one follows with a topic that is set.
WITH_A_CHART = ("topic add Talk: {words}", "digest 6d")


def family(process: int) -> list[int]:
    lists = Path(f"/proc/{process}/task").glob("*/children")
    children = [int(child) for listed in lists for child in listed.read_text().split()]
    return [process, *(each for child in children for each in family(child))]


class Meter:
    """The kernel knows one process's peak. That of several together must be sampled."""

    def __init__(self, process: int) -> None:
        self._process, self._sampled = process, 0.0

    async def watch(self) -> None:
        while True:
            with suppress(OSError):  # a process has just ended
                total = sum(status_megabytes(each, "VmRSS") for each in family(self._process))
                self._sampled = max(self._sampled, total)
            await asyncio.sleep(0.02)

    def report(self, stage: str, note: str = "") -> None:
        now = status_megabytes(self._process, "VmRSS")
        peak = max(self._sampled, status_megabytes(self._process, "VmHWM"))
        own = status_megabytes(self._process, "RssAnon")  # the rest is mapped from files
        print(f"{stage:16} {now:4.0f} MB ({own:3.0f} anonymous), peak {peak:4.0f} MB  {note}")


async def talk(world: TelegramWorld, chat: Sequence[Message]) -> None:
    scale = SPAN_SECONDS / (chat[-1].time - chat[0].time).total_seconds()
    now, authors, sent = time.time(), {}, {}
    for message in chat:
        number = authors.setdefault(message.author, 1000 + len(authors))
        sender = {"id": number, "is_bot": False, "first_name": message.name[:64] or "Member"}
        date = int(now - (chat[-1].time - message.time).total_seconds() * scale)
        parent = sent.get(message.reply_to)
        sent[message.id] = world.emit(sender, parent, text=message.text[:4096], date=date)
        if len(sent) % 100 == 0:
            await world.settled()


async def measure(chat: Sequence[Message], folder: Path, settings: dict[str, str]) -> None:
    uses = Counter(word for each in chat for word in each.text.lower().split() if len(word) > 5)
    words = [word for word, _ in uses.most_common(20) if word.isalpha()]
    async with open_world(folder) as world:
        platform = {k: v for k, v in world.environment.items() if "CHECK_" not in k}
        installation = Installation(folder, platform, settings)
        bot = await installation.launch("run")
        meter = Meter(bot.pid)
        watching = asyncio.create_task(meter.watch())
        try:
            assert await bot.stdout.readline(), installation.log.read_text()
            await world.add_bot()
            meter.report("started")
            await talk(world, chat)
            meter.report(f"{len(chat):,} messages")
            for command in (*COMMANDS, *WITH_A_CHART):
                answer = await world.ask(
                    "ada", command.format(word=words[0], words=", ".join(words))
                )
                meter.report(f"/{command.split()[0]}", f"({len(answer):,} characters)")
            print(f"charts drawn: {len(world.server.calls['sendPhoto'])}")
        finally:
            watching.cancel()
            bot.terminate()
            await bot.communicate()


def main(chat: Path, messages: int = 3000, first_run: bool = False) -> None:
    """With --first-run, the cache is empty but for the encoder's two files."""
    spoken = [each for each in read_chat(chat) if each.kind is Kind.MESSAGE and each.text.strip()]
    with tempfile.TemporaryDirectory() as folder:
        settings = {"UNBRAID_OPEN": "true"}
        if first_run:
            settings["UNBRAID_ENCODER"] = str(locate(DEFAULT_ENCODER, "model.safetensors").parent)
            settings["XDG_CACHE_HOME"] = str(Path(folder, "cache"))
        asyncio.run(measure(spoken[-messages:], Path(folder), settings))


if __name__ == "__main__":
    typer.run(main)
