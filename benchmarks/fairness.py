"""How much a flood in one room slows `/threads` in another.

    python -m benchmarks.fairness CHAT.jsonl [--round-trip 0.05] [--flood NAME]...

The bot is the real `unbraid run`, on the tests' stand-in for Telegram. The flooded room has 3,000
messages. Each flood is sent at once, and `/threads` is timed while the bot works it off.
"""

import asyncio
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from adapters.exports.files import read_chat
from bot.app import COMMANDS
from engine.messages import Message
from tests.adapters.installation import Installation
from tests.adapters.telegram.chats import GROUP, USERS
from tests.adapters.telegram.world import TelegramWorld, open_world

QUIET = {"id": -1009876543210, "type": "supergroup", "title": "Quiet"}
HISTORY = 3000
CALLS, OVER_THE_LIMIT = 20, 100
IDLE_SECONDS = 2  # without a call for the flooded room, after which its flood counts as done
LONGEST_SECONDS = 6  # of timing for one flood
# Different arguments, so that the bot cannot merge the calls. {n} counts them.
ARGUMENTS = {
    "thread": ["{n}00"],
    "threads": ["{n}d"],
    "catchup": ["", "{n}d"],
    "unanswered": ["{n}d"],
    "digest": ["{n}d"],
    "find": ["antenna range {n}"],
    "recap": ["#{n}00 They talked about the antenna. It was too short."],
    "me": ["{n}d"],
    "solved": ["{n}00"],
    "link": ["{n}00 {n}09"],
    "unlink": ["{n}00"],
    "config": ["", "link_threshold", "link_threshold 0.{n}"],
    "topic": ["add topic {n}: radios", "list"],
    "forget": ["{n}", ""],
}


