"""The real `unbraid` command, in processes of its own, pointed at a `World`."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager
from functools import partial

from tests.adapters.discord import world as discord
from tests.adapters.matrix import world as matrix
from tests.adapters.telegram import world as telegram

WORLDS = {
    "telegram": telegram.open_world,
    "discord": discord.open_world,
    "matrix": matrix.open_world,
    "matrix-encrypted": partial(matrix.open_world, encrypted=True),
}


class Installation:
    run_words = ("run",)

    def __init__(self, folder, *environments):
        self.folder = folder
        self.log = folder / "log"
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("UNBRAID_")}
        self.environment["UNBRAID_DATA_DIR"] = str(folder / "data")
        self.environment["UNBRAID_KEY_FILE"] = str(folder / "keys" / "key")
        for environment in environments:
            self.environment |= environment

    async def call(self, *words):
        """The exit status and the output."""
        process = await self.launch(*words)
        output, _ = await process.communicate()
        return process.returncode, output.decode()

    @asynccontextmanager
    async def running(self):
        """Yields the line that the bot prints when it is ready, and ends it with SIGTERM."""
        process = await self.launch(*self.run_words)
        try:
            ready = (await process.stdout.readline()).decode()
            assert ready, self.log.read_text()
            yield ready
        finally:
            if process.returncode is None:
                process.terminate()
            await process.communicate()
        assert process.returncode == 0, self.log.read_text()

    async def launch(self, *words):
        with self.log.open("a") as log:
            return await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "bot", *words),
                env=self.environment,
                cwd=self.folder,
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
            )
