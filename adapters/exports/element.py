"""Element's JSON export of a Matrix room, read through the live adapter's translation."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from adapters.exports.chat import MemberNotice, Numbered, Origin, Reading
from adapters.exports.json_stream import JsonExport, string
from adapters.matrix.translation import (
    Json,
    membership_change,
    object_at,
    room_of,
    text_at,
    time_of,
    translate,
)
from engine.events import Deleted, Edited, MemberJoined
from engine.messages import Message

_HIDING = ("invited", "joined")
_ROOM = "main"
_SPOKEN = ("m.room.message", "m.sticker")


def recognises(export: JsonExport) -> bool:
    event = export.first.get("decrypted", export.first)
    return "room_name" in export.header or bool(text_at(event, "event_id"))


def read(reading: Reading, export: JsonExport) -> Iterator[Numbered]:
    reading.is_export("Element JSON", "matrix")
    reading.origin.title = string(export.header.get("room_name")) or reading.origin.title
    # Edits, redactions and new names follow the messages that they change, hence two passes.
    changes = _Changes(reading.deleted)
    for _, event in _events(export, progress=False):
        changes.note(event)
        _note_audience(reading.origin, event)
        if not reading.origin.room and (room := text_at(event, "room_id")):
            reading.origin.room = room_of(room)
    for number, event in _events(export, progress=True):
        found = changes.applied_to(event)
        if isinstance(found, Message):
            yield number, found
        elif found:
            reading.skipped[found] += 1


def _note_audience(origin: Origin, event: Json) -> None:
    if change := membership_change(event, _ROOM):
        joined = isinstance(change, MemberJoined)
        origin.member_notices.append(
            MemberNotice(time_of(event), joined, text_at(event, "state_key"))
        )
    elif event.get("type") == "m.room.history_visibility":
        before = text_at(event, "unsigned", "prev_content", "history_visibility")
        if text_at(event, "content", "history_visibility") in _HIDING:
            origin.hidden_until = datetime.max.replace(tzinfo=UTC)
        elif before in _HIDING or (origin.hidden_until and not before):
            origin.hidden_until = time_of(event)


def _events(export: JsonExport, progress: bool) -> Iterator[tuple[int, Json]]:
    for number, entry in export.entries(progress=progress):
        yield number, object_at(entry, "decrypted") or entry


class _Changes:
    def __init__(self, redacted: set[str]) -> None:
        self._edits: dict[str, dict[str, Edited]] = defaultdict(dict)
        self._redacted = redacted
        self._names: dict[str, str] = {}

    def note(self, event: Json) -> None:
        if event.get("type") == "m.room.member":
            if name := text_at(event, "content", "displayname"):
                self._names[text_at(event, "state_key")] = name
        elif event.get("type") == "m.room.redaction" or _is_edit(event):
            self._keep(event)
        # Servers attach a message's latest edit to it.
        self._keep(object_at(event, "unsigned", "m.relations", "m.replace"))

    def _keep(self, event: Json) -> None:
        match translate(event, _ROOM, self._names.get) if event else None:
            case Edited() as edit:
                self._edits[edit.id][event["event_id"]] = edit
            case Deleted(ids=ids):
                self._redacted.update(ids)

    def applied_to(self, event: Json) -> Message | str | None:
        """The message as it now stands, or what to call the event when counting it as skipped."""
        kind, event_id = text_at(event, "type"), text_at(event, "event_id")
        if _is_edit(event) or kind == "m.room.redaction":
            return None
        if event_id in self._redacted or object_at(event, "unsigned", "redacted_because"):
            self._redacted.add(event_id)
            return "deleted message"
        if kind == "m.room.encrypted" or text_at(event, "content", "msgtype") == "m.bad.encrypted":
            return "undecrypted message"
        if "state_key" in event:
            return "room notice"
        if kind not in _SPOKEN and (text := _text_of_unknown(object_at(event, "content"))):
            content = {**object_at(event, "content"), "body": text}
            event = {**event, "type": "m.room.message", "content": content}
        if text_at(event, "content", "msgtype") == "m.text":
            # Without this type, what spells a command stays a message, as in every other file.
            event = {**event, "content": {**event["content"], "msgtype": ""}}
        message = translate(event, _ROOM, self._names.get)
        if not isinstance(message, Message):
            return "reaction" if kind == "m.reaction" else "wordless event"
        edits = [
            (edit.time, name, edit)
            for name, edit in self._edits.get(event_id, {}).items()
            if edit.author == message.author and name not in self._redacted
        ]
        if not edits:
            return message
        latest = max(edits)[2]
        return replace(
            message, text=latest.text, mentions=latest.mentions, spoilers=latest.spoilers
        )


def _is_edit(event: Json) -> bool:
    return text_at(event, "content", "m.relates_to", "rel_type") == "m.replace"


def _text_of_unknown(content: Json) -> str:
    """Polls and other newer events carry a plain version of themselves for older clients."""
    plain: Any = content.get("m.text") or content.get("org.matrix.msc1767.text")
    if isinstance(plain, list) and plain:
        plain = text_at(plain[-1], "body")
    return text_at(content, "body") or string(plain)
