"""What a file tells of who was there, for a room that hides its history from newcomers."""

from collections.abc import Iterable
from datetime import datetime

from adapters.exports.chat import Origin
from engine.messages import Message
from storage import members, rooms
from storage.columns import TICK
from storage.rooms import Room
from storage.session import Session


class Presence:
    """A member counts as present from their first message, unless a notice says otherwise."""

    def __init__(self, origin: Origin, chat: Iterable[Message]) -> None:
        self._hidden_until = origin.hidden_until
        in_order = sorted(origin.member_notices)
        by_name = {each.name: each for each in in_order if each.name}
        self._last_notices = {each.member: each for each in in_order if each.member}
        self._spoke_again: dict[str, datetime] = {}  # for the first time after that notice
        self._newest: datetime | None = None
        for message in chat:
            self._newest = max(message.time, self._newest or message.time)
            notices = (self._last_notices.get(message.author), by_name.get(message.name))
            if notice := max(filter(None, notices), default=None):
                self._last_notices[message.author] = notice
                if message.time > notice.time:
                    self._spoke_again.setdefault(message.author, message.time)

    async def store(self, session: Session, room: Room) -> None:
        if self._newest is None:
            return
        if self._hidden_until:
            await rooms.hide_until(session, room, min(self._hidden_until, self._newest + TICK))
        tracked = await members.track_after_import(session, room, self._newest)
        for member, notice in self._last_notices.items():
            # Two members can share a name, so a notice without an id proves nobody present.
            proven = notice.joined and (notice.member or notice.time >= tracked)
            time = notice.time if proven else min(self._spoke_again.get(member, tracked), tracked)
            await members.note_return(session, room, session.cipher.hash(member), time)
