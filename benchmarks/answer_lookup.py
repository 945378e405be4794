"""Times an answer suggestion: python benchmarks/answer_lookup.py CHAT [--questions N]

The room holds the chat's real questions, each with an answer, over and over. Encoding them all
would take long, so each repeat gets its original's vector with noise added. The time runs
from a question's arrival until its suggestion is posted, or the bot has decided against one.
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from adapters.exports.files import read_chat
from bot.app import open_service
from bot.core.schedule import SetClock
from bot.replay.platform import FilePlatform
from bot.settings.policy import Policy
from engine.answers.index import pack
from engine.compiled import Floats
from engine.events import RoomSeen
from engine.links.model import load_model
from engine.messages import Link, Message, Source
from engine.text.sentences import SentenceEncoder
from engine.views import PostKind
from storage import messages, rooms, vectors
from storage.messages import Arrival, Place
from storage.opening import open_database
from storage.rooms import Room
from storage.session import Session

NOW = datetime(2026, 1, 1, tzinfo=UTC)
PAUSE = timedelta(minutes=15)
SETTINGS = {"suggestions_per_day": "1000", "retention_days": "3650", "digest": "off"}
NOISE = 0.03  # leaves a cosine of about 0.86 with the original


async def fill(
    session: Session, room: Room, pairs: list[tuple[str, str]], rows: Floats, count: int
) -> None:
    noise = np.random.default_rng(0)
    for start in range(0, count, len(pairs)):
        arrivals, asked = [], []
        for at, (question, answer) in enumerate(pairs[: count - start], start):
            first, time = 2 * at + 1, NOW - (count - at) * PAUSE
            asked.append(first)
            for number, text, parent in ((first, question, None), (first + 1, answer, first)):
                message = Message(str(number), time, f"member{number}", "", text)
                link = Link.given(message.id, parent and str(parent), Source.NATIVE)
                arrivals.append(
                    Arrival(room, Place(number, first, ""), parent, message, link, True)
                )
        noisy = (rows + noise.normal(0, NOISE, rows.shape))[: len(asked)]
        packed = pack(noisy / np.linalg.norm(noisy, axis=1, keepdims=True))
        await messages.add(session, arrivals, "", True, [None] * len(arrivals))
        await vectors.keep(session, room, dict(zip(asked, packed, strict=True)), question=True)


async def measure(pairs: list[tuple[str, str]], count: int, lookups: int) -> None:
    encoder, texts = SentenceEncoder(), [question for question, _ in pairs]
    rows = encoder.encode(texts)
    posts, clock, policy = [], SetClock(NOW), Policy(True, SETTINGS)
    with tempfile.TemporaryDirectory() as folder:
        key, platform = Path(folder, "key"), FilePlatform(posts.append)
        async with (
            open_database(Path(folder, "data"), key) as database,
            open_service(database, key, load_model(), platform, policy, clock) as bot,
        ):
            await bot.submit([RoomSeen("main", "main", "main")])
            await bot.settle()
            async with database.write() as session:
                [room] = await rooms.every(session)
                await fill(session, room, pairs, rows, count)
            walls, cpus = [], []
            for n, text in enumerate(texts[: lookups + 1]):
                clock.now += timedelta(hours=1)
                wall, cpu = time.perf_counter(), time.process_time()
                await bot.submit([Message(f"new{n}", clock.now, f"asker{n}", "", text)])
                await bot.settle()
                walls.append(1000 * (time.perf_counter() - wall))
                cpus.append(1000 * (time.process_time() - cpu))
    found = sum(post.kind is PostKind.ANSWER_SUGGESTION for post in posts)
    print(f"{count:,} questions; {found} of {len(walls)} new ones got a suggestion")
    for name, (cold, *warm) in (("wall", walls), ("CPU", cpus)):
        median, p95 = statistics.median(warm), statistics.quantiles(warm, n=20)[-1]
        print(f"{name}: median {median:.0f} ms, 95th percentile {p95:.0f} ms, cold {cold:,.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chat", type=Path)
    parser.add_argument("--questions", type=int, default=100_000)
    parser.add_argument("--distinct", type=int, default=500)
    parser.add_argument("--lookups", type=int, default=100)
    options = parser.parse_args()
    chat = {message.id: message for message in read_chat(options.chat)}
    replies = {chat[m.reply_to].text: m.text for m in chat.values() if m.reply_to}
    pairs = [pair for pair in replies.items() if "?" in pair[0] and 40 < len(pair[0]) < 300]
    asyncio.run(measure(pairs[: options.distinct], options.questions, options.lookups))


if __name__ == "__main__":
    main()
