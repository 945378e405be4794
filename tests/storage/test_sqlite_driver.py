import asyncio

import pytest
from sqlalchemy import text

from storage import sqlite_driver, values
from storage.opening import open_database

pytestmark = pytest.mark.sqlite

COUNTING = text(
    "SELECT count(*) FROM (WITH RECURSIVE n(i) AS"
    " (VALUES(1) UNION ALL SELECT i + 1 FROM n WHERE i < :end) SELECT i FROM n)"
)


@pytest.fixture
async def database(tmp_path):
    async with open_database(tmp_path / "data", tmp_path / "key") as opened:
        yield opened


@pytest.fixture
def ticking(monkeypatch):
    """A clock that uses up a time slice in ten looks."""
    looks = iter(range(10**9))
    monkeypatch.setattr(
        sqlite_driver, "monotonic", lambda: next(looks) * sqlite_driver.TIME_SLICE / 10
    )


async def lets_others_run(work):
    other = asyncio.create_task(asyncio.Event().wait())
    other.cancel()
    return await work, other.done()


async def test_only_a_short_query_stays_on_the_event_loop(database, ticking):
    async with database.read() as session:
        assert await lets_others_run(session.value(COUNTING, end=1)) == (1, False)
        assert await lets_others_run(session.value(COUNTING, end=100_000)) == (100_000, True)


async def test_many_short_queries_let_others_run(database, ticking):
    async with database.read() as session:
        results = [await lets_others_run(session.value(COUNTING, end=1)) for _ in range(20)]
    assert (1, True) in results


async def test_a_long_query_keeps_its_transactions_changes_and_snapshot(database, ticking):
    async with database.read() as earlier:
        assert await values.recall(earlier, "name") is None
        async with database.write() as session:
            await values.keep(session, "name", "kept")
            assert await session.value(COUNTING, end=100_000) == 100_000
        assert await earlier.value(COUNTING, end=100_000) == 100_000
        assert await values.recall(earlier, "name") is None
    async with database.read() as session:
        assert await values.recall(session, "name") == "kept"


async def test_a_writer_that_is_cancelled_in_mid_statement_leaves_nothing(database, ticking):
    counting = asyncio.Event()

    async def write():
        async with database.write() as session:
            await values.keep(session, "name", "abandoned")
            counting.set()
            await session.value(COUNTING, end=100_000)

    writer = asyncio.create_task(write())
    await counting.wait()
    writer.cancel()
    with pytest.raises(asyncio.CancelledError):
        await writer
    async with database.write() as session:
        assert await values.recall(session, "name") is None
