"""Enters and declines rooms, apart from the sync, since a join across servers can take minutes."""

import asyncio
import json
import logging

from adapters.matrix.client import Client
from adapters.matrix.settings import server_of
from adapters.matrix.translation import Json, object_at, text_at
from adapters.platform import Host, Refused, RetryLater

log = logging.getLogger(__name__)
_ATTEMPTS = 10
_PAUSE_SECONDS = 30
_JOIN_SECONDS = 300


def invite_event(invitation: Json, bot: str) -> Json:
    for event in reversed(object_at(invitation, "invite_state").get("events", [])):
        if (text_at(event, "type"), text_at(event, "state_key")) == ("m.room.member", bot):
            return object_at(event)
    return {}


class Joiner:
    """Stores its pending joins, because a sync reports an invitation only once."""

    def __init__(self, client: Client, host: Host) -> None:
        self._client = client
        self._host = host
        self._key = f"matrix:joining:{client.user_id}"
        self._todo: dict[str, tuple[str, str, int]] = {}  # room: action, server, attempts left
        self._work = asyncio.Event()

    async def load(self) -> None:
        self._todo = json.loads(await self._host.recall(self._key) or "{}")

    async def join(self, room_id: str, member: str) -> None:
        """`member` is in the room, so their server can let the bot in."""
        await self._add(room_id, "join", member)

    async def decline(self, room_id: str, member: str) -> None:
        await self._add(room_id, "leave", member)

    async def run(self) -> None:
        while True:
            self._work.clear()
            pauses = [await self._attempt(room_id) for room_id in list(self._todo)]
            try:
                async with asyncio.timeout(max(pauses) if any(pauses) else None):
                    await self._work.wait()
            except TimeoutError:
                continue

    async def _add(self, room_id: str, action: str, member: str) -> None:
        self._todo[room_id] = (action, server_of(member), _ATTEMPTS)
        await self._save()
        self._work.set()

    async def _attempt(self, room_id: str) -> float:
        """Returns how long to wait before the next attempt; zero when none is needed."""
        task = self._todo[room_id]
        action, server, attempts = task
        path = ("join", room_id) if action == "join" else ("rooms", room_id, "leave")
        query = {"via": server, "server_name": server}  # the second is the name before Matrix 1.12
        pause = 0.0
        try:
            await self._client.request("POST", *path, query=query, body={}, seconds=_JOIN_SECONDS)
        except (Refused, RetryLater) as error:
            log.warning("Could not %s %s: %s", action, room_id, error)
            if isinstance(error, RetryLater) and attempts > 1:
                pause = error.seconds or _PAUSE_SECONDS
        if self._todo[room_id] is task:  # or else a newer invitation came meanwhile
            del self._todo[room_id]
            if pause:
                self._todo[room_id] = (action, server, attempts - 1)
            await self._save()
        return pause

    async def _save(self) -> None:
        await self._host.keep(self._key, json.dumps(self._todo) if self._todo else None)
