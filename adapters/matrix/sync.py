"""The loop that hands the homeserver's events to the host, and moves the cursor after them."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace
from typing import TypeGuard

from adapters.commands import as_direct_call
from adapters.direct import Send, converse
from adapters.matrix.client import Client
from adapters.matrix.cross_signing import cross_sign
from adapters.matrix.direct_rooms import DirectRooms
from adapters.matrix.encryption import exchange_keys, receive_keys
from adapters.matrix.history import History
from adapters.matrix.joining import Joiner, invite_event
from adapters.matrix.rooms import apply_state, describe, hides_history, own_join_end, state_changes
from adapters.matrix.settings import MatrixSettings
from adapters.matrix.timeline import Timeline
from adapters.matrix.translation import Json, matrix_id_of, object_at, room_of, text_at
from adapters.matrix.upgrades import Upgrades
from adapters.platform import Host, Refused, RetryLater
from engine.events import Command, Event, JoinsMissed, RoomRemoved, RoomSeen
from engine.messages import Kind, Message
from engine.tasks import Tasks

log = logging.getLogger(__name__)
PAGE_SIZE = 100
_POLL_MS = 30_000
_FIRST_SYNC_SECONDS = 600  # it carries the members of every room


class Sync:
    """One run. Any failure ends it, and the next starts from the kept cursor."""

    def __init__(
        self, client: Client, settings: MatrixSettings, host: Host, direct: DirectRooms, send: Send
    ) -> None:
        self._client = client
        self._settings = settings
        self._host = host
        self._direct, self._send = direct, send
        self._conversations = Tasks()
        self._cursor_key = f"matrix:cursor:{client.user_id}"
        self._timeline = Timeline(client, host)
        self._history = History(client, host, self._timeline, settings.history_messages)
        self._joiner = Joiner(client, host)
        self._upgrades = Upgrades(host, self._joiner)
        self._described: dict[str, RoomSeen] = {}

    async def run(self, on_ready: Callable[[], None]) -> None:
        """`on_ready` is called once the rooms are known, before any event is submitted."""
        await self._joiner.load()
        await self._direct.load()
        # Members can encrypt for the bot only if its keys are up before it enters their room.
        await exchange_keys(self._client)
        await cross_sign(self._client, self._settings, self._host)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._joiner.run())
                tasks.create_task(self._listen(on_ready))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        finally:
            await self._conversations.cancel()

    async def _listen(self, on_ready: Callable[[], None]) -> None:
        since = await self._host.recall(self._cursor_key)
        filter_id = await self._upload_filter()
        first = True
        while True:
            batch = await self._fetch(filter_id, since, first)
            await apply_state(self._client, batch)
            unlocked = receive_keys(self._client, batch)
            await exchange_keys(self._client)
            await self._direct.notice(batch)
            if first:
                on_ready()
                # A key may have been stored just before the last run ended.
                unlocked = {id_ for id_, room in self._client.rooms.items() if room.encrypted}
            await self._update_rooms(batch)
            await self._deliver(batch, since, unlocked & self._client.rooms.keys())
            await self._timeline.save()
            if batch["next_batch"] != since:
                since = batch["next_batch"]
                await self._host.keep(self._cursor_key, since)
            first = False

    async def _upload_filter(self) -> str:
        """Upload the filter once, because Synapse validates an inline one at every sync."""
        nothing = {"not_types": ["*"]}
        rooms = {"timeline": {"limit": PAGE_SIZE}, "ephemeral": nothing, "account_data": nothing}
        body = {"room": rooms, "presence": nothing, "account_data": nothing}
        path = ("user", self._client.user_id, "filter")
        return text_at(await self._client.request("POST", *path, body=body), "filter_id")

    async def _fetch(self, filter_id: str, since: str | None, first: bool) -> Json:
        query = {
            "filter": filter_id,
            "set_presence": "offline",
            "timeout": 0 if first else _POLL_MS,
            "full_state": json.dumps(first),  # or quiet rooms would be unknown after a restart
            **({"since": since} if since else {}),
        }
        seconds = _FIRST_SYNC_SECONDS if first else None
        batch = object_at(await self._client.request("GET", "sync", query=query, seconds=seconds))
        if "next_batch" not in batch:
            raise RetryLater("the Matrix server's sync had no cursor")
        self._client.read_time(batch)
        return batch

    async def _update_rooms(self, batch: Json) -> None:
        for room_id in object_at(batch, "rooms", "leave"):
            await self._submit([RoomRemoved(room_of(room_id))])
            await self._direct.forget(room_id)
            self._described.pop(room_id, None)
            self._history.forget(room_id)
            await self._timeline.forget(room_id)
            await self._upgrades.forget(room_id)
        joined = self._groups(batch)
        for room_id, update in joined.items():
            await self._upgrades.notice(room_id, state_changes(update))
        news = [seen for room_id in joined for seen in self._news(room_id)]
        moves = self._upgrades.moves()
        await self._submit([*news, *moves.values()])
        for old in moves:
            await self._upgrades.reported(old)
        for room_id, invitation in object_at(batch, "rooms", "invite").items():
            await self._answer(room_id, invite_event(invitation, self._client.user_id))

    def _groups(self, batch: Json) -> Json:
        joined = object_at(batch, "rooms", "join")
        return {room_id: joined[room_id] for room_id in joined if room_id not in self._direct}

    def _news(self, room_id: str) -> list[RoomSeen]:
        before = self._described.get(room_id)
        seen = self._described[room_id] = describe(self._client, room_id)
        return [] if seen == before else [seen]

    async def _answer(self, room_id: str, invite: Json) -> None:
        inviter = text_at(invite, "sender")
        allowed = self._settings.accepts_invite(inviter, self._client.user_id)
        if object_at(invite, "content").get("is_direct") is True:
            allowed = allowed or await self._is_in_a_group(inviter)
            if allowed:
                await self._direct.add(room_id, inviter)
        if allowed or self._upgrades.expects(room_id):
            await self._joiner.join(room_id, inviter)
        else:
            log.info("Declining %s: its inviter is not in matrix.invites_from", room_id)
            await self._joiner.decline(room_id, inviter)

    async def _is_in_a_group(self, member: str) -> bool:
        admitted = map(matrix_id_of, await self._host.rooms("matrix"))
        rooms = filter(None, map(self._client.rooms.get, admitted))
        return any(member in room.users for room in rooms)

    async def _deliver(self, batch: Json, since: str | None, unlocked: set[str]) -> None:
        results: list[Event] = []
        joined = self._groups(batch)
        for room_id, update in object_at(batch, "rooms", "join").items():
            # From before the bot's join too: a client makes the room with the first message.
            if room_id not in joined:
                events = object_at(update, "timeline").get("events", [])
                results += await self._timeline.read(room_id, events)
        due = await self._history.due(self._client.rooms)
        for room_id in [*joined, *(due - joined.keys())]:
            timeline = object_at(joined, room_id, "timeline")
            events = timeline.get("events", [])
            start = own_join_end(events, self._client.user_id) if since else len(events)
            if room_id in due:
                last_old = events[start - 1]["event_id"] if start else ""
                token = "" if start else since or batch["next_batch"]
                await self._submit(await self._history.read(room_id, token, last_old))
            if since and not start and timeline.get("limited"):
                async for page in self._gap(room_id, since, timeline["prev_batch"]):
                    await self._submit(await self._read(room_id, page))
            elif room_id not in due and not self._history.awaits_admission(room_id):
                # The bot knows the room, and has no cursor to catch up from.
                if timeline.get("limited"):
                    results.append(JoinsMissed(room_of(room_id)))
                results += await self._timeline.read(room_id, events[:start], old=True)
            results += await self._read(room_id, events[start:])
        # Last, so that a redaction or ban in this batch still stops a waiting message.
        for room_id in unlocked:
            late = await self._timeline.unlock(room_id)
            results += await self._history.after_admitting_commands(
                room_id, late, batch["next_batch"]
            )
        await self._timeline.report_unreadable()
        await self._submit(results)

    async def _read(self, room_id: str, events: Sequence[Json]) -> list[Event]:
        results = await self._timeline.read(room_id, events)
        results = await self._history.after_admitting_commands(room_id, results)
        seen = self._described[room_id]
        # History was hidden and opened again since the last sync. What lies between stays hidden.
        if not seen.hides_history and any(map(hides_history, events)):
            return [replace(seen, hides_history=True), *results, seen]
        return results

    async def _gap(self, room_id: str, start: str, end: str) -> AsyncIterator[Sequence[Json]]:
        """The events that a sync left out, oldest first, a page at a time."""
        while True:
            query = {"dir": "f", "from": start, "to": end, "limit": PAGE_SIZE}
            try:
                page = await self._client.request("GET", "rooms", room_id, "messages", query=query)
            except Refused as error:
                log.warning("Could not catch up in %s: %s", room_id, error)
                await self._submit([JoinsMissed(room_of(room_id))])
                return
            yield page["chunk"]
            if page.get("end", start) == start:
                return
            start = page["end"]

    async def _submit(self, events: Sequence[Event]) -> None:
        in_groups = []
        for event in events:
            if matrix_id_of(event.room) not in self._direct:
                in_groups.append(event)
            elif self._is_call(event):
                self._direct.prefer(matrix_id_of(event.room))
                call = as_direct_call(event)
                self._conversations.start(converse(self._host, call, self._send))
        if in_groups:
            await self._host.submit(in_groups)

    def _is_call(self, event: Event) -> TypeGuard[Message | Command]:
        """Whether a direct room's member says something. Another bot's notice gets no answer."""
        if not isinstance(event, Message | Command):
            return False
        is_notice = isinstance(event, Message) and event.kind is Kind.BOT
        return not is_notice and event.author == self._direct.member_of(matrix_id_of(event.room))
