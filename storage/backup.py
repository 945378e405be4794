"""A consistent copy of the database, taken while the bot runs."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from engine.errors import UserError
from storage.sqlite import FILE_NAME


def back_up(data_dir: Path, target: Path) -> None:
    source = data_dir / FILE_NAME
    if not source.exists():
        raise UserError(f"there is no database in {data_dir}; check UNBRAID_DATA_DIR")
    if target.exists():
        raise UserError(f"{target} exists; give the name of a new file")
    try:
        # The target appears only when it is whole.
        with tempfile.NamedTemporaryFile(dir=target.parent, prefix=".backup-") as draft:
            with closing(sqlite3.connect(source)) as connection:
                connection.execute("VACUUM INTO ?", (draft.name,))
            os.fsync(draft.fileno())
            target.hardlink_to(draft.name)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", error)
        raise UserError(f"cannot write {target}: {cause}; check the folder and disk") from None
