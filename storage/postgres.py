"""PostgreSQL, which several processes write to at once."""

import re
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import asyncpg
from sqlalchemy import Table, func, select, text
from sqlalchemy.dialects import postgresql
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from engine.errors import UserError
from storage.database import (
    READERS,
    Database,
    Server,
    StorageUnavailable,
    format_of,
    is_current,
    upgrade,
)
from storage.keys import Cipher, find_key
from storage.sequences import Sequences, scope_of
from storage.session import Session

_KEPT_CONNECTIONS = 6  # more are opened while they are needed, up to one writer and `READERS`
_CONNECT_SECONDS = 10
_STATEMENT_SECONDS = 600  # or a server that vanished without a word would be awaited for ever
# The SQLSTATE classes for which the statement is at fault, less "insufficient privilege".
_FAULT_OF_QUERY = re.compile(r"(?!42501)(0A|21|22|23|42|54)")
_DAMAGE = ("XX001", "XX002")  # the SQLSTATEs for corrupted data and a corrupted index
_PLACE = "postgresql:"
_FAILURES = (
    DBAPIError,
    OSError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)


class _Reader(Session):
    @staticmethod
    def upsert(table: Table) -> postgresql.Insert:
        return postgresql.insert(table)


class _Writer(_Reader):
    def __init__(self, connection: AsyncConnection, cipher: Cipher, sequences: Sequences) -> None:
        super().__init__(connection, cipher)
        self._sequences = sequences
        self.claimed: dict[str, int] = {}

    async def claim(self, room_ids: Iterable[str]) -> bool:
        scopes = set(map(scope_of, room_ids)) - self.claimed.keys()
        if scopes:
            self.claimed |= await self._sequences.advance(self, scopes)
        return bool(scopes)

    async def take_turn(self, subject: str) -> None:
        await self.run(select(func.pg_advisory_xact_lock(func.hashtext(subject))))


class Postgres(Database):
    shared = True

    def __init__(self, engine: AsyncEngine, cipher: Cipher, server: Server, place: str) -> None:
        super().__init__(engine, cipher, server.name)
        self.place = place
        self._snapshots = engine.execution_options(isolation_level="REPEATABLE READ")
        # The server ends the transaction of a frozen writer, which would keep its rooms locked.
        self._limit = f"SET LOCAL idle_in_transaction_session_timeout = '{server.timeout}s'"

    async def exists_at(self, session: Session, place: str) -> bool:
        """It can see only this server. A place on SQLite was left by `migrate-db`."""
        query = text("SELECT 1 FROM pg_database WHERE :prefix || datname = :place")
        return bool(await session.value(query.bindparams(prefix=_PLACE, place=place)))

    async def scrub(self) -> None:
        """Does nothing, as the server's autovacuum removes dead rows."""

    @asynccontextmanager
    async def running(self, alone: bool) -> AsyncIterator[None]:
        """A lock against starting the wrong roles. Fencing keeps the data right without it."""
        take = func.pg_try_advisory_lock if alone else func.pg_try_advisory_lock_shared
        with _failures_classified():
            connection = await self.engine.connect()
        try:
            with _failures_classified():
                free = await connection.scalar(select(take(func.hashtext("unbraid run"))))
                await connection.commit()
            if not free:
                other = "another `unbraid run`" if alone else "an `unbraid run` without a role"
                raise UserError(f"{other} is using {self.name}; stop it first")
            yield
        finally:
            with suppress(*_FAILURES):
                await connection.invalidate()  # rather than leave it in the pool with the lock
                await connection.close()

    @asynccontextmanager
    async def _transaction(self, writes: bool) -> AsyncIterator[Session]:
        with _failures_classified(), self._damage_reported():
            if not writes:
                async with self._snapshots.begin() as connection:
                    yield _Reader(connection, self.cipher)
                return
            async with self.engine.begin() as connection:
                await connection.exec_driver_sql(self._limit)
                yield (session := _Writer(connection, self.cipher, self.sequences))
        self.sequences.committed(session.claimed)

    @contextmanager
    def _damage_reported(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            if (state := getattr(error.orig, "sqlstate", None)) in _DAMAGE:
                raise self._report_damage(f"SQLSTATE {state}") from error
            raise


@contextmanager
def _failures_classified() -> Iterator[None]:
    """Turn any failure that is not the query's fault into `StorageUnavailable`, to be retried."""
    try:
        yield
    except _FAILURES as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        if _FAULT_OF_QUERY.match(getattr(cause, "sqlstate", None) or ""):
            raise
        # Further lines may quote a row.
        first_line = str(cause).partition("\n")[0]
        raise StorageUnavailable(first_line or type(cause).__name__) from error


@asynccontextmanager
async def open_postgres(server: Server, key_file: Path) -> AsyncIterator[Database]:
    engine = _engine(server)
    try:
        with _opening(server):
            cipher = await _prepare(engine, server, key_file)
            async with engine.connect() as connection:
                # Without the host, which each machine may know by another name.
                place = f"{_PLACE}{await connection.scalar(select(func.current_database()))}"
        yield Postgres(engine, cipher, server, place)
    finally:
        await engine.dispose()


async def is_empty(server: Server) -> bool:
    """Whether the database has no tables yet. It is left unchanged."""
    engine = _engine(server)
    try:
        with _opening(server):
            async with engine.connect() as connection:
                return await connection.run_sync(format_of) is None
    finally:
        await engine.dispose()


def _engine(server: Server) -> AsyncEngine:
    return create_async_engine(
        "postgresql+asyncpg://",
        # Given whole to the driver, which knows libpq's options, such as `sslmode`.
        connect_args={
            "dsn": server.url,
            "timeout": _CONNECT_SECONDS,
            "command_timeout": _STATEMENT_SECONDS,
            "server_settings": {"application_name": "unbraid", "jit": "off"},
        },
        isolation_level="READ COMMITTED",
        hide_parameters=True,
        pool_size=_KEPT_CONNECTIONS,
        max_overflow=READERS + 2 - _KEPT_CONNECTIONS,
    )


@contextmanager
def _opening(server: Server) -> Iterator[None]:
    try:
        with _failures_classified():
            yield
    except (StorageUnavailable, *_FAILURES) as error:
        cause = f"cannot open {server.name}: {getattr(error, 'orig', error)}"
        raise UserError(f"{cause}; check the server and UNBRAID_DATABASE_URL") from None


async def _prepare(engine: AsyncEngine, server: Server, key_file: Path) -> Cipher:
    async with engine.begin() as connection:
        # Of the processes that start together, one makes the key and the tables.
        await connection.execute(select(func.pg_advisory_xact_lock(func.hashtext("unbraid setup"))))
        in_use = await connection.run_sync(format_of)
        session = _Reader(connection, find_key(key_file, server.name if in_use else None))
        if not await is_current(session, server.name, key_file):
            await upgrade(session)
    return session.cipher
