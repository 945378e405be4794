"""Private posts, which go to a direct room. The id of each part also names that room."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from adapters.matrix.direct_rooms import DirectRooms
from adapters.matrix.posting import Poster
from adapters.matrix.translation import matrix_id_of, room_of
from adapters.platform import NoPrivateChannel
from engine.views import Post


class DirectPoster:
    def __init__(self, poster: Poster, rooms: DirectRooms) -> None:
        self._poster = poster
        self._rooms = rooms

    async def send(self, post: Post) -> list[str]:
        assert post.private_to
        source = matrix_id_of(post.room)
        if source in self._rooms:  # it is about no group, and answers what was said right there
            room_id = source
            if not await self._rooms.is_usable(room_id):
                raise NoPrivateChannel("others can read the direct room")
        else:
            # What was said under encryption must not be repeated without it.
            quoted = {source, *(matrix_id_of(each.room) for each in post.view.references())}
            plain_will_do = all([await self._is_plain(each) for each in quoted])
            # Whoever left the room, or only reacted to a post, has not asked for an invitation.
            asked = bool(post.in_reply_to or post.direct)
            first = post.in_direct_chat and not self._rooms.of(post.private_to)
            room_id = await self._rooms.open(post.private_to, plain_will_do, asked or first)
        return _parts(room_id, await self._poster.send(_moved(post, room_id)))

    async def edit(self, parts: Sequence[str], post: Post) -> list[str]:
        for room_id, events in self._by_room(parts).items():
            if await self._rooms.is_usable(room_id):
                await self.retract([p for p in parts if p not in _parts(room_id, events)], post)
                return _parts(room_id, await self._poster.edit(events, _moved(post, room_id)))
        await self.retract(parts, post)
        return []

    async def find_sent(self, post: Post, since: datetime) -> list[str]:
        found = []
        for room_id in self._rooms.of(post.private_to or ""):
            found += _parts(room_id, await self._poster.find_sent(_moved(post, room_id), since))
        return found

    async def retract(self, parts: Sequence[str], post: Post) -> None:
        for room_id, events in self._by_room(parts).items():
            await self._poster.retract(events, _moved(post, room_id))

    async def _is_plain(self, room_id: str) -> bool:
        known = room_id in self._poster.client.rooms
        return known and not (await self._poster.room(room_id)).encrypted

    def _by_room(self, parts: Sequence[str]) -> dict[str, list[str]]:
        """Without the rooms that the bot was put out of, where it can change nothing."""
        events = defaultdict(list)
        for part in parts:
            room_id, _, event_id = part.partition(" ")
            if room_id in self._poster.client.rooms:
                events[room_id].append(event_id)
        return events


def _moved(post: Post, room_id: str) -> Post:
    return replace(post, room=room_of(room_id), lane="", in_reply_to=None)


def _parts(room_id: str, events: Sequence[str]) -> list[str]:
    return [f"{room_id} {event_id}" for event_id in events]
