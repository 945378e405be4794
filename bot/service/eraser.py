"""Erases on request, and keeps a record with which a restored backup is erased again."""

import asyncio
import secrets
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol, TypeVar

from engine.errors import UserError
from storage import erasing, erasure_table, rooms, values
from storage.database import Database, StorageUnavailable
from storage.erasure_log import Erasure, ErasureLog
from storage.session import Session

T = TypeVar("T")

# How much of the ledger this database has seen. In a restored backup, that is less than all.
_APPLIED = "erasures-applied"
_PAGE = 5_000


class Memory(Protocol):
    """Holds something that was derived from rooms' messages."""

    def drop(self, room_keys: Collection[int]) -> None: ...


class _TooLarge(Exception):
    def __init__(self, erasure: Erasure, last: int) -> None:
        self.erasure, self.last = erasure, last


class Eraser(ABC):
    def __init__(self, database: Database, ledger: ErasureLog, memories: Sequence[Memory]) -> None:
        self._database = database
        self._ledger = ledger
        self._memories = memories
        self._gone_early: Counter[str] = Counter()  # by scope

    async def around(self, transaction: Callable[[], Awaitable[T]]) -> T:
        """Run a transaction that may call `erase`.

        A large erasure would keep all other writers waiting. So the transaction is rolled back,
        the messages go in steps, and it is run again to erase the rest and make the record.
        """
        while True:
            try:
                return await transaction()
            except _TooLarge as large:
                await self._thin_out(large.erasure, large.last)

    async def erase(self, session: Session, erasure: Erasure, last: int = 0) -> int:
        """Return how many messages went. Wake the courier after the commit.

        `last` is the number of a message that the transaction needs if it is run again.
        """
        if not erasure.rooms:
            affected = await rooms.within(session, erasure.scope)
            erasure = replace(erasure, rooms=tuple(room.id for room in affected))
        if await erasing.is_large(session, erasure):
            raise _TooLarge(erasure, last)
        early = self._gone_early.pop(erasure.scope, 0)
        return early + await self._record_and_apply(session, erasure)

    def forget(self, room_keys: Collection[int]) -> None:
        for memory in self._memories:
            memory.drop(room_keys)

    @abstractmethod
    async def catch_up(self) -> None:
        """Repeat the recorded erasures that the database lacks."""

    @abstractmethod
    async def _record_and_apply(self, session: Session, erasure: Erasure) -> int: ...

    async def _apply(self, session: Session, erasure: Erasure) -> int:
        counts = await erasing.apply(session, erasure)
        self.forget({room for room, count in counts.items() if count})
        return sum(counts.values())

    async def _thin_out(self, erasure: Erasure, last: int) -> None:
        async with self._database.read() as session:
            steps = await erasing.steps(session, erasure)
        for room, numbers in steps:
            async with self._database.write(room.id) as session:
                count = await erasing.apply_to(session, erasure, room, numbers, last)
                self.forget({room.key})
            self._gone_early[erasure.scope] += count

    async def _on_ledger(self, work: Callable[..., T], *arguments: object) -> T:
        try:
            return await asyncio.to_thread(work, *arguments)
        except OSError as error:
            raise StorageUnavailable(f"{self._ledger.path}: {error.strerror}") from error


class _LocalEraser(Eraser):
    """On one machine: first in the ledger, then in the database."""

    async def catch_up(self) -> None:
        async with self._database.write() as session:
            await self._apply_the_rest(session)

    async def _record_and_apply(self, session: Session, erasure: Erasure) -> int:
        await self._on_ledger(self._ledger.append, erasure)
        return await self._apply_the_rest(session)

    async def _apply_the_rest(self, session: Session) -> int:
        start = int(await values.recall(session, _APPLIED) or 0)
        erasures, end = await self._on_ledger(self._ledger.read, start)
        total = sum([await self._apply(session, erasure) for erasure in erasures])
        if end != start:
            await values.keep(session, _APPLIED, str(end))
        return total


class _SharedEraser(Eraser):
    """On several: first in the database, whose log every process copies to its own ledger.

    So any one machine can repair a restored backup. A ledger holds only what was committed: an
    attempt that another worker has since completed would, repeated late, take newer messages.
    """

    _compared: bool  # whether the database is known to have all that the ledger has

    def __init__(self, database: Database, ledger: ErasureLog, memories: Sequence[Memory]) -> None:
        super().__init__(database, ledger, memories)
        self._turn = asyncio.Lock()
        self._start_over()

    async def catch_up(self) -> None:
        async with self._turn:
            while await self._copy_a_page():
                pass
            if not self._compared:
                await self._repair()
                self._compared = True

    async def _record_and_apply(self, session: Session, erasure: Erasure) -> int:
        count = await self._apply(session, erasure)
        await erasure_table.add(session, [replace(erasure, id=secrets.token_hex(12))])
        session.after_commit.append(self.catch_up)
        return count

    def _start_over(self) -> None:
        self._compared = False
        self._latest: list[erasure_table.Logged] = []  # the last entry copied, if any
        self._end = 0  # of what was read of the ledger
        self._unmatched: dict[str, Erasure] = {}  # in the ledger, and not yet seen in the log

    async def _copy_a_page(self) -> bool:
        """False when nothing was left."""
        serial = self._latest[0][0] if self._latest else 0
        async with self._database.read() as session:
            page = await erasure_table.starting_at(session, serial, _PAGE)
        known, new = page[: len(self._latest)], page[len(self._latest) :]
        if known != self._latest:  # the database was restored under us
            self._start_over()
            return True
        if new or not self._compared:
            await self._on_ledger(self._copy, [erasure for _, erasure in new])
        self._latest = page[-1:]
        return bool(new)

    def _copy(self, logged: Sequence[Erasure]) -> None:
        with self._ledger.locked():  # the processes of one machine share the file
            read, self._end = self._ledger.read(self._end)
            self._unmatched |= {erasure.id: erasure for erasure in read}
            missing = [each for each in logged if not self._unmatched.pop(each.id, None)]
            if missing:
                self._end = self._ledger.append(*missing)

    async def _repair(self) -> None:
        if not self._unmatched:
            return
        async with self._database.write() as session:
            await session.take_turn("erasures")
            for erasure in self._unmatched.values():
                if not await erasure_table.holds(session, erasure):
                    await self._apply(session, erasure)
                    await erasure_table.add(session, [erasure])


async def open_eraser(database: Database, key_file: Path, *memories: Memory) -> Eraser:
    """Returns once the database holds nothing that the record says was erased."""
    ledger = ErasureLog(key_file)
    try:
        ledger.create()
    except OSError as error:
        cause = f"cannot write {ledger.path}, the record of erasures: {error.strerror}"
        raise UserError(f"{cause}; make the key's folder writable") from None
    eraser = (_SharedEraser if database.shared else _LocalEraser)(database, ledger, memories)
    await eraser.catch_up()
    return eraser
