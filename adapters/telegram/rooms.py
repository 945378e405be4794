"""What the bot knows of each group: its title, its public name, and who can read its past."""

from dataclasses import dataclass
from time import monotonic
from typing import Any

from telegram import Chat, ChatMember

from adapters.platform import SendError
from adapters.telegram.connection import Connection
from adapters.telegram.ids import room_of
from engine.events import RoomSeen

# No update tells of a change to the history setting, so it is asked for at each join and each
# command, and otherwise after this long.
HISTORY_LIFETIME = 600
_TIMEOUTS: dict[str, Any] = {"read_timeout": 2, "connect_timeout": 2}  # updates wait meanwhile


@dataclass(frozen=True, slots=True)
class _History:
    hidden: bool
    expires: float


class Rooms:
    def __init__(self, connection: Connection) -> None:
        self.usernames: dict[str, str] = {}  # of the public rooms
        self._connection = connection
        self._histories: dict[str, _History] = {}
        self._administered: set[str] = set()  # an update tells when that ends

    async def describe(self, chat: Chat, me: int, fresh: bool = False) -> RoomSeen:
        """`me` is the bot's id. With `fresh`, an earlier answer from Telegram will not do."""
        room = room_of(chat.id)
        if chat.username:
            self.usernames[room] = chat.username
        else:
            self.usernames.pop(room, None)
        return RoomSeen(room, room, chat.title or "", await self._hides_history(chat, me, fresh))

    def forget(self, room: str) -> None:
        self.usernames.pop(room, None)
        self._histories.pop(room, None)
        self._administered.discard(room)

    async def _hides_history(self, chat: Chat, me: int, fresh: bool) -> bool:
        if chat.type == Chat.GROUP:
            return True
        if chat.username or chat.is_forum:
            return False
        room = room_of(chat.id)
        known = self._histories.get(room)
        if fresh or known is None or known.expires < monotonic():
            try:
                hidden = not await self._shows_history(chat.id, me)
            except SendError:
                hidden = True
            known = self._histories[room] = _History(hidden, monotonic() + HISTORY_LIFETIME)
        return known.hidden

    async def _shows_history(self, chat: int, me: int) -> bool:
        call, room = self._connection.call, room_of(chat)
        full = await call(lambda bot: bot.get_chat(chat, **_TIMEOUTS))
        # A channel's discussion group cannot hide its history.
        if full.linked_chat_id or not full.has_visible_history:
            return bool(full.linked_chat_id)
        # A bot that is no admin may be told that the history is visible when it is not.
        if room not in self._administered:
            own = await call(lambda bot: bot.get_chat_member(chat, me, **_TIMEOUTS))
            if own.status == ChatMember.ADMINISTRATOR:
                self._administered.add(room)
        return room in self._administered
