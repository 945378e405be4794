"""What the bot knows of each group: its title, its public name, and who can read its past."""

from dataclasses import dataclass
from time import monotonic

from telegram import Chat

from adapters.platform import SendError
from adapters.telegram.connection import Connection
from adapters.telegram.ids import room_of
from engine.events import RoomSeen

# No update tells of a change to the history setting, so it is asked for again after this long.
HISTORY_LIFETIME = 600


@dataclass(frozen=True, slots=True)
class _History:
    hidden: bool
    expires: float


class Rooms:
    def __init__(self, connection: Connection) -> None:
        self.usernames: dict[str, str] = {}  # of the public rooms
        self._connection = connection
        self._histories: dict[str, _History] = {}

    async def describe(self, chat: Chat) -> RoomSeen:
        room = room_of(chat.id)
        if chat.username:
            self.usernames[room] = chat.username
        else:
            self.usernames.pop(room, None)
        return RoomSeen(room, room, chat.title or "", await self._hides_history(chat))

    def forget(self, room: str) -> None:
        self.usernames.pop(room, None)
        self._histories.pop(room, None)

    async def _hides_history(self, chat: Chat) -> bool:
        if chat.type == Chat.GROUP:
            return True
        if chat.username or chat.is_forum:
            return False
        room = room_of(chat.id)
        known = self._histories.get(room)
        if known is None or known.expires < monotonic():
            try:
                # Updates wait for this answer, hence the short patience.
                full = await self._connection.call(
                    lambda bot: bot.get_chat(chat.id, read_timeout=2, connect_timeout=2)
                )
                # Telegram tells only admins of the setting; any other bot assumes the worst.
                hidden = not (full.has_visible_history or full.linked_chat_id)
            except SendError:
                hidden = known.hidden if known else True
            known = self._histories[room] = _History(hidden, monotonic() + HISTORY_LIFETIME)
        return known.hidden
