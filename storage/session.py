"""One transaction, as every query function receives it."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import Executable, Table
from sqlalchemy.dialects import sqlite
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.keys import Cipher

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql

T = TypeVar("T")
Upsert = Callable[[Table], "sqlite.Insert | postgresql.Insert"]

# Databases allow about 32,000 parameters in a statement.
_LIST_LIMIT = 10_000


class Session:
    """The base class serves SQLite, whose one writer has the whole database and needs no locks."""

    def __init__(self, connection: AsyncConnection, cipher: Cipher) -> None:
        self.connection = connection
        self.cipher = cipher
        self.after_commit: list[Callable[[], Awaitable[None]]] = []

    async def run(self, statement: Executable, **parameters: Any) -> int:
        """Return the number of rows changed."""
        return (await self.connection.execute(statement, parameters)).rowcount

    async def run_many(self, statement: Executable, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            await self.connection.execute(statement, rows)

    async def rows(self, statement: Executable, **parameters: Any) -> Sequence[Any]:
        """Building a statement takes longer than running it, so frequent ones are built once."""
        return (await self.connection.execute(statement, parameters)).all()

    async def column(self, statement: Executable, **parameters: Any) -> list[Any]:
        return list(await self.connection.scalars(statement, parameters))

    async def value(self, statement: Executable, **parameters: Any) -> Any:
        """The first column of the first row, or None."""
        return await self.connection.scalar(statement, parameters)

    @staticmethod
    def upsert(table: Table) -> "sqlite.Insert | postgresql.Insert":
        """An insert that takes ON CONFLICT: the one construct that queries need by dialect."""
        return sqlite.insert(table)

    async def claim(self, room_ids: Iterable[str]) -> bool:
        """Lock these rooms against other processes' writers until the end of the transaction.

        True if a lock was newly taken. What was read of that room before must then be read again.
        """
        return False

    async def take_turn(self, subject: str) -> None:
        """Take an advisory lock, until the end of the transaction, on something that is no room."""


@cache
def insert_if_new(upsert: Upsert, table: Table) -> "sqlite.Insert | postgresql.Insert":
    """An insert that skips a row whose key is taken."""
    return upsert(table).on_conflict_do_nothing()


def in_lists(values: Iterable[T], size: int = _LIST_LIMIT) -> Iterator[list[T]]:
    """The values, in lists short enough for IN."""
    rest = iter(values)
    while part := list(islice(rest, size)):
        yield part
