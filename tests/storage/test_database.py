import asyncio
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from cryptography.exceptions import InvalidTag

from engine.errors import UserError
from storage import messages, rooms, schema, values
from storage.backup import back_up
from storage.database import FILE_NAME, READERS, open_database
from storage.keys import Cipher
from storage.ledger import Erasure, Ledger

FORMATS = Path(__file__).with_name("formats")


@pytest.fixture
async def made(tmp_path):
    """The data folder and key file of a closed database."""
    paths = tmp_path / "data", tmp_path / "secrets" / "key"
    async with open_database(*paths) as database, database.write() as session:
        await values.keep(session, "name", "value")
    return paths


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def sql(data_dir, statement):
    with closing(sqlite3.connect(data_dir / FILE_NAME, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


async def test_a_new_database_is_private_in_wal_mode_and_matches_the_schema(made):
    data_dir, key_file = made
    modes = [path.stat().st_mode & 0o777 for path in (key_file, data_dir, data_dir / FILE_NAME)]
    assert modes == [0o600, 0o700, 0o600]
    assert sql(data_dir, "PRAGMA journal_mode") == [("wal",)]
    async with open_database(*made) as database, database.read() as session:
        differences = await session.connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), schema.metadata)
        )
    assert differences == []


@pytest.mark.parametrize(
    ("cause", "spoil"),
    [
        ("is missing", lambda data, key: key.unlink()),
        ("not the key", lambda data, key: key.write_text("ab" * 32)),
        ("not an Unbraid key", lambda data, key: key.write_bytes(b"\xff\xfe")),
        (
            "newer release",
            lambda data, key: sql(data, "UPDATE alembic_version SET version_num='x'"),
        ),
        ("not a database", lambda data, key: (data / FILE_NAME).write_text("junk " * 1000)),
    ],
)
async def test_what_cannot_be_used_is_refused_untouched(made, tmp_path, cause, spoil):
    spoil(*made)
    before = files(tmp_path)
    with pytest.raises(UserError, match=cause):
        async with open_database(*made):
            pass
    assert files(tmp_path) == before


async def test_the_key_may_not_lie_in_the_data_folder(tmp_path):
    with pytest.raises(UserError, match="inside the data folder"):
        async with open_database(tmp_path, tmp_path / "sub" / "key"):
            pass


@pytest.mark.parametrize("fixture", sorted(FORMATS.glob("*.db")), ids=lambda path: path.stem)
async def test_each_format_is_still_read(tmp_path, fixture):
    shutil.copy(fixture, tmp_path / FILE_NAME)
    async with open_database(tmp_path, FORMATS / "key") as database, database.read() as session:
        room = await rooms.find(session, "chat:main")
        found = await messages.latest(session, room, 10)
    assert room.settings == {"timezone": "Europe/Berlin"}
    shown = [(each.thread, each.message.name, each.message.text) for each in found]
    assert shown == [(1, "Ben", "which port?"), (1, "Ada", "8080")]


async def test_the_present_format_has_a_fixture(made):
    [(version,)] = sql(made[0], "SELECT version_num FROM alembic_version")
    assert (FORMATS / f"{version}.db").exists(), "run python -m tests.storage.make_fixture"


async def test_a_backup_during_a_write_holds_what_was_committed(made, tmp_path):
    data_dir, key_file = made
    (tmp_path / "restored").mkdir()
    copy = tmp_path / "restored" / FILE_NAME
    async with open_database(*made) as database:
        async with database.write() as session:
            await values.keep(session, "name", "committed")
        async with database.write() as session:
            await values.keep(session, "name", "unfinished")
            back_up(data_dir, copy)
    with pytest.raises(UserError, match="exists"):
        back_up(data_dir, copy)
    async with open_database(copy.parent, key_file) as database, database.read() as session:
        assert await values.recall(session, "name") == "committed"


def test_a_sealed_value_opens_only_in_its_own_place():
    cipher = Cipher(bytes(32))
    sealed = cipher.seal("text", "1:5")
    assert (cipher.open(sealed, "1:5"), sealed == cipher.seal("text", "1:5")) == ("text", False)
    with pytest.raises(InvalidTag):
        cipher.open(sealed, "2:5")


def test_a_torn_line_of_the_ledger_spoils_no_other(tmp_path):
    ledger = Ledger(tmp_path / "key")
    first, second = Erasure("a", ids=("1",)), Erasure("b", lane="")
    ledger.append(first)
    with ledger.path.open("ab") as file:
        file.write(b'\n{"scope": "c", "mem')
    _, end = ledger.read(0)
    ledger.append(second)
    assert (ledger.read(0)[0], ledger.read(end)[0]) == ([first, second], [second])


async def test_a_crowd_of_readers_opens_few_connections(made):
    async with open_database(*made) as database:

        async def read():
            async with database.read() as session:
                await values.recall(session, "name")
                return database.engine.pool.checkedout()

        assert max(await asyncio.gather(*(read() for _ in range(100)))) <= READERS
