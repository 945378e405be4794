"""The erasure log beside the key, where restoring a backup cannot undo it.

Each line is JSON. Installations that share a key share the file, so each line names its own.
"""

import fcntl
import hashlib
import logging
import os
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import orjson
from pydantic import TypeAdapter

from storage.erasure_log import OLD_ENTRY, Entry
from storage.installations import Installation
from storage.keys import sync_folder

log = logging.getLogger(__name__)

# How much of the file's end is compared, to tell an appended file from a replaced one.
_CHECKED_BYTES = 256


@dataclass(frozen=True, slots=True)
class Line:
    """Holds an entry, or tells where the installation's database now is."""

    installation: str
    entry: Entry | None = None
    opened: Installation | None = None


@dataclass(frozen=True, slots=True)
class OldLine:
    """As formats 0001 and 0002 wrote it, without naming an installation."""

    entry: Entry
    end: int  # its offset in the file
    from_sqlite: bool


@dataclass(slots=True)
class Contents:
    lines: list[Line] = field(default_factory=list)
    old_lines: list[OldLine] = field(default_factory=list)

    def entries_of(self, installation: str) -> list[Entry]:
        return [
            each.entry for each in self.lines if each.entry and each.installation == installation
        ]

    def openings(self) -> list[Installation]:
        return [each.opened for each in self.lines if each.opened]


_LINE = TypeAdapter(Line)


class ErasureFile:
    """Its methods block, and raise `OSError`. Hold `locked` around them."""

    def __init__(self, key_file: Path) -> None:
        self.path = key_file.with_name(key_file.name + ".erasures")
        self._seen: tuple[int, int, bytes] | None = None  # inode, size and last bytes

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The lock is on the folder, since compaction replaces the file."""
        folder = os.open(self.path.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)

    def read(self) -> Contents:
        """Makes the file if it is missing."""
        if not self.path.exists():
            self.path.touch(mode=0o600)
            sync_folder(self.path.parent)
        with self.path.open("r+b") as file:  # so that one that cannot be written fails now
            contents = self._parse(file.read())
        self._note_the_end()
        return contents

    def read_new(self) -> Contents | None:
        """What others have added since the last call, or None if the file has changed otherwise."""
        if self._seen is None or not self.path.exists():
            return None
        inode, size, ending = self._seen
        with self.path.open("rb") as file:
            file.seek(size - len(ending))
            if os.fstat(file.fileno()).st_ino != inode or file.read(len(ending)) != ending:
                return None
            contents = self._parse(file.read())
        self._note_the_end()
        return contents

    def append(self, lines: Sequence[Line]) -> None:
        if lines:
            with self.path.open("ab") as file:
                file.writelines(map(_text, lines))
                file.flush()
                os.fsync(file.fileno())
            self._note_the_end()

    def remove(self, installation: str, entry_ids: Collection[str]) -> None:
        data = self.path.read_bytes()
        # Old backups remember an offset in the file, so nothing up to the last old line may move.
        fixed = max((each.end for each in self._parse(data).old_lines), default=0)
        kept = [
            each
            for each in self._parse(data[fixed:]).lines
            if not (each.installation == installation and each.entry and each.entry.id in entry_ids)
        ]
        with tempfile.TemporaryDirectory(dir=self.path.parent) as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                file.writelines([data[:fixed], *map(_text, kept)])
                file.flush()
                os.fsync(file.fileno())
            owner = self.path.stat()
            os.chown(draft, owner.st_uid, owner.st_gid)
            draft.replace(self.path)
        sync_folder(self.path.parent)
        self._note_the_end()

    def _note_the_end(self) -> None:
        with self.path.open("rb") as file:
            status = os.fstat(file.fileno())
            file.seek(max(0, status.st_size - _CHECKED_BYTES))
            self._seen = status.st_ino, status.st_size, file.read(_CHECKED_BYTES)

    def _parse(self, data: bytes) -> Contents:
        contents, end, unreadable = Contents(), -1, 0
        repeats: Counter[bytes] = Counter()
        for text in data.split(b"\n"):
            end += len(text) + 1
            try:
                if b'"installation"' in text[:20]:
                    contents.lines.append(_LINE.validate_json(text))
                elif text:
                    contents.old_lines.append(_old_line(text, end, repeats[text]))
                    repeats[text] += 1
            except ValueError:
                unreadable += 1
        if unreadable:
            log.warning("Skipped %d unfinished or damaged lines of %s", unreadable, self.path)
        return contents


def _text(line: Line) -> bytes:
    # The line feed comes first, so that a line torn by a crash cannot spoil the next.
    return b"\n" + _LINE.dump_json(line, exclude_defaults=True)


def _old_line(text: bytes, end: int, repeats: int) -> OldLine:
    erasure = OLD_ENTRY.validate_json(text)
    given = orjson.loads(text).get("id")
    # One from SQLite has no id and is known by its content, which two removals of a room share.
    made = hashlib.sha256(text).hexdigest()[:24] + (f"-{repeats}" if repeats else "")
    return OldLine(Entry(given or made, erasure), end, from_sqlite=not given)
