"""A consistent copy of the database, taken while the bot runs."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from engine.errors import UserError
from storage.database import damaged
from storage.sqlite import FILE_NAME, empty_file, is_damage


def back_up(data_dir: Path, target: Path) -> None:
    source = data_dir / FILE_NAME
    if not source.exists():
        raise UserError(f"there is no database in {data_dir}; check UNBRAID_DATA_DIR")
    if target.exists():
        raise UserError(f"{target} exists; give the name of a new file")
    _check(source)
    try:
        # The target appears only when it is whole.
        with tempfile.NamedTemporaryFile(dir=target.parent, prefix=".backup-") as draft:
            with closing(sqlite3.connect(source)) as connection:
                connection.execute("VACUUM INTO ?", (draft.name,))
            os.fsync(draft.fileno())
            target.hardlink_to(draft.name)
    except (OSError, sqlite3.Error) as error:
        if is_damage(error):
            raise UserError(damaged(source, error)) from None
        cause = getattr(error, "strerror", error)
        raise UserError(f"cannot write {target}: {cause}; check the folder and disk") from None


def _check(source: Path) -> None:
    """Reads every page, so that a later failure is the target's."""
    if source.stat().st_size == 0:
        raise empty_file(source)
    try:
        with closing(sqlite3.connect(source)) as connection:
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchall():
                raise empty_file(source)
            [(integrity,)] = connection.execute("PRAGMA quick_check(1)").fetchall()
    except sqlite3.Error as error:
        if is_damage(error):
            raise UserError(damaged(source, error)) from None
        raise UserError(f"cannot read {source}: {error}; check its owner and the disk") from None
    if integrity != "ok":
        raise UserError(damaged(source, integrity.splitlines()[-1]))
