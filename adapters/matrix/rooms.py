"""Keeps nio's picture of each room current: its members, name and encryption."""

from collections.abc import Sequence

import nio

from adapters.matrix.client import Client
from adapters.matrix.translation import Json, membership_change, object_at, room_of, text_at
from engine.events import MemberJoined, RoomSeen

_SETTINGS = ("m.room.name", "m.room.canonical_alias", "m.room.history_visibility")
_OPEN_HISTORY = ("shared", "world_readable")


def state_changes(update: Json) -> list[Json]:
    """The state events in one room's part of a sync, oldest first."""
    parts = (object_at(update, part).get("events", []) for part in ("state", "timeline"))
    return [event for events in parts for event in events if "state_key" in event]


async def apply_state(client: Client, batch: Json) -> None:
    """Show nio a sync without its messages, which it is slow to parse and has no use for."""
    for room_id in object_at(batch, "rooms", "leave"):
        client.rooms.pop(room_id, None)
        client.invalidate_outbound_session(room_id)
    changed = {}
    for room_id, update in object_at(batch, "rooms", "join").items():
        changes = state_changes(update)
        if changes or room_id not in client.rooms:
            # Without "unsigned", since nio skips a redacted event, and a redacted ban still holds.
            tracked = [{**event, "unsigned": {}} for event in changes if _is_tracked(event)]
            changed[room_id] = {"state": {"events": tracked}}
    summary = {
        "next_batch": batch["next_batch"],
        "device_lists": object_at(batch, "device_lists"),
        "rooms": {"join": changed},
    }
    client.next_batch = ""  # nio skips a batch whose token it has seen
    await client.receive_response(nio.SyncResponse.from_dict(summary))
    for room_id in changed:
        changes = state_changes(batch["rooms"]["join"][room_id])
        if any((e["type"], e["state_key"]) == ("m.room.encryption", "") for e in changes):
            mark_encrypted(client, client.rooms[room_id])


def mark_encrypted(client: Client, room: nio.MatrixRoom) -> None:
    """Encryption is never switched off, even where its event is redacted or malformed."""
    room.encrypted = True
    client.olm.update_tracked_users(room)


def describe(client: Client, room_id: str) -> RoomSeen:
    room = client.rooms[room_id]
    return RoomSeen(
        room=room_of(room_id),
        group=room_of(room_id),
        title=room.named_room_name() or room_id,
        # Whatever the setting, a newcomer may not be given the keys to older messages.
        hides_history=room.encrypted or room.history_visibility not in _OPEN_HISTORY,
    )


def hides_history(event: Json) -> bool:
    is_setting = (event.get("type"), event.get("state_key")) == ("m.room.history_visibility", "")
    return is_setting and text_at(event, "content", "history_visibility") not in _OPEN_HISTORY


def own_join_end(events: Sequence[Json], bot: str) -> int:
    """How many of these events came before the bot was in the room, its join included."""
    for index, event in reversed(list(enumerate(events))):
        if event.get("state_key") == bot and isinstance(membership_change(event, ""), MemberJoined):
            return index + 1
    return 0


def display_name(client: Client, room_id: str, member: str) -> str | None:
    """The member's name in the room, with their id where two members share it."""
    room = client.rooms[room_id]
    user = room.users.get(member)
    return room.user_name(member) if user and user.display_name else None


def _is_tracked(event: Json) -> bool:
    is_setting = event["type"] in _SETTINGS and event["state_key"] == ""
    return bool(is_setting or event["type"] == "m.room.member")
