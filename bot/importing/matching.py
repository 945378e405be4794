"""Recognises stored messages by their time and author, where a file's ids are not the bot's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from engine.messages import Message
from storage import history
from storage.history import Trace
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
        """Each message with its stored twin's id, or one that no live message will ever have."""
        times = [message.time for message in batch]
        by_second = defaultdict(list)
        for trace in await history.traces(
            session, room, min(times) - _SECOND, max(times) + _SECOND
        ):
            by_second[int(trace.time.timestamp())].append(trace)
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

    def _twin(self, traces: Sequence[Trace], own: str, author: str) -> str:
        free = [trace for trace in traces if trace.id not in self._claimed]
        likeliest_first = (
            [trace for trace in free if trace.id == own]
            or [trace for trace in free if trace.author == author]
            # A gap has no author, and might be what is left of this very message.
            or [trace for trace in free if trace.author is None or not self._known_authors]
        )
        return likeliest_first[0].id if likeliest_first else own
