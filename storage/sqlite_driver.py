"""Makes a statement cost one trip to its connection's thread.

aiosqlite runs every call on that thread, and SQLAlchemy makes four for a query: open a cursor,
execute, fetch and close. A trip costs more than most queries do. So SQLAlchemy gets a cursor that
does all four in one trip, and calls that cannot wait for the disk make none.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, Self

import aiosqlite


class Connection(sqlite3.Connection):
    """The `factory` to connect with."""

    latest: sqlite3.Cursor  # `execute_fetchall` returns its rows, but not their description
    only_reads = False

    def execute(self, statement: str, parameters: Any = (), /) -> sqlite3.Cursor:
        self.latest = super().execute(statement, parameters)
        return self.latest

    def begin_reading(self) -> None:
        """It takes no lock and reads nothing yet, so the event loop may call it."""
        self.execute("BEGIN")
        self.only_reads = True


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
        self._rows = await self._driver.execute_fetchall(statement, parameters)
        done = self._connection.latest
        self.description, self.rowcount = done.description, done.rowcount
        self.lastrowid = done.lastrowid

    async def executemany(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        self.rowcount = (await self._driver.executemany(statement, rows)).rowcount

    async def fetchall(self) -> Iterable[Any]:
        return self._rows

    async def close(self) -> None:
        """Nothing is left open, as `execute` has fetched every row."""


async def save_trips(driver: Any) -> Connection:
    """Replace three methods of a new `aiosqlite.Connection`, and return what it wraps."""
    async with driver.cursor() as cursor:
        connection: Connection = cursor.connection
    commit_on_thread, rollback_on_thread = driver.commit, driver.rollback

    async def commit() -> None:
        if connection.only_reads:
            connection.only_reads = False
            connection.commit()
        else:
            await commit_on_thread()

    async def rollback() -> None:
        connection.only_reads = False
        if connection.in_transaction:  # the pool also rolls back after every commit
            await rollback_on_thread()

    driver.cursor = lambda: _Cursor(driver, connection)
    driver.commit, driver.rollback = commit, rollback
    return connection
