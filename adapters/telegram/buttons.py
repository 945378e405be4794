"""Inline keyboards, and the presses that come back from them."""

import asyncio
from dataclasses import replace

import telegram
from telegram import CallbackQuery, Chat, InlineKeyboardButton, InlineKeyboardMarkup

from adapters.clock import clock
from adapters.commands import DIRECT_ACTION, as_command, as_direct_call
from adapters.platform import SendError
from adapters.telegram.connection import Connection
from adapters.telegram.ephemeral import ephemeral_number, latest_part
from adapters.telegram.ids import part_id, room_of
from adapters.telegram.membership import is_member
from adapters.telegram.notes import Notes, hash_of
from adapters.telegram.translation import language_of, topic_of
from engine.events import ButtonPressed, Command
from engine.i18n import N_, _, speaking
from engine.messages import Message
from engine.tasks import Tasks
from engine.views import Post

# A press can be answered only once. This is how long it is held in case the answer is a pop-up.
ALERT_WAIT = 0.5
# Translators: shown in a pop-up. At most 200 characters.
EXPIRED = N_("This button no longer works. Send the command again in the group.")
_ROW_BUTTONS = 6
_ROW_CHARACTERS = 32  # about what a phone shows without cutting labels


class Buttons:
    def __init__(self, connection: Connection, notes: Notes, tasks: Tasks) -> None:
        self._connection = connection
        self._notes = notes
        self._tasks = tasks
        self._unanswered: set[str] = set()

    def keyboard(self, post: Post) -> InlineKeyboardMarkup | None:
        if not post.view.buttons:
            return None
        actions = [button.action for button in post.view.buttons]
        if post.private_to and not actions[0].startswith(DIRECT_ACTION):
            # A press in a direct chat names no room, and an action may fill all 64 bytes that a
            # button holds. Clients can also forge those bytes, so they only point to a note.
            note = {"room": post.room, "lane": post.lane, "actions": actions}
            self._notes.write(f"buttons {post.private_to} {hash_of(note)}", note)
            actions = [f"{hash_of(note)} {index}" for index in range(len(actions))]
        rows: list[list[InlineKeyboardButton]] = []
        for button, action in zip(post.view.buttons, actions, strict=True):
            if not rows or not _has_room(rows[-1], button.label):
                rows.append([])
            rows[-1].append(InlineKeyboardButton(button.label, callback_data=action))
        return InlineKeyboardMarkup(rows)

    async def pressed(self, query: CallbackQuery) -> ButtonPressed | None:
        self._unanswered.add(query.id)
        press = await self._translate(query)
        language = language_of(query.from_user)
        if press is None:
            with speaking(language):
                self._tasks.start(self.answer(query.id, _(EXPIRED)))
            return None
        self._tasks.start(self._answer_soon(query.id))
        return replace(press, language=language)

    def direct_call(self, query: CallbackQuery) -> Command | None:
        """The call that the button stands for, if it is one for choosing a room."""
        chat, action = query.message.chat if query.message else None, query.data or ""
        if chat is None or chat.type != Chat.PRIVATE or not action.startswith(DIRECT_ACTION):
            return None
        self._unanswered.add(query.id)
        self._tasks.start(self.answer(query.id))
        member, room = str(query.from_user.id), room_of(chat.id)
        typed = Message(query.id, clock.at_latest(), member, "", action, room=room)
        return replace(as_direct_call(as_command(typed)), language=language_of(query.from_user))

    async def answer(self, handle: str, alert: str | None = None) -> bool:
        """Stop the button's spinner. False if that was done before, or is too late."""
        if handle not in self._unanswered:
            return False
        self._unanswered.remove(handle)
        try:
            await self._connection.call(
                lambda bot: bot.answer_callback_query(handle, alert, show_alert=bool(alert))
            )
        except SendError:
            return False
        return True

    async def _answer_soon(self, handle: str) -> None:
        await asyncio.sleep(ALERT_WAIT)
        await self.answer(handle)

    async def _translate(self, query: CallbackQuery) -> ButtonPressed | None:
        message, member = query.message, str(query.from_user.id)
        if message is None or not query.data:
            return None
        number = ephemeral_number(message)
        if message.chat.type == Chat.PRIVATE or number is not None:
            origin = await self._private_origin(member, query.data)
            if origin is None:
                return None
            room, lane, action = origin
        else:
            room, action = room_of(message.chat.id), query.data
            lane = topic_of(message) if isinstance(message, telegram.Message) else ""
        post = part_id(room, message.chat.id, message.message_id)
        if number is not None:
            post = latest_part(self._notes, message.chat.id, query.from_user.id, number) or ""
        # Telegram does not say when a button was pressed.
        now = clock.at_latest()
        return ButtonPressed(room, query.id, now, member, post, action, lane, handle=query.id)

    async def _private_origin(self, member: str, data: str) -> tuple[str, str, str] | None:
        name, _, index = data.partition(" ")
        note = self._notes.read(f"buttons {member} {name}")
        if note is None:
            return None
        actions = {str(number): action for number, action in enumerate(note["actions"])}
        try:
            # A direct chat outlives membership, and must not stay a window on the group.
            allowed = index in actions and await is_member(self._connection, note["room"], member)
        except SendError:
            return None
        return (note["room"], note["lane"], actions[index]) if allowed else None


def _has_room(row: list[InlineKeyboardButton], label: str) -> bool:
    characters = sum(len(button.text) for button in row) + len(label)
    return len(row) < _ROW_BUTTONS and characters <= _ROW_CHARACTERS
