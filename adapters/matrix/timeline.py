"""Reads a room's events: decrypts, translates, and follows up on late keys and withdrawn edits."""

import logging
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from zlib import crc32

from adapters import unreadable
from adapters.clock import clock
from adapters.matrix.client import Client
from adapters.matrix.edits import current_text
from adapters.matrix.encryption import decrypt, has_key
from adapters.matrix.event_notes import EventNotes
from adapters.matrix.rooms import display_name
from adapters.matrix.translation import Json, room_of, time_of, translate
from adapters.platform import Host
from engine.events import Command, Deleted, Edited, Event, MemberBanned
from engine.messages import Message

log = logging.getLogger(__name__)
MAX_WAITING = 200
MAX_EDITS = 1000  # in each `EventNotes`
ARCHIVES = 64  # `EventNotes` of older edits; each is rewritten whole, so it is kept small
_FROM_HISTORY = "from_history"  # a mark of ours on an event
_CLOCK_SKEW_MS = 5 * 60 * 1000


class Timeline:
    def __init__(self, client: Client, host: Host) -> None:
        self._client = client
        self._waiting = EventNotes(host, "waiting", MAX_WAITING)  # events whose key has not come
        self._unreadable = EventNotes(host, "unreadable", unreadable.LIMIT)
        self._unlogged: Counter[str] = Counter()  # by room
        # A redaction strips an edit of the id of its message, so that is noted beforehand.
        self._edits = EventNotes(host, "edits", MAX_EDITS)
        self._archives = [EventNotes(host, f"edits-{n}", MAX_EDITS) for n in range(ARCHIVES)]
        self._notes = (self._waiting, self._unreadable, *self._archives, self._edits)

    async def read(self, room_id: str, events: Sequence[Json], old: bool = False) -> list[Event]:
        """`old` events precede the bot: no key will come for them, and no command was for it."""
        results: list[Event] = []
        for event in events:
            if self._client.user_id in (event.get("sender"), event.get("state_key")):
                continue
            clear = decrypt(self._client, room_id, event)
            if clear is not None:
                meaning = await self._meaning(room_id, _not_from_the_future(clear))
                obeyed = not (old or event.get(_FROM_HISTORY))
                results += [each for each in meaning if obeyed or not isinstance(each, Command)]
            elif not old:
                await self._wait_for_key(room_id, event)
        return results

    async def read_history(
        self, room_id: str, before_join: Sequence[Json], after_join: Sequence[Json]
    ) -> list[Event]:
        """No command among these events is run, not even when its key comes later."""
        # A waiting message from before the history would be stored without the joins after it.
        newest = max(map(time_of, [*before_join, *after_join]), default=clock.at_latest())
        for event_id, event in list((await self._waiting.entries(room_id)).items()):
            if time_of(event) <= newest:
                await self._waiting.remove(room_id, event_id)
        marked = [{**event, _FROM_HISTORY: True} for event in after_join]
        return await self.read(room_id, before_join, old=True) + await self.read(room_id, marked)

    async def unlock(self, room_id: str) -> list[Event]:
        """The waiting events whose keys have come since."""
        results: list[Event] = []
        for event_id, event in list((await self._waiting.entries(room_id)).items()):
            if has_key(self._client, room_id, event):
                await self._stop_waiting(room_id, event_id)
                results += await self.read(room_id, [event])
        # An edit that could be read before its message found nothing to change.
        for message in [result for result in results if isinstance(result, Message)]:
            results += await self._refresh(room_id, message.id, message.time)
        return results

    async def save(self) -> None:
        """Call once the results are submitted, and before the cursor moves."""
        for notes in self._notes:
            await notes.save()

    async def report_unreadable(self) -> None:
        """Call before the results are submitted, as one of them may ask for the count."""
        await self._unreadable.save()
        for room_id, count in self._unlogged.items():
            log.warning("Could not decrypt %d more of the messages in %s", count, room_id)
        self._unlogged.clear()

    async def forget(self, room_id: str) -> None:
        for notes in self._notes:
            await notes.forget(room_id)

    async def _wait_for_key(self, room_id: str, event: Json) -> None:
        event_id = event["event_id"]
        await self._waiting.put(room_id, event_id, _envelope(event))
        if event_id not in await self._unreadable.entries(room_id):
            self._unlogged[room_id] += 1
        sent = _not_from_the_future(event)["origin_server_ts"]
        await self._unreadable.put(room_id, event_id, sent)

    async def _stop_waiting(self, room_id: str, event_id: str) -> None:
        await self._waiting.remove(room_id, event_id)
        await self._unreadable.remove(room_id, event_id)

    async def _meaning(self, room_id: str, event: Json) -> list[Event]:
        name_of = partial(display_name, self._client, room_id)
        result = translate(event, room_of(room_id), name_of)
        match result:
            case None:
                return []
            case Edited():
                note = (result.id, result.time.isoformat())
                await self._note_edit(room_id, event["event_id"], note)
            case Deleted(ids=(target,)):
                await self._stop_waiting(room_id, target)
                if archived := (await self._archive(target).entries(room_id)).get(target):
                    await self._archive(target).remove(room_id, target)
                    await self._note_edit(room_id, target, archived)
                if edit := (await self._edits.entries(room_id)).get(target):
                    return [result, *await self._refresh(room_id, edit[0], time_of(event))]
            case MemberBanned():
                for event_id, waiting in list((await self._waiting.entries(room_id)).items()):
                    if waiting["sender"] == result.member:
                        await self._stop_waiting(room_id, event_id)
        return [result]

    async def _note_edit(self, room_id: str, edit_id: str, note: tuple[str, str]) -> None:
        if oldest := await self._edits.put(room_id, edit_id, note):
            await self._archive(oldest[0]).put(room_id, *oldest)

    def _archive(self, edit_id: str) -> EventNotes:
        return self._archives[crc32(edit_id.encode(errors="replace")) % ARCHIVES]

    async def _refresh(self, room_id: str, message_id: str, at: datetime) -> list[Event]:
        """An edit with the message's present text, dated so that it wins over all earlier edits."""
        edits = {
            edit_id: datetime.fromisoformat(edited_at)
            for edit_id, (target, edited_at) in (await self._edits.entries(room_id)).items()
            if target == message_id
        }
        if not edits:
            return []
        # Servers' clocks differ, so a redaction can be dated before the edit that it removes.
        at = max(at, max(edits.values()) + timedelta(milliseconds=1))
        await self._edits.put(room_id, next(iter(edits)), (message_id, at.isoformat()))
        edit = await current_text(self._client, room_id, message_id, at)
        return [edit] if edit else []


def _not_from_the_future(event: Json) -> Json:
    """The sender's server sets the date, and a false one would outlast retention and bans."""
    now = int(clock.at_latest().timestamp() * 1000)
    if event.get("origin_server_ts", 0) > now + _CLOCK_SKEW_MS:
        return {**event, "origin_server_ts": now}
    return event


def _envelope(event: Json) -> Json:
    keys = ("type", "event_id", "sender", "origin_server_ts", "content", _FROM_HISTORY)
    return {key: event[key] for key in keys if key in event}
