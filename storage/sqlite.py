"""The default database: one file, with one writer at a time."""

import fcntl
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, event
from sqlalchemy.exc import DatabaseError, OperationalError
from sqlalchemy.ext.asyncio import create_async_engine

from engine.errors import UserError
from storage.database import READERS, Database, StorageUnavailable, is_current, upgrade
from storage.keys import check_key_place, find_key
from storage.session import Session

FILE_NAME = "unbraid.db"
LOCK_WAIT_SECONDS = 5.0


class Sqlite(Database):
    shared = False

    async def scrub(self) -> None:
        """Erased rows are overwritten at once, except in the write-ahead log."""
        async with self._writing, self._opened_by("PRAGMA wal_checkpoint(TRUNCATE)"):
            pass

    @asynccontextmanager
    async def running(self, alone: bool) -> AsyncIterator[None]:
        folder = Path(self.name).parent
        with (folder / "run.lock").open("w") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UserError(f"another `unbraid run` is using {folder}; stop it first") from None
            yield

    def _transaction(self, writes: bool) -> AbstractAsyncContextManager[Session]:
        return self._opened_by("BEGIN IMMEDIATE" if writes else "BEGIN")

    @asynccontextmanager
    async def _opened_by(self, opening: str) -> AsyncIterator[Session]:
        try:
            async with self.engine.begin() as connection:
                await connection.exec_driver_sql(opening)
                yield Session(connection, self.cipher)
        except DatabaseError as error:
            # The bare class stands for a damaged file; its other subclasses are faults of a query.
            if type(error) not in (OperationalError, DatabaseError):
                raise
            raise StorageUnavailable(str(error.orig)) from error


@asynccontextmanager
async def open_sqlite(data_dir: Path, key_file: Path) -> AsyncIterator[Database]:
    path = data_dir / FILE_NAME
    engine = create_async_engine(
        URL.create("sqlite+aiosqlite", database=str(path)),
        # Without an isolation level the driver leaves BEGIN to us.
        connect_args={"isolation_level": None, "timeout": LOCK_WAIT_SECONDS},
        hide_parameters=True,
        pool_size=READERS + 1,
    )
    event.listen(engine.sync_engine, "connect", _configure)
    try:
        try:
            check_key_place(data_dir, key_file)
            cipher = find_key(key_file, needed_by=str(path) if path.exists() else None)
            database = Sqlite(engine, cipher, str(path))
            await _prepare(database, path, key_file)
        except OSError as error:
            cause = f"cannot use {error.filename}: {error.strerror}"
            raise UserError(f"{cause}; check UNBRAID_DATA_DIR") from None
        except (StorageUnavailable, DatabaseError) as error:
            cause = f"cannot open {path}: {getattr(error, 'orig', error)}"
            raise UserError(f"{cause}; check the disk, or restore a backup") from None
        yield database
    finally:
        await engine.dispose()


def _configure(connection: Any, _: object) -> None:
    cursor = connection.cursor()
    cursor.execute("PRAGMA synchronous = FULL")  # an acknowledged event survives a power cut
    cursor.execute("PRAGMA secure_delete = ON")
    cursor.close()


def _create(path: Path) -> None:
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)


async def _prepare(database: Database, path: Path, key_file: Path) -> None:
    _create(path)
    async with database.read() as session:
        current = await is_current(session, database.name, key_file)
    async with database.engine.connect() as connection:
        await connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    if not current:
        async with database.write() as session:
            await upgrade(session)
