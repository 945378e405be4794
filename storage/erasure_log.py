"""The record of erasures. It lies beside the key, where restoring a backup cannot undo it."""

import fcntl
import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from storage.keys import sync_folder

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Erasure:
    """Which messages must go. With no `ids`, `member`, `lane` or `through`: all of them."""

    scope: str  # a room's or a group's id
    rooms: tuple[str, ...] = ()  # the scope's rooms at the time
    ids: tuple[str, ...] = ()
    member: str | None = None  # a digest
    lane: str | None = None
    through: datetime | None = None  # spare what was sent later
    bar_before: datetime | None = None  # refuse what was sent earlier, should it arrive again
    opted_out: datetime | None = None
    removed: bool = False  # the bot has left, so the rooms go too
    id: str = ""  # tells machines that share a database whether they have it


_LINE = TypeAdapter(Erasure)


def to_line(erasure: Erasure) -> bytes:
    return _LINE.dump_json(erasure, exclude_defaults=True)


def from_line(line: bytes) -> Erasure:
    erasure = _LINE.validate_json(line)
    # One that was made on SQLite is known by its content.
    return erasure if erasure.id else replace(erasure, id=hashlib.sha256(line).hexdigest()[:24])


class ErasureLog:
    """One line of JSON for each erasure. Its methods block."""

    def __init__(self, key_file: Path) -> None:
        self.path = key_file.with_name(key_file.name + ".erasures")

    def create(self) -> None:
        self.path.touch(mode=0o600)
        sync_folder(self.path.parent)

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self.path.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def append(self, *erasures: Erasure) -> int:
        """Return where they end."""
        with self.path.open("ab") as file:
            # The line feed comes first, so that a line torn by a crash cannot spoil the next.
            file.writelines(b"\n" + to_line(erasure) for erasure in erasures)
            file.flush()
            os.fsync(file.fileno())
            return file.tell()

    def read(self, start: int) -> tuple[list[Erasure], int]:
        """The erasures from byte `start` on, and where they end."""
        with self.path.open("rb") as file:
            file.seek(start)
            lines = file.read().splitlines()
            end = file.seek(0, os.SEEK_END)
        if end < start:
            log.warning("%s has lost entries; older backups may hold erased messages", self.path)
        erasures = []
        for line in filter(None, lines):
            try:
                erasures.append(from_line(line))
            except ValidationError:
                log.warning("skipped an unfinished line of %s", self.path)
        return erasures, end