class Bench:
    def __init__(self, world: TelegramWorld, chat: list[Message]) -> None:
        self.world, self._chat, self._users = world, chat, count(1000)
        self._last_call = 0.0

    def delay(self, round_trip: float) -> None:
        async def delayed(method: Callable[..., Any], **parameters: Any) -> Any:
            if parameters.get("chat_id", QUIET["id"]) != QUIET["id"]:
                self._last_call = time.perf_counter()
            await asyncio.sleep(round_trip / 2)
            try:
                return await method(**parameters)
            finally:
                await asyncio.sleep(round_trip / 2)

        methods = self.world.server.methods
        methods |= {name: partial(delayed, method) for name, method in methods.items()}

    def new_member(self, status: str = "member") -> dict[str, Any]:
        """Each has a full allowance of commands."""
        number = next(self._users)
        user = USERS[f"user{number}"] = {"id": number, "is_bot": False, "first_name": f"U{number}"}
        self.world.chats.statuses[number] = status
        self.world.chats.chats[number] = {"id": number, "type": "private", "first_name": "U"}
        return user

    def talk(self, chat: dict[str, Any], size: int) -> None:
        members: dict[str, dict[str, Any]] = {}
        for message in self._chat[:size]:
            member = members.get(message.author) or self.new_member()
            members[message.author] = member
            self.world.emit(member, chat=chat, valid=False, text=message.text)

    def call(self, member: dict[str, Any], text: str, chat: dict[str, Any] = GROUP) -> int:
        entity = {"type": "bot_command", "offset": 0, "length": len(text.split()[0])}
        return int(self.world.emit(member, chat=chat, valid=False, text=text, entities=[entity]))

    async def probe(self) -> float:
        posts = partial(self.world.chats.posts_in, QUIET["id"])
        before, started = len(posts()), time.perf_counter()
        self.call(self.new_member(), "/threads", QUIET)
        await self.world.server.wait_for(lambda: len(posts()) > before)
        return time.perf_counter() - started

    async def probe_until_idle(self) -> list[float]:
        self._last_call, waits = time.perf_counter(), []
        deadline = self._last_call + LONGEST_SECONDS
        while self.world.server.pending or time.perf_counter() - self._last_call < IDLE_SECONDS:
            if time.perf_counter() < deadline:
                waits.append(await self.probe())
            await asyncio.sleep(0.1)
        return waits

    def floods(self) -> Iterator[tuple[str, Callable[[], None]]]:
        erasing = [name for name in COMMANDS if name in ("optout", "forget")]
        for name in [*(name for name in COMMANDS if name not in erasing), *erasing]:
            calls = OVER_THE_LIMIT if name in erasing else CALLS
            for argument in ARGUMENTS.get(name, [""]):
                text = f"/{name} {argument}".strip()
                yield text[:32], partial(self._commands, text, calls)
        yield "presses", self._presses
        yield "edits", self._edits
        yield "reactions", self._reactions
        yield "joins", partial(self._members, "left", "member")
        yield "leaves", partial(self._members, "member", "left")
        yield "bans", partial(self._members, "member", "kicked")
        yield "messages", partial(self.talk, GROUP, OVER_THE_LIMIT)

    def _commands(self, text: str, calls: int) -> None:
        # In a busy room a member has ten calls a minute.
        members = [self.new_member("administrator") for _ in range(2)]
        for member in members:
            self.world.emit(member, text="Which antenna has the best range?")
        for n in range(1, calls + 1):
            self.call(members[n % 2], text.format(n=n))

    def _presses(self) -> None:
        posts = [post for post in self.world.chats.posts_in(GROUP["id"]) if post.keyboard]
        for post in posts[-CALLS:]:
            self.world.press("ben", post)

    def _recent(self) -> list[dict[str, Any]]:
        messages = self.world.chats.messages.items()
        history = [each for (chat, n), each in messages if chat == GROUP["id"] and n <= HISTORY]
        return [each for each in history if not each["from"]["is_bot"]][-OVER_THE_LIMIT:]

    def _edits(self) -> None:
        for message in self._recent():
            edited = message | {"text": "Never mind.", "edit_date": int(time.time())}
            self.world.server.push("edited_message", edited, valid=False)

    def _reactions(self) -> None:
        for message in self._recent():
            reaction = {"chat": GROUP, "message_id": message["message_id"], "user": USERS["ben"]}
            reaction |= {"date": int(time.time()), "old_reaction": []}
            reaction["new_reaction"] = [{"type": "emoji", "emoji": "👍"}]
            self.world.server.push("message_reaction", reaction)

    def _members(self, old: str, new: str) -> None:
        for _ in range(OVER_THE_LIMIT):
            self.world.change_status(self.new_member(), old, new)


async def measure(chat: list[Message], round_trip: float, chosen: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with open_world(Path(folder)) as world:
            settings = {k: v for k, v in world.environment.items() if "CHECK_" not in k}
            async with Installation(Path(folder), settings, {"UNBRAID_OPEN": "true"}).running():
                bench = Bench(world, chat)
                await world.add_bot()
                bench.talk(GROUP, HISTORY)
                bench.talk(QUIET, 300)
                await world.settled()
                bench.delay(round_trip)
                await bench.probe()
                await asyncio.sleep(15)  # for the background work that the history causes
                idle = statistics.median(await bench.probe_until_idle())
                print(f"idle: {idle * 1000:.0f} ms\n{'flood':32} calls  median  slowest")
                for name, flood in bench.floods():
                    if not chosen or any(name.lstrip("/").startswith(each) for each in chosen):
                        flood()
                        ratios = [wait / idle for wait in await bench.probe_until_idle()]
                        median, worst = statistics.median(ratios), max(ratios)
                        print(f"{name:32} {len(ratios):5} {median:6.1f}× {worst:7.1f}×", flush=True)


def main(
    chat: Path,
    round_trip: float = 0.05,
    flood: Annotated[list[str] | None, typer.Option()] = None,
) -> None:
    talk = [message for message in read_chat(chat) if message.text[:1].isalnum()]
    asyncio.run(measure(talk, round_trip, flood or []))


if __name__ == "__main__":
    typer.run(main)
