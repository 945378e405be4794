"""The rooms in which the bot is alone with one member: which they are, and how one is made.

The homeserver keeps the list, as it does for any client, so the bot stores nothing of a stranger.
"""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from weakref import WeakValueDictionary

from adapters.matrix.client import Client, Rejected
from adapters.matrix.encryption import has_devices
from adapters.matrix.power import Powers
from adapters.matrix.rooms import state_changes
from adapters.matrix.translation import Json, object_at, text_at
from adapters.platform import NoPrivateChannel, Refused, RetryLater

# In the creation event of a room that the bot made: the member whom it is for.
MADE_FOR = "unbraid.direct"
_SYNC_SECONDS = 10.0
_SETTINGS = (
    {"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}},
    {"type": "m.room.history_visibility", "content": {"history_visibility": "invited"}},
    {"type": "m.room.guest_access", "content": {"guest_access": "forbidden"}},
)
_GONE = ("leave", "ban")


class DirectRooms:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._members: dict[str, str] = {}  # by room; the latest used comes last
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._saving = asyncio.Lock()
        self._synced = asyncio.Condition()
        self._path = ("user", client.user_id, "account_data", "m.direct")

    def __contains__(self, room_id: str) -> bool:
        return room_id in self._members

    def member_of(self, room_id: str) -> str:
        return self._members[room_id]

    def of(self, member: str) -> list[str]:
        """The member's rooms that the bot is in, the latest used first."""
        own = (room_id for room_id, each in reversed(self._members.items()) if each == member)
        return [room_id for room_id in own if room_id in self._client.rooms]

    async def load(self) -> None:
        try:
            listed = object_at(await self._client.request("GET", *self._path))
        except Rejected as error:
            if error.status != 404:
                raise
            return
        self._members = {room_id: member for member, ids in listed.items() for room_id in ids}

    async def add(self, room_id: str, member: str) -> None:
        self._members[room_id] = member
        self.prefer(room_id)
        await self._save()

    def prefer(self, room_id: str) -> None:
        """A member with several rooms is answered in the one that they used last."""
        self._members[room_id] = self._members.pop(room_id)

    async def forget(self, room_id: str) -> None:
        if self._members.pop(room_id, None):
            await self._save()

    async def notice(self, batch: Json) -> None:
        """Call with each sync, which can show a new room before the call that made it returns."""
        for room_id, update in object_at(batch, "rooms", "join").items():
            for event in state_changes(update):
                own = (event["type"], event["sender"]) == ("m.room.create", self._client.user_id)
                if own and (member := text_at(event, "content", MADE_FOR)):
                    self._members.setdefault(room_id, member)
        async with self._synced:
            self._synced.notify_all()

    async def open(self, member: str, plain_will_do: bool, may_invite: bool) -> str:
        """A room that only this member can read now, or `NoPrivateChannel`."""
        async with self._turns.setdefault(member, asyncio.Lock()):
            abandoned = None
            for room_id in self.of(member):
                state = await self._state_if_private(room_id)
                if state is None or not (state.encrypted or plain_will_do):
                    continue
                if state.membership(member) in ("join", "invite"):
                    return await self._keyed(room_id, state)
                if state.content("m.room.create").get(MADE_FOR):
                    abandoned = abandoned or room_id
            if not may_invite:
                raise NoPrivateChannel("the member has no direct room with the bot")
            try:
                return await self._invite(member, abandoned)
            except Rejected as error:
                raise NoPrivateChannel(str(error)) from None

    async def is_usable(self, room_id: str) -> bool:
        """Whether its member is in it or invited, and nobody else."""
        state = await self._state_if_private(room_id) if room_id in self else None
        return bool(state and state.membership(self._members[room_id]) in ("join", "invite"))

    async def _state_if_private(self, room_id: str) -> Powers | None:
        """Asked of the server each time, as the sync may lag behind an invitation."""
        try:
            state = Powers(await self._client.request("GET", "rooms", room_id, "state"))
        except Refused:
            return None
        pair = (self._client.user_id, self._members[room_id])
        others = (each for each in state.members() if each not in pair)
        private = (
            all(state.membership(each) in _GONE for each in others)
            and state.content("m.room.join_rules").get("join_rule") == "invite"
            and state.content("m.room.history_visibility").get("history_visibility")
            != "world_readable"
        )
        return state if private else None

    async def _keyed(self, room_id: str, state: Powers) -> str:
        member = self._members[room_id]
        if state.encrypted:
            await self._require_devices(member)
            await self._until_synced(room_id, member)
        return room_id

    async def _invite(self, member: str, room_id: str | None) -> str:
        await self._require_devices(member)
        if room_id:
            path = ("rooms", room_id, "state", "m.room.member", member)
            invitation = {"membership": "invite", "is_direct": True}
            await self._client.request("PUT", *path, body=invitation)
        else:
            body = {
                "preset": "private_chat",
                "is_direct": True,
                "invite": [member],
                "creation_content": {MADE_FOR: member},
                "initial_state": _SETTINGS,
                "power_level_content_override": {"invite": 100},
            }
            room_id = text_at(
                await self._client.request("POST", "createRoom", body=body), "room_id"
            )
        await self.add(room_id, member)
        await self._until_synced(room_id, member)
        return room_id

    async def _require_devices(self, member: str) -> None:
        if not await has_devices(self._client, member):
            raise NoPrivateChannel("the member has no device that can decrypt")

    async def _until_synced(self, room_id: str, member: str) -> None:
        """nio encrypts for the members that the sync has shown it, so those must be the two."""

        def readers() -> Collection[str]:
            room = self._client.rooms.get(room_id)
            return room.users if room else ()

        def is_current() -> bool:
            return set(readers()) == {self._client.user_id, member}

        with suppress(TimeoutError):
            async with asyncio.timeout(_SYNC_SECONDS), self._synced:
                await self._synced.wait_for(is_current)
                return
        raise RetryLater("the sync has not shown the direct room yet")

    async def _save(self) -> None:
        async with self._saving:
            listed: dict[str, list[str]] = {}
            for room_id, member in self._members.items():
                listed.setdefault(member, []).append(room_id)
            await self._client.request("PUT", *self._path, body=listed)
