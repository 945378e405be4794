"""Installations that share a key, and so the file of the erasure log."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from engine.events import RoomRemoved
from storage import schema, values
from storage.database import migrate
from storage.keys import read_key
from storage.postgres import _engine, _Reader
from storage.sqlite import FILE_NAME
from tests import databases
from tests.bot.rig import ROOM, START, Bot
from tests.storage.test_database import FORMATS

pytestmark = pytest.mark.storage


@pytest.fixture
async def install(tmp_path, model):
    shutil.copy(FORMATS / "key", tmp_path / "key")
    bots = []

    async def install(name, backup=None):
        bots.append(bot := Bot(tmp_path / name, model))
        bot.key_file = tmp_path / "key"
        for _ in range(20 * len(bots)):  # past the ids and times of the others
            bot.message("ben", "")
        bot.data_dir.mkdir(parents=True, exist_ok=True)
        if backup:
            databases.restore(bot.folder, backup)
        await bot.start()
        return bot

    yield install
    for bot in bots:
        await bot.stop()


async def restore(bot, backup):
    await bot.stop()
    databases.restore(bot.folder, backup)
    await bot.start()


@pytest.mark.parametrize("is_a_copy", [False, True])
async def test_removing_a_test_bot_leaves_the_real_one_alone(install, tmp_path, is_a_copy):
    real = await install("real")
    await real.join()
    await real.say("ben", "stays")
    await real.say("cy", "goes")
    databases.back_up(real.folder, backup := tmp_path / "backup")
    await real.ask("cy", "/forget")
    test = await install("test", backup if is_a_copy else None)
    assert await test.texts() == (["stays"] if is_a_copy else [])
    await test.join()
    await test.submit(RoomRemoved(ROOM))
    await real.ask("ada", "/forget")
    await real.start()
    assert await real.texts() == ["stays"]
    for bot in (real, test):
        await restore(bot, backup)
    assert await real.texts() == ["stays"]
    if is_a_copy:
        assert await test.rows("rooms") == []


@pytest.mark.sqlite
@pytest.mark.parametrize("restored", ["1.db", "2.db"])
@pytest.mark.parametrize("other", [None, "2.db"])
async def test_an_old_backup_gets_its_own_erasures_alone(install, tmp_path, restored, other):
    real = await install("real", FORMATS / "2.db")
    test = await install("test", other and FORMATS / other)
    await test.join()
    await test.submit(RoomRemoved(ROOM))
    await real.ask("ben", "/forget")
    await restore(real, FORMATS / restored)
    assert await real.texts() == ["8080"]


@pytest.mark.sqlite
@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("restored", ["1.db", "2.db"])
async def test_erasures_follow_a_moved_data_folder(install, tmp_path, move, restored):
    first = await install("first", FORMATS / "2.db")
    await first.ask("ben", "/forget")
    await first.stop()
    move(first.folder, tmp_path / "second")
    second = await install("second")
    await second.ask("ada", "/forget")
    await restore(second, FORMATS / restored)
    assert (await second.texts(), len(await second.rows("rooms"))) == ([], 1)


@pytest.mark.sqlite
async def test_an_upgrade_that_was_tried_on_a_copy_leaves_the_original_alone(install, tmp_path):
    (tmp_path / "real" / "data").mkdir(parents=True)
    file = shutil.copy(FORMATS / "2.db", tmp_path / "real" / "data" / FILE_NAME)
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")  # as every run leaves it
    trial = await install("trial", FORMATS / "2.db")
    await trial.submit(RoomRemoved(ROOM))
    real = await install("real")
    await real.ask("ben", "/forget")
    assert await real.texts() == ["8080"]
    await restore(real, FORMATS / "2.db")
    assert await real.texts() == ["8080"]


def released_log(tmp_path, *members):
    """As release 1 wrote it. The fixtures have applied its first line, which would take all."""
    cipher = read_key(FORMATS / "key")
    with closing(sqlite3.connect(f"file:{FORMATS / '2.db'}?immutable=1", uri=True)) as fixture:
        name = cipher.hash("erasures-applied")
        [(sealed,)] = fixture.execute("SELECT value FROM named_values WHERE name = ?", [name])
    whole_room = {"scope": ROOM, "rooms": [ROOM]}
    lines = [("\n" + json.dumps(whole_room)).ljust(int(cipher.open(sealed, "erasures-applied")))]
    lines += [json.dumps(whole_room | {"member": cipher.hash(name)}) for name in members]
    (tmp_path / "key.erasures").write_text(written := "\n".join(lines))
    return written


@pytest.mark.sqlite
async def test_the_released_log_applies_once_and_only_to_what_may_have_written_it(
    install, tmp_path
):
    written = released_log(tmp_path, "ben")
    real, new = await install("real", FORMATS / "2.db"), await install("new")
    assert await real.texts() == ["8080"]
    await new.join()
    for bot in (real, new):
        await bot.say("ben", "said since")
        for _ in range(2):
            await bot.ask("dee", "/forget")
        await bot.wait(days=2)
    log = tmp_path / "key.erasures"
    assert log.read_text().startswith(written)
    with log.open("a") as file:  # by a third installation, which is not yet upgraded
        file.write("\n" + json.dumps({"scope": ROOM, "rooms": [ROOM], "removed": True}))
    for bot in (real, new):
        await bot.start()
        assert (await bot.texts())[-1] == "said since"
    await restore(real, FORMATS / "2.db")
    assert await real.texts() == ["8080"]


@pytest.mark.sqlite
async def test_a_database_that_is_begun_anew_keeps_the_opt_outs_and_says_so(install, caplog):
    bot = await install("real")
    await bot.join()
    await bot.ask("cy", "/optout")
    await bot.stop()
    (bot.data_dir / FILE_NAME).unlink()
    await bot.start()
    await bot.join()
    await bot.say("cy", "unread")
    assert (await bot.texts(), "restore a backup" in caplog.text) == ([], True)


@pytest.mark.postgres
async def test_a_dump_of_format_2_gets_old_and_new_erasures_once(install, tmp_path):
    def old_line(member):
        digest = cipher.hash(member)
        return json.dumps({"scope": ROOM, "member": digest, "opted_out": str(START), "id": member})

    cipher, engine = read_key(FORMATS / "key"), _engine(databases.server_for(tmp_path / "real"))
    async with engine.begin() as connection:
        await connection.run_sync(migrate, "2")
        await values.keep(_Reader(connection, cipher), "key-check", "key-check")
        await connection.execute(schema.erasures.insert().values(id="ada", entry=old_line("ada")))
    await engine.dispose()
    databases.back_up(tmp_path / "real", tmp_path / "dump")
    (tmp_path / "key.erasures").write_text(f"\n{old_line('ada')}\n{old_line('ben')}")
    bot = await install("real")
    await bot.join()
    await bot.ask("cy", "/optout")
    await restore(bot, tmp_path / "dump")
    await bot.join()
    for author in ("ada", "ben", "cy"):
        await bot.say(author, f"by {author}")
    assert await bot.texts() == ["by ada"]  # the dump has her entry, so it is not repeated


async def test_a_copy_leaves_the_later_posts_of_its_original_alone(install, tmp_path):
    real = await install("real")
    await real.join()
    databases.back_up(real.folder, backup := tmp_path / "backup")
    await real.say("ben", "said since")
    await real.ask("cy", "/thread 1")
    await real.wait(seconds=2)
    test = await install("test", backup)
    assert len(await test.rows("posts")) == len(await real.rows("posts")) - 1
