"""Copies a SQLite database into an empty one on PostgreSQL, and compares the two."""

from collections.abc import AsyncIterator, Sequence
from typing import Any

from sqlalchemy import Table, func, insert, select, text, tuple_

from engine.errors import UserError
from storage import erasure_table, rooms, schema
from storage.session import Session

_ROWS_AT_ONCE = 5_000
# Buttons name rooms by key and indexes follow serials, so none may be given out a second time.
_COUNTED = (
    schema.rooms.c.key,
    schema.posts.c.serial,
    schema.vectors.c.serial,
    schema.inbox.c.serial,
)
_TABLES = [t for t in schema.metadata.sorted_tables if t not in (schema.sequences, schema.erasures)]


async def copy(source: Session, target: Session) -> dict[str, int]:
    """Return each table's number of rows. Raises `UserError` rather than leave a difference."""
    if await rooms.any_exists(target):
        raise UserError(
            "the PostgreSQL database already has rooms; if an earlier `unbraid migrate-db` put"
            " them there, the move is done, and otherwise name an empty one"
        )
    for table in _TABLES:
        await target.run(table.delete())  # such as its own admission code
        async for rows in _batches(source, table):
            await target.run_many(insert(table), [row._mapping for row in rows])
    await target.run(schema.erasures.delete())
    await erasure_table.add(target, await erasure_table.every(source))  # with new serials
    highest = dict(await source.rows(text("SELECT name, seq FROM sqlite_sequence")))
    for column in _COUNTED:
        counter = func.pg_get_serial_sequence(column.table.name, column.name)
        await target.run(select(func.setval(counter, highest.get(column.table.name, 0) + 1, False)))
    await target.run(text(f"ANALYZE {', '.join(table.name for table in _TABLES)}"))
    return {table.name: await _compare(source, target, table) for table in _TABLES}


async def _compare(source: Session, target: Session, table: Table) -> int:
    count, copied = 0, _batches(target, table)
    async for rows in _batches(source, table):
        if rows != await anext(copied, None):
            raise _differs(table)
        count += len(rows)
    if await anext(copied, None):
        raise _differs(table)
    return count


def _differs(table: Table) -> UserError:
    cause = f"the copy of the table {table.name} differs from the original"
    return UserError(f"{cause}; nothing was kept, so check both disks and try again")


async def _batches(session: Session, table: Table) -> AsyncIterator[Sequence[Any]]:
    """Both databases order text byte by byte."""
    key = list(table.primary_key)
    query = first = select(table).order_by(*key).limit(_ROWS_AT_ONCE)
    while rows := await session.rows(query):
        yield rows
        query = first.where(tuple_(*key) > tuple(rows[-1]._mapping[column] for column in key))
