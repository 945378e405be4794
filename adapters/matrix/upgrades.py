"""Follows a room that is upgraded, and so goes on under a new id."""

from collections.abc import Sequence

from adapters.matrix.joining import Joiner
from adapters.matrix.translation import Json, room_of, text_at
from adapters.platform import Host
from engine.events import RoomMoved


class Upgrades:
    """A move counts only when both rooms name each other: either alone could be a false claim."""

    def __init__(self, host: Host, joiner: Joiner) -> None:
        self._host = host
        self._joiner = joiner
        self._successors: dict[str, str] = {}  # of rooms whose move is not reported yet
        self._predecessors: dict[str, str] = {}

    def expects(self, room_id: str) -> bool:
        return room_id in self._successors.values()

    async def notice(self, room_id: str, state: Sequence[Json]) -> None:
        for event in state:
            match event["type"], event["state_key"]:
                case "m.room.create", "":
                    predecessor = text_at(event, "content", "predecessor", "room_id")
                    self._predecessors[room_id] = predecessor
                case "m.room.tombstone", "":
                    successor = text_at(event, "content", "replacement_room")
                    if successor.startswith("!") and not await self._host.recall(_key(room_id)):
                        self._successors[room_id] = successor
                        # A private successor refuses this; the bot then waits to be invited.
                        await self._joiner.join(successor, event["sender"])

    def moves(self) -> dict[str, RoomMoved]:
        """The confirmed moves that are still to be reported, by the old room's Matrix id."""
        return {
            old: RoomMoved(room_of(old), room_of(new))
            for old, new in self._successors.items()
            if self._predecessors.get(new) == old != new
        }

    async def reported(self, old: str) -> None:
        await self._host.keep(_key(old), self._successors.pop(old))

    async def forget(self, room_id: str) -> None:
        self._successors.pop(room_id, None)
        self._predecessors.pop(room_id, None)
        await self._host.keep(_key(room_id), None)


def _key(room_id: str) -> str:
    return f"matrix:moved:{room_id}"
