"""On SQLite and, with `--postgres`, on PostgreSQL."""

import asyncio
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from cryptography.exceptions import InvalidTag
from sqlalchemy import text

from engine.errors import UserError
from storage import messages, rooms, schema, values
from storage.backup import back_up
from storage.database import READERS, format_of
from storage.erasure_file import ErasureFile, Line
from storage.erasure_log import Entry, Erasure
from storage.keys import Cipher
from storage.opening import open_database
from storage.sqlite import FILE_NAME
from tests import databases

pytestmark = pytest.mark.storage

FORMATS = Path(__file__).with_name("formats")


@pytest.fixture
async def made(tmp_path):
    """The data folder, key file and server of a closed database."""
    place = tmp_path / "data", tmp_path / "secrets" / "key", databases.server_for(tmp_path)
    async with open_database(*place) as database, database.write() as session:
        await values.keep(session, "name", "value")
    return place


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


async def test_a_new_database_matches_the_schema(made):
    assert made[1].stat().st_mode & 0o777 == 0o600
    async with open_database(*made) as database, database.read() as session:
        differences = await session.connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), schema.metadata)
        )
    assert differences == []


@pytest.mark.sqlite
async def test_a_new_file_is_private_and_in_wal_mode(made):
    file = made[0] / FILE_NAME
    assert [path.stat().st_mode & 0o777 for path in (file.parent, file)] == [0o700, 0o600]
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchall() == [("wal",)]


async def test_a_newer_format_is_refused(made):
    async with open_database(*made) as database, database.write() as session:
        await session.run(text("UPDATE alembic_version SET version_num = 'x'"))
    with pytest.raises(UserError, match="newer release"):
        async with open_database(*made):
            pass


async def test_a_reader_keeps_its_snapshot_and_a_failed_writer_leaves_nothing(made):
    async with open_database(*made) as database, database.read() as early:
        assert await values.recall(early, "name") == "value"
        async with database.write() as session:
            await values.keep(session, "name", "committed")
        with pytest.raises(KeyError):
            async with database.write() as session:
                await values.keep(session, "name", "failed")
                raise KeyError
        async with database.read() as late:
            assert [await values.recall(s, "name") for s in (early, late)] == ["value", "committed"]


@pytest.mark.parametrize(
    ("cause", "spoil"),
    [
        ("is missing", lambda data, key: key.unlink()),
        ("not the key", lambda data, key: key.write_text("ab" * 32)),
        ("not an Unbraid key", lambda data, key: key.write_bytes(b"\xff\xfe")),
        pytest.param(
            "not a database",
            lambda data, key: (data / FILE_NAME).write_text("junk " * 1000),
            marks=pytest.mark.sqlite,
        ),
    ],
)
async def test_what_cannot_be_used_is_refused_untouched(made, tmp_path, cause, spoil):
    spoil(*made[:2])
    before = files(tmp_path)
    with pytest.raises(UserError, match=cause):
        async with open_database(*made):
            pass
    assert files(tmp_path) == before


async def test_the_key_may_not_lie_in_the_data_folder(tmp_path):
    with pytest.raises(UserError, match="inside the data folder"):
        async with open_database(tmp_path, tmp_path / "sub" / "key"):
            pass


@pytest.mark.sqlite
@pytest.mark.parametrize("fixture", sorted(FORMATS.glob("*.db")), ids=lambda path: path.stem)
async def test_each_format_is_still_read(tmp_path, fixture):
    shutil.copy(fixture, tmp_path / FILE_NAME)
    async with open_database(tmp_path, FORMATS / "key") as database, database.read() as session:
        room = await rooms.find(session, "chat:main")
        found = await messages.latest(session, room, 10)
    assert room.settings == {"timezone": "Europe/Berlin"}
    shown = [(each.thread, each.message.name, each.message.text) for each in found]
    assert shown == [(1, "Ben", "which port?"), (1, "Ada", "8080")]


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("room_id", "hidden", "imported", "shown"),
    [
        ("telegram:-1001234567890", 1, False, 0),
        ("telegram:-4012345678", 1, False, 2),
        ("telegram:-4012345678", 1, True, 1),
        ("matrix:!a", 1, False, 2),
        ("matrix:!a", None, False, 0),
    ],
)
async def test_an_upgrade_knows_where_joins_were_dropped(
    tmp_path, room_id, hidden, imported, shown
):
    shutil.copy(FORMATS / "2.db", tmp_path / FILE_NAME)
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as old, old:
        old.execute("UPDATE rooms SET id = ?, hidden_until = ?", [room_id, hidden])
        old.execute("UPDATE messages SET live = ? WHERE number = 1", [not imported])
    async with open_database(tmp_path, FORMATS / "key") as database, database.read() as session:
        tracked = await session.value(text("SELECT COALESCE(tracked_since, 0) FROM rooms"))
        times = await session.column(text("SELECT time FROM messages WHERE body IS NOT NULL"))
    assert sum(time >= tracked for time in times) == shown


@pytest.mark.sqlite
@pytest.mark.parametrize(("room_id", "marked"), [("discord:1/2", True), ("matrix:!a", False)])
async def test_an_upgrade_marks_the_rooms_with_spoilers_in_their_text(tmp_path, room_id, marked):
    shutil.copy(FORMATS / "2.db", tmp_path / FILE_NAME)
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as old, old:
        old.execute("UPDATE rooms SET id = ?", [room_id])
    async with open_database(tmp_path, FORMATS / "key") as database, database.read() as session:
        assert await session.value(text("SELECT inline_spoilers FROM rooms")) == marked


async def test_the_present_format_has_a_fixture(made):
    async with open_database(*made) as database, database.read() as session:
        version = await session.connection.run_sync(format_of)
    assert (FORMATS / f"{version}.db").exists(), "run python -m tests.storage.make_fixture"


@pytest.mark.sqlite
async def test_a_backup_during_a_write_holds_what_was_committed(made, tmp_path):
    data_dir, key_file, _ = made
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


def test_a_torn_line_of_the_erasure_log_spoils_no_other(tmp_path):
    log, other = ErasureFile(tmp_path / "key"), ErasureFile(tmp_path / "key")
    first = Line("own", Entry("1", Erasure("a", ids=("1",))))
    second = Line("own", Entry("2", Erasure("b", lane="")))
    other.append([first])
    with log.path.open("ab") as file:
        file.write(b'\n{"installation": "own", "ent')
    log.read()
    other.append([second])
    assert (log.read_new().lines, log.read().lines) == ([second], [first, second])


async def test_a_crowd_of_readers_opens_few_connections(made):
    async with open_database(*made) as database:

        async def read():
            async with database.read() as session:
                await values.recall(session, "name")
                return database.engine.pool.checkedout()

        assert max(await asyncio.gather(*(read() for _ in range(100)))) <= READERS
