"""Erases messages, and logs each erasure so that it can be repeated on a restored backup."""

import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import TypeVar

from adapters.clock import machine_time
from bot.core.schedule import Clock
from engine.errors import UserError
from storage import (
    compaction,
    erasing,
    erasure_table,
    faq,
    promotions,
    restoring,
    rooms,
    sent_posts,
    tombstones,
)
from storage.database import Database, StorageUnavailable
from storage.erasure_log import Change, Erasure, FaqRemoval, Posted, Promoted
from storage.erasure_sync import ErasureSync
from storage.rooms import Room
from storage.session import Session

log = logging.getLogger(__name__)

T = TypeVar("T")

_COMPACT_EVERY = timedelta(days=1)


class _TooLarge(Exception):
    def __init__(self, erasure: Erasure, last: int) -> None:
        self.erasure, self.last = erasure, last


class Eraser:
    def __init__(
        self,
        database: Database,
        key_file: Path,
        clock: Clock,
        forget: Callable[[Collection[int]], None] = lambda room_keys: None,
    ) -> None:
        """`forget` empties the caches of the rooms that lost messages."""
        self._database, self._clock, self._forget = database, clock, forget
        self._sync = ErasureSync(database, key_file, self._repeat)
        self._gone_early: Counter[str] = Counter()  # by scope
        self._compacted: datetime | None = None
        self._file_failure: str | None = None

    async def start(self) -> None:
        """Returns once the database holds nothing that the erasure log says was erased."""
        try:
            await self._sync.copy_new()
        except OSError as error:
            raise UserError(self._describe(error)) from None

    async def around(self, transaction: Callable[[], Awaitable[T]]) -> T:
        """Run a transaction that may call `erase`.

        A large erasure would keep all other writers waiting. So the transaction is rolled back,
        the messages go in steps, and it is run again to erase the rest and log it.
        """
        while True:
            try:
                return await transaction()
            except _TooLarge as large:
                await self._erase_in_steps(large.erasure, large.last)

    async def erase(self, session: Session, erasure: Erasure, last: int = 0) -> int:
        """Return how many messages went. Wake the courier after the commit.

        `last` is the number of a message that the transaction needs if it is run again.
        """
        erasure = await _with_rooms(session, erasure)
        if await erasing.is_large(session, erasure):
            raise _TooLarge(erasure, last)
        count = self._gone_early.pop(erasure.scope, 0) + await self._apply(session, erasure)
        await self.record(session, erasure)
        return count

    async def remove_faq(self, session: Session, room: Room, entry_ids: Collection[str]) -> None:
        """Wake the courier after the commit."""
        if entry_ids:
            await faq.remove(session, entry_ids)
            await self.record(session, FaqRemoval(room.id, tuple(entry_ids)))
            self._forget({room.key})

    async def record(self, session: Session, change: Change) -> None:
        """Log a change that this transaction makes, so that it is repeated after a restore."""
        await erasure_table.record(session, change, self._clock())
        if self.flush not in session.after_commit:
            session.after_commit.append(self.flush)

    async def catch_up(self) -> None:
        """Bring the log's file up to date. Erasures take effect even while that fails."""
        await self._tolerating_the_file(self._sync.copy_new())

    async def flush(self) -> None:
        """`catch_up` for work that is committed, and so must not seem to fail."""
        try:
            await self.catch_up()
        except StorageUnavailable as error:
            log.warning("The erasure log will be copied later: %s", error)

    async def compact(self, cutoffs: Mapping[str, datetime]) -> None:
        """Bound the log and the tombstones, once a day. See `compaction.summaries`."""
        if self._compacted and self._clock() < self._compacted + _COMPACT_EVERY:
            return
        async with self._database.read() as session:
            entries = await erasure_table.every(session) if cutoffs else []
        for summary in compaction.summaries(compaction.classify(entries).needed, cutoffs):
            async with self._database.write(summary.scope) as session:
                # Its messages have expired here already.
                await tombstones.add_for(session, summary)
                await self.record(session, await _with_rooms(session, summary))
        await self._tolerating_the_file(self._sync.compact())
        self._compacted = self._clock()

    async def _repeat(self, session: Session, change: Change) -> None:
        if isinstance(change, Erasure):
            await self._apply(session, change)
        elif isinstance(change, Posted):
            await sent_posts.repeat(session, change)
        elif isinstance(change, Promoted):
            await promotions.repeat(session, change)
        elif isinstance(change, FaqRemoval):
            await faq.remove(session, change.entries)
        else:
            await restoring.repeat(session, change)

    async def _apply(self, session: Session, erasure: Erasure) -> int:
        counts = await erasing.apply(session, erasure)
        self._forget({room for room, count in counts.items() if count})
        return sum(counts.values())

    async def _erase_in_steps(self, erasure: Erasure, last: int) -> None:
        async with self._database.read() as session:
            steps = await erasing.steps(session, erasure)
        for room, numbers in steps:
            async with self._database.write(room.id) as session:
                count = await erasing.apply_to(session, erasure, room, numbers, last)
                self._forget({room.key})
            self._gone_early[erasure.scope] += count

    async def _tolerating_the_file(self, work: Awaitable[None]) -> None:
        failure = None
        try:
            await work
        except OSError as error:
            if (failure := self._describe(error)) != self._file_failure:
                log.error("%s. Until then, a restored backup would miss new erasures", failure)
        self._file_failure = failure

    def _describe(self, error: OSError) -> str:
        cause = f"cannot write {self._sync.file.path}, the erasure log: {error.strerror}"
        return f"{cause}; make it and the key's folder writable"


async def _with_rooms(session: Session, erasure: Erasure) -> Erasure:
    if erasure.rooms:
        return erasure
    affected = await rooms.within(session, erasure.scope)
    return replace(erasure, rooms=tuple(room.id for room in affected))


async def open_eraser(database: Database, key_file: Path) -> Eraser:
    """A started eraser for a process that has no caches to empty."""
    eraser = Eraser(database, key_file, machine_time)
    await eraser.start()
    return eraser
