"""Finds the platform of a room."""

from collections.abc import Iterable
from typing import Protocol

from adapters.platform import Platform
from bot.settings.policy import platform_name


class Platforms(Protocol):
    def __contains__(self, room_id: str) -> bool:
        """False for a stored room whose platform is not configured in this run."""

    def __getitem__(self, room_id: str) -> Platform: ...


class ByPrefix:
    """Live rooms, whose ids start with their platform's name."""

    def __init__(self, platforms: Iterable[Platform]) -> None:
        self._named = {platform.name: platform for platform in platforms}

    def __contains__(self, room_id: str) -> bool:
        return platform_name(room_id) in self._named

    def __getitem__(self, room_id: str) -> Platform:
        return self._named[platform_name(room_id)]
