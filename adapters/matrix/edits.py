"""Finds what a message says now, for when the edits seen so far no longer tell."""

from datetime import datetime

from adapters.matrix.client import Client
from adapters.matrix.encryption import decrypt
from adapters.matrix.translation import room_of, text_at, translate, words
from adapters.platform import Refused
from engine.events import Edited


async def current_text(
    client: Client, room_id: str, message_id: str, time: datetime
) -> Edited | None:
    """The message's latest surviving version, as an edit made at `time`."""
    try:
        original = await client.request("GET", "rooms", room_id, "event", message_id)
        replacements = await client.replacements(room_id, message_id)
    except Refused:
        return None
    room, author = room_of(room_id), text_at(original, "sender")
    edits = []
    for event in replacements:
        edit = translate(decrypt(client, room_id, event) or {}, room, lambda _: None)
        # Servers pass on edits from anyone.
        if isinstance(edit, Edited) and edit.author == author and edit.id == message_id:
            edits.append((edit.time, event["event_id"], edit.text, edit.mentions, edit.spoilers))
    # If the original cannot be read any more, no text is better than the text that was withdrawn.
    said = max(edits)[2:] if edits else words(decrypt(client, room_id, original) or {})
    return Edited(room, message_id, time, author, *said)
