"""A SQLite file that is empty or damaged, as `run`, `doctor` and `backup` meet it."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from engine.errors import UserError
from storage import sqlite
from storage.backup import back_up
from storage.opening import open_database
from storage.sqlite import FILE_NAME
from tests.adapters.installation import WORLDS, Installation

pytestmark = pytest.mark.sqlite


@pytest.fixture
async def file(tmp_path):
    async with open_database(tmp_path / "data", tmp_path / "keys" / "key"):
        pass
    return tmp_path / "data" / FILE_NAME


def empty(file):
    file.write_bytes(b"")


def without_tables(file):
    empty(file)
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")


def damage_a_page(file, name="rooms"):
    with closing(sqlite3.connect(file)) as connection:
        [(page,)] = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [name])
    with file.open("r+b") as opened:
        opened.seek((page - 1) * 4096)
        opened.write(b"\xff" * 4096)


@pytest.mark.parametrize("spoil", [empty, without_tables])
async def test_an_empty_file_is_no_new_database(file, tmp_path, spoil):
    spoil(file)
    before = file.read_bytes()
    with pytest.raises(UserError, match=r"is empty; .*backup"):
        async with open_database(file.parent, tmp_path / "keys" / "key"):
            pass
    assert file.read_bytes() == before


@pytest.mark.parametrize("spoil", [empty, without_tables, damage_a_page])
async def test_backup_blames_the_database_and_writes_nothing(file, tmp_path, spoil):
    spoil(file)
    with pytest.raises(UserError, match=f"^{file} is (empty|damaged).*backup"):
        back_up(file.parent, tmp_path / "copy")
    assert not (tmp_path / "copy").exists()


async def test_a_first_start_that_breaks_off_leaves_no_database(tmp_path, monkeypatch):
    async def crash(session):
        assert not (tmp_path / "data" / FILE_NAME).exists()
        raise KeyError

    with monkeypatch.context() as patch, pytest.raises(KeyError):
        patch.setattr(sqlite, "upgrade", crash)
        async with open_database(tmp_path / "data", tmp_path / "key"):
            pass
    async with open_database(tmp_path / "data", tmp_path / "key"):
        pass


async def test_run_stops_at_a_damaged_page_and_doctor_agrees(file, tmp_path):
    damage_a_page(file, "ix_calls_time")  # first read by a background job, once the bot is running
    async with WORLDS["telegram"](tmp_path) as world, asyncio.timeout(120):
        unbraid = Installation(tmp_path, world.environment)
        assert (await unbraid.call("run"))[0] == 2
        assert f"{file} is damaged" in unbraid.log.read_text().splitlines()[-1]
        assert "Connecting to telegram" in unbraid.log.read_text()
        status, output = await unbraid.call("doctor")
    assert (status, "is damaged" in output, "backup" in output) == (2, True, True)
