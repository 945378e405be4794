"""Opens the database: checks its version and key, migrates it, and hands out transactions."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, event
from sqlalchemy.exc import DatabaseError, OperationalError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from engine.errors import UserError
from storage import values
from storage.keys import Cipher, create_key, read_key
from storage.session import Session

FILE_NAME = "unbraid.db"
LOCK_WAIT_SECONDS = 5.0
READERS = 16  # each connection is a thread and three open files
_MIGRATIONS = Path(__file__).with_name("migrations")
_KEY_CHECK = "key-check"


class StorageUnavailable(Exception):
    """Nothing was committed, through no fault of the event: a full disk, a locked database."""


class Database:
    def __init__(self, engine: AsyncEngine, cipher: Cipher) -> None:
        self.engine = engine
        self.cipher = cipher
        self._writing = asyncio.Lock()
        self._reading = asyncio.Semaphore(READERS)

    @asynccontextmanager
    async def read(self) -> AsyncIterator[Session]:
        """A snapshot, which waits for no writer."""
        async with self._reading, self._transaction("BEGIN") as session:
            yield session

    @asynccontextmanager
    async def write(self) -> AsyncIterator[Session]:
        """Commits on leaving. Writers take turns, so what one has read stays true until then."""
        async with self._writing, self._transaction("BEGIN IMMEDIATE") as session:
            yield session

    async def committed(self) -> None:
        """Wait until the transaction that is writing now has ended."""
        async with self._writing:
            pass

    async def scrub(self) -> None:
        """Empty the write-ahead log, where erased rows linger in their encrypted form."""
        async with self._writing, self._transaction("PRAGMA wal_checkpoint(TRUNCATE)"):
            pass

    @asynccontextmanager
    async def _transaction(self, opening: str) -> AsyncIterator[Session]:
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
async def open_database(data_dir: Path, key_file: Path) -> AsyncIterator[Database]:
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
            database = Database(engine, _prepare_files(path, key_file))
            await _check_and_migrate(database, path, key_file)
        except OSError as error:
            cause = f"cannot use {error.filename}: {error.strerror}"
            raise UserError(f"{cause}; check UNBRAID_DATA_DIR and UNBRAID_KEY_FILE") from None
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


def check_key_place(path: Path, key_file: Path) -> None:
    if key_file.resolve().is_relative_to(path.parent.resolve()):
        raise UserError(
            f"the key {key_file} is inside the data folder, so a copy of the data would include"
            " it; set UNBRAID_KEY_FILE to a path outside"
        )
    if path.exists() and not key_file.exists():
        raise UserError(
            f"the key {key_file} is missing, and {path} cannot be read without it;"
            " restore the key, or correct UNBRAID_KEY_FILE"
        )


def _prepare_files(path: Path, key_file: Path) -> Cipher:
    check_key_place(path, key_file)
    if not key_file.exists():
        create_key(key_file)
    cipher = read_key(key_file)
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    return cipher


async def _check_and_migrate(database: Database, path: Path, key_file: Path) -> None:
    known = [script.revision for script in ScriptDirectory(str(_MIGRATIONS)).walk_revisions()]
    async with database.read() as session:
        version = await session.connection.run_sync(_version)
        if version is not None and version not in known:
            raise UserError(
                f"{path} was written by a newer release of Unbraid (format {version});"
                " upgrade Unbraid, or restore an older backup"
            )
        if version is not None and await values.recall(session, _KEY_CHECK) is None:
            raise UserError(
                f"{key_file} is not the key that {path} was made with;"
                " restore that key, or correct UNBRAID_KEY_FILE"
            )
    async with database.engine.connect() as connection:
        await connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    if version != known[0]:
        async with database.write() as session:
            await session.connection.run_sync(_upgrade)
            await values.keep(session, _KEY_CHECK, _KEY_CHECK)


def _version(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def _upgrade(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
