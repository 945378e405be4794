"""The record of erasures. It lies beside the key, where restoring a backup cannot undo it."""

import logging
import os
from dataclasses import dataclass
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


_LINE = TypeAdapter(Erasure)


class Ledger:
    """One line of JSON for each erasure. Its methods block."""

    def __init__(self, key_file: Path) -> None:
        self.path = key_file.with_name(key_file.name + ".erasures")

    def create(self) -> None:
        self.path.touch(mode=0o600)
        sync_folder(self.path.parent)

    def append(self, erasure: Erasure) -> None:
        with self.path.open("ab") as file:
            # The line feed comes first, so that a line torn by a crash cannot spoil the next.
            file.write(b"\n" + _LINE.dump_json(erasure, exclude_defaults=True))
            file.flush()
            os.fsync(file.fileno())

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
                erasures.append(_LINE.validate_json(line))
            except ValidationError:
                log.warning("skipped an unfinished line of %s", self.path)
        return erasures, end
