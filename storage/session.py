"""One transaction, as every query function receives it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import Executable, Table
from sqlalchemy.dialects import sqlite
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.keys import Cipher

T = TypeVar("T")

# Databases allow about 32,000 parameters in a statement.
_LIST_LIMIT = 10_000


@dataclass(frozen=True, slots=True)
class Session:
    connection: AsyncConnection
    cipher: Cipher

    async def run(self, statement: Executable) -> int:
        """Return the number of rows changed."""
        return (await self.connection.execute(statement)).rowcount

    async def run_many(self, statement: Executable, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            await self.connection.execute(statement, rows)

    async def rows(self, statement: Executable) -> Sequence[Any]:
        return (await self.connection.execute(statement)).all()

    async def column(self, statement: Executable) -> list[Any]:
        return list(await self.connection.scalars(statement))

    async def value(self, statement: Executable) -> Any:
        """The first column of the first row, or None."""
        return await self.connection.scalar(statement)

    def upsert(self, table: Table) -> sqlite.Insert:
        """An insert that takes ON CONFLICT: the one construct that queries need by dialect."""
        return sqlite.insert(table)


def in_lists(values: Iterable[T], size: int = _LIST_LIMIT) -> Iterator[list[T]]:
    """The values, in lists short enough for IN."""
    rest = iter(values)
    while part := list(islice(rest, size)):
        yield part
