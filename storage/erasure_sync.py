"""Keeps the erasure log's table and file alike.

An entry is committed to the table with the change itself, and then copied to the file. So no
erasure depends on the file, and a file that is lost or damaged is written again. Every machine
keeps its own file, so any of them can repair a restored backup.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TypeVar

from storage import compaction, erasure_table, installations, tombstones, values
from storage.database import Database, first_format
from storage.erasure_file import Contents, ErasureFile, Line
from storage.erasure_log import Change, Entry, Erasure, Posted, Promoted
from storage.installations import Installation
from storage.session import Session

log = logging.getLogger(__name__)

T = TypeVar("T")
Repeat = Callable[[Session, Change], Awaitable[object]]

_OLD_OFFSET = "erasures-applied"  # formats 0001 and 0002: how much of the file SQLite has applied


class ErasureSync:
    """Its methods raise `OSError` when the file cannot be used."""

    def __init__(self, database: Database, key_file: Path, repeat: Repeat) -> None:
        self.file = ErasureFile(key_file)
        self._database, self._repeat = database, repeat
        self._turn = asyncio.Lock()
        self._own: Installation | None = None  # None until the two have been compared
        self._in_file: set[str] = set()  # the ids of this installation's entries
        self._last: list[erasure_table.Row] = []  # the last row copied, if any

    async def copy_new(self) -> None:
        """Append new entries to the file. If either side changed otherwise, reconcile both."""
        async with self._turn:
            own, self._own = self._own, None  # which stays so after a failure
            async with self._database.read() as session:
                serial = self._last[0][0] if self._last else 0
                rows = await erasure_table.starting_at(session, serial)
            new = [entry for _, entry in rows[len(self._last) :]]
            restored = rows[: len(self._last)] != self._last
            if own and not restored and await self._on_file(lambda: self._append_new(own, new)):
                self._own, self._last = own, rows[-1:]
            else:
                await self._compare(compact=False)

    async def compact(self) -> None:
        async with self._turn:
            self._own = None
            await self._compare(compact=True)

    async def _compare(self, compact: bool) -> None:
        # Read the file first. An entry that only the file has is then a lost one, never a new one.
        contents = await self._on_file(self.file.read)
        async with self._database.write() as session:
            await erasure_table.take_turn(session)
            known = await installations.recognise(session, self._database, contents.openings())
            in_file = contents.entries_of(known.id)
            if await installations.stored(session) is None:
                in_file += await self._inherit(session, known, contents)
            own = await installations.settle(session, self._database, known)
            if own.id != known.id:  # a copy must not withdraw what its original has posted since
                in_file = [
                    entry for entry in in_file if not isinstance(entry.change, Posted | Promoted)
                ]
            in_table = {entry.id: entry for entry in await erasure_table.every(session)}
            both = {entry.id: entry for entry in in_file} | in_table
            needed, repeated, covered = await asyncio.to_thread(compaction.classify, both.values())
            await self._repair(session, [entry for entry in needed if entry.id not in in_table])
            spare = repeated + covered if compact else []
            await erasure_table.remove(session, spare)
            await tombstones.remove_for(session, [each.change for each in covered if compact])
            last = await erasure_table.last(session)
        await self._on_file(lambda: self._rewrite(own, needed, spare))
        self._own, self._last = own, last

    async def _repair(self, session: Session, missing: Sequence[Entry]) -> None:
        if missing:
            log.warning(
                "Repeating %d entries of the erasure log that the database lacks", len(missing)
            )
        for entry in missing:
            await self._repeat(session, entry.change)
        await erasure_table.add(session, missing)

    async def _inherit(
        self, session: Session, own: Installation, contents: Contents
    ) -> list[Entry]:
        """For a database with no installation id yet: the older entries that still apply to it."""
        openings = contents.openings()
        is_new = all(each.id != own.id for each in openings)
        if await first_format(session) not in ("1", "2"):
            former = installations.last_at(own.place, openings)
            if not (is_new and former):
                return []
            log.warning(
                "%s is new, but there was a database here before. To get its data back, stop the"
                " bot and restore a backup",
                self._database.name,
            )
            return [
                entry
                for entry in contents.entries_of(former.id)
                if isinstance(entry.change, Erasure) and entry.change.opted_out
            ]
        offset = int(await values.recall(session, _OLD_OFFSET) or 0)
        applied = [
            line.entry
            for line in contents.old_lines
            # After `migrate-db` the offset says nothing of what PostgreSQL has added since.
            if line.end <= offset and (line.from_sqlite or not self._database.shared)
        ]
        await erasure_table.add(session, applied)
        # Old lines are claimed once, at the upgrade. Any that came later are someone else's.
        return [line.entry for line in contents.old_lines] if is_new else []

    def _append_new(self, own: Installation, entries: Sequence[Entry]) -> bool:
        """False if the file was replaced or cut."""
        added = self.file.read_new()  # by the other processes of this machine
        if added is not None:
            self._in_file |= {entry.id for entry in added.entries_of(own.id)}
            self._append(own, entries)
        return added is not None

    def _rewrite(self, own: Installation, needed: Sequence[Entry], spare: Sequence[Entry]) -> None:
        contents = self.file.read()
        self._in_file = {entry.id for entry in contents.entries_of(own.id)}
        self._append(own, needed)
        if not _is_announced(own, contents.openings()):
            self.file.append([Line(own.id, opened=own)])
        if gone := self._in_file & {entry.id for entry in spare}:
            self.file.remove(own.id, gone)
            self._in_file -= gone

    def _append(self, own: Installation, entries: Sequence[Entry]) -> None:
        self.file.append([Line(own.id, each) for each in entries if each.id not in self._in_file])
        self._in_file |= {entry.id for entry in entries}

    async def _on_file(self, work: Callable[[], T]) -> T:
        def locked() -> T:
            with self.file.locked():
                return work()

        return await asyncio.to_thread(locked)


def _is_announced(own: Installation, openings: Sequence[Installation]) -> bool:
    """Whether the file's latest opening of this installation, or at this place, is `own`."""
    related = [each for each in openings if each.id == own.id or each.place == own.place]
    return related[-1:] == [own]
