"""Finds the platform of a room."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import Generic, Protocol, TypeVar

from adapters.catalog import platform_name
from adapters.platform import PlatformQueries, SendError

RIGHTS_SECONDS = 10.0  # for the platform to say what a member may do

P = TypeVar("P", bound=PlatformQueries, covariant=True)


class Platforms(Protocol[P]):
    def __contains__(self, room_id: str) -> bool:
        """False for a stored room whose platform is not configured in this run."""

    def __getitem__(self, room_id: str) -> P: ...


class ByPrefix(Generic[P]):
    """Live rooms, whose ids start with their platform's name."""

    def __init__(self, platforms: Iterable[P]) -> None:
        self._named = {platform.name: platform for platform in platforms}

    def __contains__(self, room_id: str) -> bool:
        return platform_name(room_id) in self._named

    def __getitem__(self, room_id: str) -> P:
        return self._named[platform_name(room_id)]


async def has_access(platforms: Platforms[PlatformQueries], room_id: str, member: str) -> bool:
    """Whether the platform says now that the member may read the room. In doubt, no."""
    with suppress(SendError, TimeoutError):
        async with asyncio.timeout(RIGHTS_SECONDS):
            return await platforms[room_id].can_read(room_id, member)
    return False
