"""How long `unbraid import` makes another writer wait.

python benchmarks/importing.py [--chat CHAT] [--messages 50000]
"""

import argparse
import asyncio
import os
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from exports import LAYOUTS, write

from adapters.clock import machine_time
from adapters.exports.files import read_chat
from bot.cli.demo import SAMPLE_CHAT
from engine.events import RoomSeen
from engine.messages import Message
from storage import rooms
from storage.opening import open_database

ROOM = "telegram:-1001234567890"


def squeezed(chat: list[Message], laps: float) -> list[Message]:
    """With numbers for authors, and early and short enough that every lap lies in the past."""
    authors = {name: str(n) for n, name in enumerate(dict.fromkeys(m.author for m in chat), 1)}
    start, slower = chat[0].time.replace(year=2000, day=1), max(1, laps)
    return [
        replace(m, author=authors[m.author], time=start + (m.time - chat[0].time) / slower)
        for m in chat
    ]


async def measure(folder: Path, export: Path) -> None:
    data_dir, key_file = folder / "data", folder / "key"
    os.environ.update(UNBRAID_DATA_DIR=str(data_dir), UNBRAID_KEY_FILE=str(key_file))
    async with open_database(data_dir, key_file) as database:
        async with database.write() as session:
            await rooms.see(session, RoomSeen(ROOM, ROOM, "Benchmark"), machine_time())
            await rooms.admit(session, ROOM)
            [room] = await rooms.named(session, [ROOM])
            await rooms.save_group_settings(session, room, {"retention_days": "36500"})
        for run in ("first", "repeated"):
            longest = 0.0
            command = ["-m", "bot", "import", str(export), "--room", ROOM]
            process = await asyncio.create_subprocess_exec(sys.executable, *command)
            while process.returncode is None:
                asked = time.perf_counter()
                async with database.write():
                    longest = max(longest, time.perf_counter() - asked)
                await asyncio.sleep(0.05)
            print(f"{run} import: a writer waited {longest:.2f} s at most")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chat", type=Path, default=SAMPLE_CHAT, help="whose messages to repeat")
    parser.add_argument("--messages", type=int, default=50_000)
    options = parser.parse_args()
    chat = [message for message in read_chat(options.chat) if message.author]
    with TemporaryDirectory() as folder:
        export = Path(folder, "result.json")
        chat = squeezed(chat, options.messages / len(chat))
        write(export, LAYOUTS["telegram-json"], chat, options.messages, 0)
        asyncio.run(measure(Path(folder), export))


if __name__ == "__main__":
    main()
