"""Several services on one PostgreSQL database, each with its own memory and log file."""

import asyncio
import shutil

import pytest

from adapters.commands import as_command
from bot.settings.policy import Policy
from engine.links.linker import Linker
from storage.database import StorageUnavailable
from storage.erasure_file import ErasureFile
from tests import databases
from tests.bot.feeder import ROOMS, busy_chat
from tests.bot.rig import Bot

pytestmark = pytest.mark.postgres


def logged(bot):
    return sum(line.entry is not None for line in ErasureFile(bot.key_file).read().lines)


@pytest.fixture
async def other(bot, tmp_path, model):
    other = Bot(tmp_path, model)
    other.key_file = tmp_path / "other" / "key"
    other.key_file.parent.mkdir()
    shutil.copy(bot.key_file, other.key_file)
    other.clock, other.message = bot.clock, bot.message
    await other.start()
    yield other
    await other.stop()


async def test_a_room_that_goes_back_and_forth_links_as_in_one_process(bot, other, model):
    chat = busy_chat(600)[::3]
    for each in (bot, other):
        await each.start(Policy(open=True, defaults={"suggestions_per_day": "0"}))
    await bot.join(ROOMS[0])
    for turn, start in enumerate(range(0, len(chat), 20)):
        await (bot, other)[turn % 2].submit(*chat[start : start + 20])
    assert [stored.link for stored in await bot.stored(ROOMS[0])] == Linker(model).link(chat)


async def test_writers_of_one_room_take_turns_and_an_opt_out_wins_every_race(bot, other):
    for number in range(10):
        group = f"chat:{number}"
        for channel in ("1", "2"):
            await bot.join(f"{group}/{channel}", group)
        talk = [bot.message(name, name, room=f"{group}/1") for name in ("ben", "cy", "ada")]
        optout = as_command(bot.message("ben", "/optout", room=f"{group}/2"))
        await asyncio.gather(bot.submit(*talk[:2]), other.submit(optout, talk[2]))
        assert sorted(await bot.texts(f"{group}/1")) == ["ada", "cy"]


async def test_a_refused_foreign_write_is_asked_about_again(bot, other):
    async def fence(session, scopes):
        raise StorageUnavailable("lost")

    await bot.say("ben", "one")
    bot.database.sequences.on_foreign_write.append(fence)
    await bot.say("ben", "two")
    await other.say("ben", "three")
    for _ in range(2):
        with pytest.raises(StorageUnavailable):
            await bot.say("ben", "stale")
    assert await bot.texts() == ["one", "two", "three"]


@pytest.mark.parametrize("restarts", [True, False])
async def test_any_machine_repairs_a_restored_backup_once(bot, other, tmp_path, restarts):
    await bot.say("ben", "buy pills")
    await bot.say("cy", "hello")
    databases.back_up(bot.folder, tmp_path / "backup")
    await bot.ask("ben", "/forget")
    await other.service.core.eraser.catch_up()  # as every process does every two seconds
    await bot.stop()

    databases.restore(bot.folder, tmp_path / "backup")
    await other.database.engine.dispose()
    assert "buy pills" in await other.texts()
    await (other.start() if restarts else other.service.core.eraser.catch_up())
    assert await other.texts() == ["hello"]
    await other.say("ben", "something new")
    await bot.start()
    assert await bot.texts() == ["hello", "something new"]
    assert [logged(each) for each in (bot, other)] == [1, 1]


async def test_processes_that_share_a_log_file_write_each_erasure_once(bot, other):
    other.key_file = bot.key_file
    await other.start()
    for each in (bot, other, bot):
        await each.ask("ben", "/forget")
    await other.service.core.eraser.catch_up()
    assert logged(bot) == 3
