"""The time from a member's `/thread` to its answer, through each adapter, under a flow of talk.

    python -m benchmarks.platforms CHAT.jsonl [--rate 100] [--seconds 60] [--platform NAME]...

The bot is the real `unbraid run`. Telegram and Discord are the tests' stand-ins, and Matrix is a
real Synapse. They share this machine, and their own time is part of the figures.
"""

import asyncio
import statistics
import tempfile
import time
from itertools import cycle
from pathlib import Path
from typing import Annotated

import typer

from adapters.exports.files import read_chat
from tests.adapters.installation import WORLDS, Installation
from tests.adapters.world import World

MEMBERS = ("ada", "ben", "cy")
CALLS_A_MINUTE = 27  # three members, each within the limit on commands


async def talk(world: World, member: str, texts: list[str], rate: float, sent: list[str]) -> None:
    due = time.perf_counter()
    for text in cycle(texts):
        sent.append(await world.say(member, text))
        due += 1 / rate
        await asyncio.sleep(due - time.perf_counter())


async def measure(platform: str, texts: list[str], rate: float, seconds: float) -> str:
    with tempfile.TemporaryDirectory() as folder:
        async with WORLDS[platform](Path(folder)) as world:
            settings = {k: v for k, v in world.environment.items() if "CHECK_" not in k}
            async with Installation(Path(folder), settings, {"UNBRAID_OPEN": "true"}).running():
                await world.add_bot()
                await world.ask("ada", "help")
                sent = [await world.say("ben", texts[0])]
                cold = await timed(world, "ada", sent[0])
                started, waits = time.perf_counter(), []
                talkers = [
                    asyncio.create_task(talk(world, member, texts[n::3], rate / 3, sent))
                    for n, member in enumerate(MEMBERS)
                ]
                for member in cycle(MEMBERS):
                    await asyncio.sleep(60 / CALLS_A_MINUTE)
                    if time.perf_counter() - started > seconds:
                        break
                    waits.append(await timed(world, member, sent[-1]))
                reached = len(sent) / (time.perf_counter() - started)
                for talker in talkers:
                    talker.cancel()
                await asyncio.wait(talkers)
    p95 = statistics.quantiles(waits, n=20, method="inclusive")[-1]
    return (
        f"{platform:17} {reached:4.0f} messages/s, {len(waits)} calls: median "
        f"{statistics.median(waits):4.0f} ms, p95 {p95:4.0f} ms (first call {cold:.0f} ms)"
    )


async def timed(world: World, member: str, target: str) -> float:
    started = time.perf_counter()
    await world.ask(member, "thread", target)
    return 1000 * (time.perf_counter() - started)


def main(
    chat: Path,
    rate: float = 100,
    seconds: float = 60,
    platform: Annotated[list[str] | None, typer.Option()] = None,
) -> None:
    texts = [m.text[:1000] for m in read_chat(chat) if m.text[:1].isalnum()]
    for name in platform or WORLDS:
        print(asyncio.run(measure(name, texts, rate, seconds)), flush=True)


if __name__ == "__main__":
    typer.run(main)
