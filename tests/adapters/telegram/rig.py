"""The adapter, a recording host and a world, wired together."""

import asyncio
import struct
from itertools import count

from adapters.telegram.platform import TelegramPlatform
from adapters.telegram.settings import TelegramSettings
from engine.views import Image, Paragraph, Post, Span, View
from tests.adapters.recording_host import RecordingHost


def view(*lines, **fields):
    return View(tuple(Paragraph((Span(line),)) for line in lines), **fields)


def picture(width=640, height=480):
    """As much of a PNG as anything here reads."""
    return Image(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", width, height), "A chart")


class Rig:
    def __init__(self, world, folder):
        self.world = world
        self.host = RecordingHost()
        self.running = None
        self._folder = folder
        self._keys = count()
        self.platform = self.build()

    def build(self, **changes):
        """A new adapter that remembers only what is on disk, as after a restart."""
        settings = {
            name.removeprefix("UNBRAID_TELEGRAM__").lower(): value
            for name, value in self.world.environment.items()
        }
        self.platform = TelegramPlatform(TelegramSettings(**settings | changes), self._folder)
        return self.platform

    async def start(self, **changes):
        await self.stop()
        if changes:
            self.build(**changes)
        server = self.world.server
        method = "setWebhook" if "webhook_url" in changes else "getUpdates"
        before = len(server.calls[method])
        self.running = asyncio.create_task(self.platform.run(self.host))
        await server.wait_for(lambda: len(server.calls[method]) > before)

    async def restart(self):
        await self.stop()
        self.build()
        await self.start()

    async def stop(self):
        if self.running:
            self.running.cancel()
            await asyncio.gather(self.running, return_exceptions=True)

    def post(self, content, **fields):
        content = view(content) if isinstance(content, str) else content
        fields.setdefault("room", self.world.room)
        return Post(key=f"post-{next(self._keys)}", view=content, **fields)
