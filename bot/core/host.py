"""The part of `Host` that needs only the database, and so is the same in a gateway."""

from collections.abc import Mapping, Sequence

from adapters.catalog import platform_name
from adapters.platform import CommandInfo
from bot.core.commands.call import Spec
from bot.core.commands.direct import DirectCalls
from bot.core.metrics import Metrics
from bot.settings.policy import Policy
from engine.events import Command
from engine.views import MessageRef, Post
from storage import messages, rooms, values
from storage.database import Database

MAX_COMPLETIONS = 25
STOP_GRACE_SECONDS = 3.0


class HostBase:
    def __init__(self, database: Database, commands: Mapping[str, Spec], policy: Policy) -> None:
        self._database, self._commands, self._policy = database, commands, policy
        self._direct: DirectCalls  # each kind of host reaches the platforms in its own way
        self.metrics = Metrics()

    @property
    def commands(self) -> Sequence[CommandInfo]:
        return [spec.info for spec in self._commands.values()]

    def complete(self, command: str, typed: str) -> list[str]:
        spec = self._commands.get(command)
        return spec.complete(typed)[:MAX_COMPLETIONS] if spec and spec.complete else []

    def hurry(self) -> None:
        """Nothing to do in a gateway, which does not hold messages back to batch them."""

    async def take_direct(self, call: Command) -> Post | None:
        return await self._direct.take(call)

    async def answers_privately(self, room: str) -> bool:
        async with self._database.read() as session:
            found = await rooms.find(session, room)
        return found is not None and self._policy.settings(found).answers == "private"

    async def recall(self, key: str) -> str | None:
        async with self._database.read() as session:
            return await values.recall(session, key)

    async def keep(self, key: str, value: str | None) -> None:
        async with self._database.write() as session:
            await values.keep(session, key, value)

    async def rooms(self, platform: str) -> list[str]:
        async with self._database.read() as session:
            admitted = await rooms.admitted_ids(session)
        return [room_id for room_id in admitted if platform_name(room_id) == platform]

    async def latest_ids(self, room: str) -> Mapping[str, str]:
        async with self._database.read() as session:
            found = await rooms.find(session, room)
            return await messages.latest_ids(session, found) if found else {}

    async def recent(self, room: str, count: int) -> Sequence[MessageRef]:
        async with self._database.read() as session:
            found = await rooms.find(session, room)
            received = await messages.received_ids(session, found, count) if found else []
        return [MessageRef(room, message_id, lane) for message_id, lane in received]
