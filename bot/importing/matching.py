"""Recognises stored messages by their time and author, where a file's ids are not the bot's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from engine.messages import Message
from storage import history
from storage.history import Header
from storage.rooms import Room
from storage.session import Session

_SECOND = timedelta(seconds=1)


class Matcher:
    def __init__(self, known_authors: bool) -> None:
        self._known_authors = known_authors
        self._stored_ids: dict[str, str] = {}  # by the file's id
        self._claimed: set[str] = set()  # an album is several messages in one second

    async def renamed(
        self, session: Session, room: Room, batch: Sequence[Message]
    ) -> list[Message]:
        """Give each message the id of its stored copy, or one that no live message can have."""
        times = [message.time for message in batch]
        by_second = defaultdict(list)
        for header in await history.headers(
            session, room, min(times) - _SECOND, max(times) + _SECOND
        ):
            by_second[int(header.time.timestamp())].append(header)
        renamed = []
        for message in batch:
            second = int(message.time.timestamp())
            own = f"import:{second}:{message.id}"
            name = self._twin(by_second[second], own, session.cipher.hash(message.author))
            self._claimed.add(name)
            self._stored_ids[message.id] = name
            parent = self._stored_ids.get(message.reply_to or "")
            renamed.append(replace(message, id=name, reply_to=parent))
        return renamed

    def _twin(self, headers: Sequence[Header], own: str, author: str) -> str:
        free = [header for header in headers if header.id not in self._claimed]
        likeliest_first = (
            [header for header in free if header.id == own]
            or [header for header in free if header.author == author]
            # A gap has no author, and might be what is left of this very message.
            or [header for header in free if header.author is None or not self._known_authors]
        )
        return likeliest_first[0].id if likeliest_first else own
