"""A busy chat in three rooms. Run as a program, it feeds a bot and prints what is acknowledged."""

import asyncio
import random
import sys
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from adapters.commands import as_command
from adapters.exports.files import read_chat
from bot.cli.demo import SAMPLE_CHAT
from bot.settings.policy import Policy
from engine.links.model import load_model
from engine.messages import Message
from tests.bot.rig import START, Bot

ROOMS = ("chat:a", "chat:b", "chat:c")
POLICY = Policy(open=True)
CALL = 20


def busy_chat(size):
    chance = random.Random(1)
    sample = [line for line in read_chat(SAMPLE_CHAT) if isinstance(as_command(line), Message)]
    return [
        replace(
            chance.choice(sample),
            id=str(at),
            room=ROOMS[at % 3],
            time=START + timedelta(seconds=7 * at, microseconds=at),
            reply_to=str(at - 3 * chance.randint(1, 9)) if at > 30 and at % 7 == 0 else None,
        )
        for at in range(size)
    ]


async def started(folder, model, policy=POLICY):
    bot = Bot(folder, model)
    await bot.start(policy)
    for room in ROOMS:
        await bot.join(room)
    return bot


async def feed(folder):
    bot, chat = await started(folder, load_model()), busy_chat(100_000)
    for start in range(0, len(chat), CALL):
        await bot.service.submit(chat[start : start + CALL])
        sys.stdout.write(f"{start + CALL}\n")
        sys.stdout.flush()


if __name__ == "__main__":
    asyncio.run(feed(Path(sys.argv[1])))
