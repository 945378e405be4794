"""The key traffic of end-to-end encryption. nio does the cryptography."""

import logging

import nio

from adapters.matrix.client import Client
from adapters.matrix.translation import Json, object_at, text_at
from adapters.platform import Refused, RetryLater

log = logging.getLogger(__name__)
# Servers cannot authorise what they cannot read, so an encrypted ban or redaction is a forgery.
_SAFE_WHEN_ENCRYPTED = ("m.room.message", "m.sticker", "m.reaction")


def receive_keys(client: Client, batch: Json) -> set[str]:
    """Take in a sync's messages to this device; return the rooms that keys came for."""
    rooms = set()
    for message in object_at(batch, "to_device").get("events", []):
        try:
            event = client.olm.handle_to_device_event(nio.ToDeviceEvent.parse_event(message))
        except Exception as error:  # anyone can send these, and nio raises on malformed ones
            log.warning("Skipped an unreadable key message (%s)", type(error).__name__)
            continue
        if isinstance(event, nio.RoomKeyEvent):
            rooms.add(event.room_id)
    # nio overlooks a count of zero, and would then never make new one-time keys.
    if (counts := batch.get("device_one_time_keys_count")) is not None:
        client.olm.uploaded_key_count = counts.get("signed_curve25519", 0)
    return rooms


async def exchange_keys(client: Client) -> None:
    """What must follow each sync."""
    try:
        if client.should_upload_keys:
            await _upload_keys(client)
        await _query_devices(client)
        if client.should_claim_keys:
            await client.keys_claim(client.get_users_for_key_claiming())
        await client.send_to_device_messages()
    except Refused as error:
        log.warning("Could not exchange encryption keys: %s", error)
    # What failed once would fail after every sync, and slow each of them down.
    client.olm.wedged_devices.clear()
    client.olm.key_request_devices_no_session.clear()
    client.olm.outgoing_to_device_messages.clear()


def has_key(client: Client, room_id: str, event: Json) -> bool:
    sender_key, session = (text_at(event, "content", key) for key in ("sender_key", "session_id"))
    return client.olm.inbound_group_store.get(room_id, sender_key, session) is not None


def decrypt(client: Client, room_id: str, event: Json) -> Json | None:
    """The event in the clear; None if it cannot be decrypted; empty if it is of no use."""
    if event.get("type") != "m.room.encrypted":
        return event
    try:
        sealed = nio.MegolmEvent.from_dict({**event, "room_id": room_id})
        clear = client.decrypt_event(sealed).source
    except Exception:  # no key, or malformed: nio raises all sorts on what a sender made up
        return None if object_at(event, "content") else {}  # a redacted event has no content
    if clear.get("type") not in _SAFE_WHEN_ENCRYPTED or clear.get("room_id") != room_id:
        return {}
    return {**event, "type": clear["type"], "content": clear.get("content")}


async def has_devices(client: Client, member: str) -> bool:
    """Whether anything can be encrypted for the member. Their devices are then known to nio."""
    client.olm.users_for_key_query.add(member)
    await _query_devices(client)
    return any(client.device_store.active_user_devices(member))


async def share_room_key(client: Client, room: nio.MatrixRoom) -> None:
    """Make sure that every member can read the next message. One call at a time for a room."""
    if not room.members_synced:
        await client.joined_members(room.room_id)
    await _query_devices(client)
    if not client.olm.should_share_group_session(room.room_id):
        return
    try:
        shared = await client.share_group_session(room.room_id)
    finally:
        # After a failure nio leaves this mark behind, and later sends would wait on it for ever.
        client.sharing_session.pop(room.room_id, None)
    reachable = {
        (user, device.id)
        for user in room.users
        for device in client.device_store.active_user_devices(user)
        if client.olm.session_store.get(device.curve25519)
    }
    # nio calls the key shared even when its delivery failed.
    if reachable - shared.users_shared_with:
        client.invalidate_outbound_session(room.room_id)
        raise RetryLater("the room's key did not reach every member")


async def _upload_keys(client: Client) -> None:
    keys = client.olm.share_keys()
    # Saved first, unlike in nio: after a crash the server must not hold keys that the bot lost.
    client.olm.save_account()
    answer = await client.request("POST", "keys", "upload", body=keys)
    await client.receive_response(nio.KeysUploadResponse.from_dict(answer))


async def _query_devices(client: Client) -> None:
    if asked := set(client.users_for_key_query):
        await client.keys_query()
        # Members on a server that is down are asked for again when they speak, not at every sync.
        client.olm.users_for_key_query -= asked
        client.olm.tracked_users |= asked
