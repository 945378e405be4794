"""Hands updates to the host, whether they were polled for or pushed."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from telegram import Chat, Update, User

from adapters.clock import clock
from adapters.direct import Send, converse
from adapters.platform import Host
from adapters.telegram.buttons import Buttons
from adapters.telegram.ephemeral import ephemeral_number
from adapters.telegram.ids import NAME, room_of
from adapters.telegram.lanes import Lanes
from adapters.telegram.notices import Notices
from adapters.telegram.outages import Outages
from adapters.telegram.rooms import Rooms
from adapters.telegram.seen import SeenMessages
from adapters.telegram.topics import Topics
from adapters.telegram.translation import Translator, language_of
from engine.events import Command, Event, RoomMoved, RoomRemoved, RoomSeen
from engine.tasks import Tasks

log = logging.getLogger(__name__)


class Intake:
    """The state of one connection. Each run of the platform makes a new one."""

    def __init__(
        self,
        host: Host,
        me: User,
        topics: Topics,
        rooms: Rooms,
        buttons: Buttons,
        notices: Notices,
        tasks: Tasks,
        send: Send,
    ) -> None:
        self.me = me
        self.live = False  # the backlog is worked off, so updates come as they happen
        self.seen_messages = SeenMessages(host)
        self.outages = Outages(host)
        self._host = host
        self._topics = topics
        self._rooms = rooms
        self._buttons = buttons
        self._notices = notices
        self._tasks = tasks
        self._send = send
        self._translator = Translator(me)
        self._lanes = Lanes(host)
        self._announced: dict[str, RoomSeen] = {}

    async def take(self, payloads: Sequence[dict[str, Any]]) -> None:
        """Returns once the host has committed the updates. If it raises, take them again."""
        updates = [update for payload in payloads if (update := _parse(payload))]
        if dates := [update.message.date for update in updates if update.message]:
            clock.witness(NAME, max(dates), self.live)
        # After downtime one batch holds many unknown groups: ask about them all at once.
        groups = {chat.id: chat for update in updates if (chat := _group(update))}
        urgent = {chat.id for each in updates if (chat := _group(each)) and _needs_setting(each)}
        await asyncio.gather(*(self._describe(chat, chat.id in urgent) for chat in groups.values()))
        events: list[Event] = []
        for update in updates:
            events += await self._events(update)
        await self.submit(events)
        for update in updates:
            self._follow_up(update)

    async def submit(self, events: Sequence[Event]) -> None:
        """Passes on all but those `RoomSeen` that would tell the host nothing new."""
        changes: dict[str, RoomSeen | None] = {}
        news = []
        for event in events:
            if isinstance(event, RoomSeen):
                if changes.get(event.room, self._announced.get(event.room)) == event:
                    continue
                changes[event.room] = event
            elif isinstance(event, RoomRemoved | RoomMoved):
                changes[event.room] = None
            news.append(event)
        if news:
            await self._host.submit(news)
        # Remembered only after the commit, so that a failed attempt announces its rooms again.
        for room, seen in changes.items():
            if seen is None:
                self._announced.pop(room, None)
                self._rooms.forget(room)
                await self.seen_messages.forget(room)
                continue
            if room not in self._announced:
                self._check_sight(room, None, seen.language)
            self._announced[room] = seen

    async def _events(self, update: Update) -> list[Event]:
        query = update.callback_query
        if query and (call := self._buttons.direct_call(query)):
            self._converse(call)
            return []
        press = await self._buttons.pressed(query) if query else None
        events: list[Event] = [press] if press else []
        group = _group(update)
        if group is None:
            return events
        room = room_of(group.id)
        if ending := self._translator.ending(update):
            # Announcing a room that has ended would bring it back.
            return [ending] if ending.room == room else [ending, await self._describe(group)]
        if update.my_chat_member:
            # New rights may let the bot see the history setting.
            self._rooms.forget(room)
        number = ephemeral_number(update.message or update.edited_message)
        if number is not None:
            return [await self._describe(group), *self._translator.ephemeral(update, number)]
        lane = ""
        if update.message:
            await self.seen_messages.add(room, update.message.id)
            await self._topics.see(update.message)
            lane = await self._lanes.of(update.message)
        try:
            events += self._translator.events(update, lane)
        except Exception as error:
            _skip(error)
        seen = await self._describe(group)
        return [replace(seen, language=_language_of_adder(update, self.me)), *events]

    async def _describe(self, group: Chat, fresh: bool = False) -> RoomSeen:
        return await self._rooms.describe(group, self.me.id, fresh)

    def _follow_up(self, update: Update) -> None:
        if update.message and update.message.chat.type == Chat.PRIVATE:
            self._converse(self._translator.direct_call(update))
        if (change := update.my_chat_member) and _group(update):
            language = _language_of_adder(update, self.me)
            self._check_sight(room_of(change.chat.id), change.new_chat_member.status, language)

    def _converse(self, call: Command | None) -> None:
        if call:
            self._tasks.start(converse(self._host, call, self._send))

    def _check_sight(self, room: str, status: str | None, language: str) -> None:
        self._tasks.start(self._notices.warn_if_blind(self._host, self.me, room, status, language))


def _parse(payload: dict[str, Any]) -> Update | None:
    try:
        return Update.de_json(payload)
    except Exception as error:
        _skip(error)
        return None


def _skip(error: Exception) -> None:
    """An update that cannot be read would come back for ever, and hold up every room."""
    log.warning("Skipped a Telegram update that could not be read: %s", type(error).__name__)


def _language_of_adder(update: Update, me: User) -> str:
    """Empty for an update that does not add the bot. Either of these two may come first."""
    added = update.my_chat_member or (update.message and me in update.message.new_chat_members)
    return language_of(update.effective_user) if added else ""


def _needs_setting(update: Update) -> bool:
    """Whether the group's history setting decides what follows from this update."""
    message = update.message
    called = message and (message.new_chat_members or (message.text or "").startswith("/"))
    return bool(called or update.chat_member or update.callback_query)


def _group(update: Update) -> Chat | None:
    chat = update.effective_chat
    return chat if chat and chat.type in (Chat.GROUP, Chat.SUPERGROUP) else None
