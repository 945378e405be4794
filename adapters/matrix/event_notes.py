"""Notes about a room's events that must outlive a restart."""

import json
from typing import Any

from adapters.matrix.translation import room_of
from adapters.platform import Host


class EventNotes:
    """For each room, its latest `limit` entries by event id, kept encrypted by the host."""

    def __init__(self, host: Host, name: str, limit: int) -> None:
        self._host = host
        self._name = name
        self._limit = limit
        self._unsaved: dict[str, dict[str, Any]] = {}

    async def entries(self, room_id: str) -> dict[str, Any]:
        if room_id in self._unsaved:
            return self._unsaved[room_id]
        return dict(json.loads(await self._host.recall(self._key(room_id)) or "{}"))

    async def put(self, room_id: str, event_id: str, value: Any) -> tuple[str, Any] | None:
        """Return the entry that had to make way, if any."""
        entries = await self.entries(room_id)
        entries[event_id] = value
        self._unsaved[room_id] = entries
        oldest = next(iter(entries))
        return (oldest, entries.pop(oldest)) if len(entries) > self._limit else None

    async def remove(self, room_id: str, event_id: str) -> None:
        entries = await self.entries(room_id)
        if entries.pop(event_id, None) is not None:
            self._unsaved[room_id] = entries

    async def save(self) -> None:
        """Rooms that are not admitted stay in memory, since nothing of theirs may be stored."""
        if not self._unsaved:
            return
        admitted = set(await self._host.rooms("matrix"))
        for room_id in [room_id for room_id in self._unsaved if room_of(room_id) in admitted]:
            entries = self._unsaved.pop(room_id)
            await self._host.keep(self._key(room_id), json.dumps(entries) if entries else None)

    async def forget(self, room_id: str) -> None:
        self._unsaved.pop(room_id, None)
        await self._host.keep(self._key(room_id), None)

    def _key(self, room_id: str) -> str:
        return f"matrix:{self._name}:{room_id}"
