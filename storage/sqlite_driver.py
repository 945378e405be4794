"""Spares most trips to a connection's thread, since one costs more than a typical query.

aiosqlite runs every call on that thread, and SQLAlchemy makes four for a query: open a cursor,
execute, fetch and close. The cursor here makes one trip for a statement, and none for a short
query or a small insert. Whatever takes long, waits for a lock or commits runs on the thread.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from time import monotonic
from typing import Any, Self

import aiosqlite

TIME_SLICE = 0.002  # seconds for which a transaction's statements may hold the event loop
_FEW_ROWS = 32
_STEPS_BETWEEN_CHECKS = 200  # of SQLite's virtual machine; a few rows' worth


class Connection(sqlite3.Connection):
    """The `factory` to connect with."""

    # The last statement's cursor, since aiosqlite's `execute_fetchall` returns only the rows.
    latest: sqlite3.Cursor
    only_reads = False
    _deadline = 0.0

    def execute(self, statement: str, parameters: Any = (), /) -> sqlite3.Cursor:
        self.latest = super().execute(statement, parameters)
        return self.latest

    def begin_reading(self) -> None:
        """It takes no lock and reads nothing yet, so the event loop may call it."""
        self.execute("BEGIN")
        self.only_reads = True
        self.start_time_slice()

    def start_time_slice(self) -> None:
        self._deadline = monotonic() + TIME_SLICE

    def try_in_time_slice(self, statement: str, parameters: Sequence[Any]) -> list[Any] | None:
        """The statement's rows, or None if it has to run on the thread."""
        if self.is_small_insert(statement, rows=statement.count("(?")):
            return self.execute(statement, parameters).fetchall()
        # Interrupting any other statement would roll the transaction back.
        if not statement.startswith("SELECT") or self._is_late():
            return None
        self.set_progress_handler(self._is_late, _STEPS_BETWEEN_CHECKS)
        try:
            return self.execute(statement, parameters).fetchall()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_INTERRUPT:
                raise
            return None
        finally:
            self.set_progress_handler(None, 0)

    def is_small_insert(self, statement: str, rows: int) -> bool:
        """Such an insert is quick: it has the write lock, and only the commit syncs the disk."""
        plain = statement.startswith("INSERT") and "SELECT" not in statement
        writing = self.in_transaction and not self.only_reads
        return plain and writing and rows <= _FEW_ROWS and not self._is_late()

    def _is_late(self) -> bool:
        return monotonic() >= self._deadline


class _Cursor:
    """The part of `aiosqlite.Cursor` that SQLAlchemy uses. It cannot stream."""

    description: Any = None
    rowcount = -1
    lastrowid: int | None = None

    def __init__(self, driver: aiosqlite.Connection, connection: Connection) -> None:
        self._driver, self._connection = driver, connection
        self._rows: Iterable[Any] = ()

    async def __aenter__(self) -> Self:
        return self

    async def execute(self, statement: str, parameters: Sequence[Any] = ()) -> None:
        if (rows := self._connection.try_in_time_slice(statement, parameters)) is not None:
            self._rows = rows
        else:
            self._rows = await self._driver.execute_fetchall(statement, parameters)
            self._connection.start_time_slice()
        done = self._connection.latest
        self.description, self.rowcount = done.description, done.rowcount
        self.lastrowid = done.lastrowid

    async def executemany(self, statement: str, rows: Sequence[Sequence[Any]]) -> None:
        if self._connection.is_small_insert(statement, len(rows)):
            self.rowcount = self._connection.executemany(statement, rows).rowcount
        else:
            self.rowcount = (await self._driver.executemany(statement, rows)).rowcount
            self._connection.start_time_slice()

    async def fetchall(self) -> Iterable[Any]:
        return self._rows

    async def close(self) -> None:
        """Nothing is left open, as `execute` has fetched every row."""


async def save_trips(driver: Any) -> Connection:
    """Replace two methods of a new `aiosqlite.Connection`, and return what it wraps."""
    async with driver.cursor() as cursor:
        connection: Connection = cursor.connection
    rollback_on_thread = driver.rollback

    async def rollback() -> None:
        if connection.only_reads:
            connection.only_reads = False
            connection.rollback()
        elif connection.in_transaction:  # the pool also rolls back after every commit
            await rollback_on_thread()

    driver.cursor, driver.rollback = lambda: _Cursor(driver, connection), rollback
    return connection
