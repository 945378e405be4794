"""Each lane's linker. The recently used stay in memory; any other is rebuilt from storage."""

import asyncio
import logging
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from cachetools import LRUCache

from engine.links.linker import Linker, link_lanes
from engine.links.model import LinkModel
from engine.links.published.catalog import load_method
from engine.links.published.linker import start_linker
from engine.links.recent_rows import RecentRows
from engine.links.settings import WINDOW
from engine.messages import Link, Message
from storage import messages
from storage.rooms import Room
from storage.session import Session

log = logging.getLogger(__name__)

T = TypeVar("T")
LaneKey = tuple[int, str]  # the room's key, and the lane
History = list[tuple[Message, Link]]


@dataclass(slots=True)
class LaneBatch:
    room: Room
    lane: str
    linker: str  # the room's setting
    messages: list[Message]


class _Warm(NamedTuple):
    name: str
    linker: Linker


class Lanes:
    """Used only inside a write transaction, so that a linker and its rows change together."""

    def __init__(self, model: LinkModel, capacity: int) -> None:
        self._model = model
        self._warm: LRUCache[LaneKey, _Warm] = LRUCache(capacity)
        self._used: set[LaneKey] = set()
        # Always the same thread: the allocator keeps a pool for each, and linkers that were made
        # on many would leave every one of those pools as large as the whole cache.
        self._thread = ThreadPoolExecutor(1, "linker")

    def __len__(self) -> int:
        return len(self._warm)

    def version(self, linker: str) -> str:
        return (load_method(linker) or self._model).version

    async def link(
        self, session: Session, batches: Mapping[LaneKey, LaneBatch]
    ) -> dict[LaneKey, list[Link]]:
        """If the links are then not committed, the caller must `drop` their rooms."""
        warm = {key: self._warm.pop(key) for key in batches if key in self._warm}
        warm = {key: kept for key, kept in warm.items() if kept.name == batches[key].linker}
        cold = {
            key: await self.history(session, batches[key]) for key in batches.keys() - warm.keys()
        }

        def work() -> list[list[Link]]:
            for key, history in cold.items():
                name = batches[key].linker
                warm[key] = _Warm(name, self._start(name, history))
            return link_lanes(
                [(warm[key].linker, batch.messages) for key, batch in batches.items()]
            )

        try:
            links = await self._off_loop(work)
        except Exception:
            log.exception("The linker failed on a batch, which is now linked message by message")
            return {
                key: await self._off_loop(
                    self._one_by_one, await self.history(session, batch), batch
                )
                for key, batch in batches.items()
            }
        if self._warm.maxsize:  # a cache of size zero refuses entries
            self._warm.update(warm)
        self._used = (self._used | warm.keys()) & self._warm.keys()
        return dict(zip(batches, links, strict=True))

    async def history(self, session: Session, batch: LaneBatch) -> History:
        if not batch.room.last_number:
            return []
        window = await messages.latest(
            session, batch.room, WINDOW, lane=batch.lane, on_arrival=True
        )
        return [(stored.message, stored.link) for stored in window]

    def recent(self, key: LaneKey) -> RecentRows:
        """Its linker's rows, or none while the lane is being linked. It needs no transaction."""
        return self._warm[key].linker.recent if key in self._warm else RecentRows()

    def drop(self, room_keys: Collection[int]) -> None:
        for key in [key for key in self._warm if key[0] in room_keys]:
            del self._warm[key]

    def drop_idle(self) -> None:
        """Let go of the lanes that were not used since the last call."""
        for key in self._warm.keys() - self._used:
            del self._warm[key]
        self._used.clear()

    async def _off_loop(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    def _start(self, linker: str, history: History) -> Linker:
        return start_linker(self._model, load_method(linker), history)

    def _one_by_one(self, history: History, batch: LaneBatch) -> list[Link]:
        """A message that breaks the linker keeps its native reply, and is left out as context."""
        try:
            self._start(batch.linker, history)
        except Exception:
            history = [pair for pair in history if self._try(batch.linker, [], pair[0])]
        links = []
        for message in batch.messages:
            if link := self._try(batch.linker, history, message):
                history.append((message, link))
            links.append(link or Link.unguessed(message))
        return links

    def _try(self, linker: str, history: History, message: Message) -> Link | None:
        try:
            return self._start(linker, history).link([message])[0]
        except Exception:
            return None
