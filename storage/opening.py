"""Chooses between SQLite and PostgreSQL."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path

from storage.database import Database, Server
from storage.sqlite import open_sqlite


def open_database(
    data_dir: Path, key_file: Path, server: Server | None = None
) -> AbstractAsyncContextManager[Database]:
    """Checks its version and key, and migrates it."""
    if server:
        from storage.postgres import open_postgres  # its driver is slow to import

        return open_postgres(server, key_file)
    return open_sqlite(data_dir, key_file)
