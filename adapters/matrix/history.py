"""Reads what was said in a room before it was admitted.

The bot recorded no joins then. So the history is an unbroken run of the room's latest events,
whose joins tell who may be shown which of its messages.
"""

import asyncio
import logging
from collections.abc import Iterable, Sequence

from adapters.matrix.client import Client
from adapters.matrix.rooms import describe, own_join_end
from adapters.matrix.timeline import Timeline
from adapters.matrix.translation import Json, object_at, room_of, text_at
from adapters.platform import Host, RetryLater, SendError
from engine.events import Command, Event

log = logging.getLogger(__name__)
_PAGE_SIZE = 100
_SPARE_PAGES = 20  # for the events between the messages, such as joins and reactions
_PAUSES = (1, 3)  # seconds before each new attempt; every room waits meanwhile


class History:
    def __init__(self, client: Client, host: Host, timeline: Timeline, limit: int) -> None:
        self._client = client
        self._host = host
        self._timeline = timeline
        self._limit = limit
        self._admitted: set[str] = set()
        self._admitting = {command.name for command in host.commands if command.admits}

    def awaits_admission(self, room_id: str) -> bool:
        return room_id not in self._admitted

    def forget(self, room_id: str) -> None:
        self._admitted.discard(room_id)

    async def due(self, room_ids: Iterable[str]) -> set[str]:
        """The rooms that turn out to be admitted, and have no message stored yet."""
        new = set(room_ids) - self._admitted
        admitted = set(await self._host.rooms("matrix")) if new else set()
        new = {room_id for room_id in new if room_of(room_id) in admitted}
        self._admitted |= new
        return {room_id for room_id in new if not await self._host.latest_ids(room_of(room_id))}

    async def after_admitting_commands(
        self, room_id: str, events: Sequence[Event], token: str = ""
    ) -> list[Event]:
        """The events, with the history right behind each command that may admit the room.

        That puts it ahead of later messages without waiting for a worker's verdict. If the command
        fails, the history is dropped like any message of a room that is not admitted.
        """
        if not self.awaits_admission(room_id):
            return list(events)
        results: list[Event] = []
        for event in events:
            results.append(event)
            if isinstance(event, Command) and event.name in self._admitting and event.argument:
                results += await self.read(room_id, token, event.id)
        return results

    async def read(self, room_id: str, token: str = "", event_id: str = "") -> list[Event]:
        """The history up to a sync's token or, without one, up to and including an event."""
        events: list[Json] = []
        try:
            if not token:
                context = await self._get(room_id, "context", event_id, query={"limit": 0})
                token = text_at(context, "end")
            await self._collect(room_id, token, events)
        except SendError as error:  # it must not hold up the live messages
            log.warning("Could not read all of the history of %s: %s", room_id, error)
        events.reverse()
        joined = own_join_end(events, self._client.user_id)
        return await self._timeline.read_history(room_id, events[:joined], events[joined:])

    async def _collect(self, room_id: str, token: str, events: list[Json]) -> None:
        """Adds to `events`, newest first, so that a failure leaves an unbroken run."""
        hidden, wanted = describe(self._client, room_id).hides_history, self._limit
        for _ in range(self._limit // _PAGE_SIZE + _SPARE_PAGES):
            query = {"dir": "b", "from": token, "limit": _PAGE_SIZE}
            page = await self._get(room_id, "messages", query=query)
            for event in page.get("chunk", []):
                if not wanted or self._ends_history(event, hidden):
                    return
                events.append(event)
                wanted -= self._is_message(event)
            if page.get("end", token) == token:
                return
            token = page["end"]

    def _ends_history(self, event: Json, hidden: bool) -> bool:
        """Before such an event there were other readers, or joins that the bot may not see."""
        state = (event.get("type"), event.get("state_key"))
        if state == ("m.room.member", self._client.user_id):
            return hidden and text_at(event, "content", "membership") != "join"
        return state == ("m.room.history_visibility", "")

    def _is_message(self, event: Json) -> bool:
        relation = text_at(event, "content", "m.relates_to", "rel_type")
        return (
            event.get("type") in ("m.room.message", "m.room.encrypted", "m.sticker")
            and event.get("sender") != self._client.user_id
            and relation not in ("m.replace", "m.annotation")
            and bool(object_at(event, "content"))  # or else it is redacted
        )

    async def _get(self, *path: str, query: Json) -> Json:
        for pause in _PAUSES:
            try:
                return object_at(await self._client.request("GET", "rooms", *path, query=query))
            except RetryLater:
                await asyncio.sleep(pause)
        return object_at(await self._client.request("GET", "rooms", *path, query=query))
