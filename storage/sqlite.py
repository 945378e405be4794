"""The default database: one file, with one writer at a time."""

import fcntl
import sqlite3
import tempfile
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, event, text
from sqlalchemy.exc import DatabaseError, OperationalError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine
from sqlalchemy.pool import ConnectionPoolEntry

from engine.errors import UserError
from storage import installations, sqlite_driver
from storage.database import (
    HOW_TO_RESTORE,
    READERS,
    Database,
    StorageUnavailable,
    damaged,
    format_of,
    is_current,
    upgrade,
)
from storage.keys import Cipher, check_key_place, find_key, sync_folder
from storage.session import Session

FILE_NAME = "unbraid.db"
LOCK_WAIT_SECONDS = 5.0


class Sqlite(Database):
    shared = False

    def __init__(self, engine: AsyncEngine, cipher: Cipher, path: Path) -> None:
        super().__init__(engine, cipher, str(path))
        self.place = str(path.resolve())

    async def exists_at(self, session: Session, place: str) -> bool:
        """A place on PostgreSQL, or one that this user may not look at, is taken to be in use."""
        return not Path(place).is_absolute() or _may_exist(Path(place))

    async def scrub(self) -> None:
        """Empty the write-ahead log, the one place where erased rows are not overwritten."""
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
        return self._opened_by("BEGIN IMMEDIATE" if writes else None)

    @asynccontextmanager
    async def _opened_by(self, opening: str | None) -> AsyncIterator[Session]:
        """Without an opening statement it only reads, and is rolled back at the end."""
        try:
            async with self.engine.connect() as connection:
                if opening:
                    await connection.exec_driver_sql(opening)
                else:
                    connection.info["sqlite3"].begin_reading()
                yield Session(connection, self.cipher)
                if opening:
                    await connection.commit()
        except DatabaseError as error:
            if is_damage(error.orig):
                raise self._report_damage(str(error.orig)) from error
            # The other subclasses are faults of a query.
            if type(error) not in (OperationalError, DatabaseError):
                raise
            raise StorageUnavailable(str(error.orig)) from error


def _may_exist(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return True


def is_damage(error: BaseException | None) -> bool:
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return primary_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def empty_file(path: Path) -> UserError:
    return UserError(
        f"{path} is empty; {HOW_TO_RESTORE}, or delete the file to begin again with no data"
    )


@asynccontextmanager
async def open_sqlite(data_dir: Path, key_file: Path) -> AsyncIterator[Database]:
    path = data_dir / FILE_NAME
    engine = _engine(path)
    try:
        try:
            check_key_place(data_dir, key_file)
            cipher = find_key(key_file, needed_by=str(path) if path.exists() else None)
            if not path.exists():
                await _create(path, cipher)
            if path.stat().st_size == 0:  # SQLite would delete its write-ahead log on opening it
                raise empty_file(path)
            database = Sqlite(engine, cipher, path)
            await _prepare(database, path, key_file)
        except OSError as error:
            cause = f"cannot use {error.filename}: {error.strerror}"
            raise UserError(f"{cause}; check UNBRAID_DATA_DIR") from None
        except (StorageUnavailable, DatabaseError) as error:
            reason = getattr(error.__cause__, "orig", None) or getattr(error, "orig", error)
            if is_damage(reason):
                raise UserError(damaged(path, reason)) from None
            raise UserError(f"cannot open {path}: {reason}; check the disk") from None
        yield database
    finally:
        await engine.dispose()


def _engine(path: Path) -> AsyncEngine:
    engine = create_async_engine(
        URL.create("sqlite+aiosqlite", database=str(path)),
        connect_args={
            "isolation_level": None,  # so that the driver leaves BEGIN to us
            "timeout": LOCK_WAIT_SECONDS,
            "factory": sqlite_driver.Connection,
        },
        hide_parameters=True,
        pool_size=READERS + 1,
    )
    event.listen(engine.sync_engine, "connect", _configure)
    return engine


def _configure(connection: Any, entry: ConnectionPoolEntry) -> None:
    entry.info["sqlite3"] = connection.run_async(sqlite_driver.save_trips)
    cursor = connection.cursor()
    cursor.execute("PRAGMA synchronous = FULL")  # an acknowledged event survives a power cut
    cursor.execute("PRAGMA secure_delete = ON")
    cursor.close()


async def _create(path: Path, cipher: Cipher) -> None:
    """Build the database under a temporary name, so that an empty file always means lost data."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".new-") as file:
        draft = Sqlite(_engine(Path(file.name)), cipher, path)
        try:
            async with draft.write() as session:
                await upgrade(session)
        finally:
            await draft.engine.dispose()
        _publish(Path(file.name), path)


def _publish(draft: Path, path: Path) -> None:
    if not path.exists():
        # SQLite would apply the write-ahead log of a deleted database to the new one.
        Path(f"{path}-wal").unlink(missing_ok=True)
    with suppress(FileExistsError):  # another command was quicker
        path.hardlink_to(draft)
    sync_folder(path.parent)


async def _prepare(database: Database, path: Path, key_file: Path) -> None:
    async with database.read() as session:
        if await session.connection.run_sync(format_of) is None:
            raise empty_file(path)
        current = await is_current(session, database.name, key_file)
        # A file that `unbraid backup` wrote is not in this mode.
        was_in_use = await session.value(text("PRAGMA journal_mode")) == "wal"
    if not current:
        async with database.write() as session:
            await upgrade(session)
            if was_in_use:
                await installations.note_upgrade_in_use(session)
    async with database.engine.connect() as connection:
        await connection.exec_driver_sql("PRAGMA journal_mode = WAL")
