"""Writes a small database in the present format: python -m tests.storage.make_fixture

The key in `formats` protects nothing but these made-up lines.
"""

import asyncio
import shutil
import tempfile
from pathlib import Path

from sqlalchemy import text

from engine.links.model import load_model
from storage.backup import back_up
from tests.bot.rig import Bot

FORMATS = Path(__file__).with_name("formats")


async def make(folder):
    bot = Bot(folder, load_model())
    shutil.copy(FORMATS / "key", bot.key_file)
    await bot.start()
    await bot.join()
    erased = await bot.say("cy", "no idea", await bot.say("ben", "which port?"))
    await bot.say("ada", "8080", erased)
    await bot.ask("cy", "/optout")
    await bot.ask("ada", "/config timezone Europe/Berlin")
    await bot.ask("ben", "/thread")
    async with bot.database.read() as session:
        version = await session.value(text("SELECT version_num FROM alembic_version"))
    await bot.stop()
    back_up(bot.data_dir, FORMATS / f"{version}.db")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(make(Path(folder)))
