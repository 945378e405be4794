"""Who may do what in a room, from its current state.

nio's own `power_levels` overlooks version 12 creators and remembers demoted members.
"""

import math
from collections.abc import Iterable
from typing import Any

from adapters.matrix.translation import Json, object_at, text_at

_VERSIONS_WITH_ORDINARY_CREATORS = {str(version) for version in range(1, 12)}


class Powers:
    def __init__(self, state: Iterable[Json]) -> None:
        self._state = {(event["type"], event["state_key"]): event for event in state}
        self._levels = object_at(self._state.get(("m.room.power_levels", "")), "content")

    @property
    def encrypted(self) -> bool:
        return ("m.room.encryption", "") in self._state

    def content(self, event_type: str) -> Json:
        return object_at(self._state.get((event_type, "")), "content")

    def members(self) -> list[str]:
        """Everyone who is or was in the room, or is invited."""
        return [key for event_type, key in self._state if event_type == "m.room.member"]

    def membership(self, user: str) -> str:
        return text_at(self._state.get(("m.room.member", user)), "content", "membership")

    def is_member(self, user: str) -> bool:
        return self.membership(user) == "join"

    def level(self, user: str) -> float:
        creation = self._state.get(("m.room.create", ""))
        is_creator = user == text_at(creation, "sender")
        version = text_at(creation, "content", "room_version") or "1"
        if version not in _VERSIONS_WITH_ORDINARY_CREATORS:
            others = object_at(creation, "content").get("additional_creators", [])
            if is_creator or user in others:
                return math.inf
        if ("m.room.power_levels", "") not in self._state:
            return 100 if is_creator else 0
        return self._level_in("users", user)

    def may_send(self, user: str, event_type: str) -> bool:
        return self.level(user) >= self._level_in("events", event_type)

    def _level_in(self, table: str, key: str) -> float:
        level: Any = object_at(self._levels, table).get(key, self._levels.get(f"{table}_default"))
        # Rooms before version 10 may spell a level as a string.
        return float(level or 0)
