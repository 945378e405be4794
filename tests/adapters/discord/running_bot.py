"""The adapter, running against the stand-in, with a host that only takes notes."""

import asyncio
from itertools import count

from adapters.discord.platform import DiscordPlatform
from adapters.discord.settings import DiscordSettings
from engine.events import ButtonPressed, Command
from engine.messages import Message
from engine.views import Paragraph, Post, Span, View
from tests.adapters.recording_host import RecordingHost, until


def view(*lines, **fields):
    return View(tuple(Paragraph((Span(line),)) for line in lines), **fields)


def pages(number, letter="a", **fields):
    """A view that needs exactly this many messages."""
    return view(*(f"{letter * 1500}{page}" for page in range(number)), **fields)


class RunningBot:
    def __init__(self, world, state_dir):
        self.world, self.server = world, world.server
        self.host = RecordingHost()
        self.task = None
        self._state_dir = state_dir
        self._keys = count()
        self.renew()

    def renew(self, **settings):
        """Forget everything that a restart would."""
        settings = {"token": self.server.token, "api_url": self.server.url} | settings
        self.platform = DiscordPlatform(DiscordSettings(**settings), self._state_dir)

    async def start(self):
        self.task = asyncio.create_task(self.platform.run(self.host))
        await until(lambda: self.server.gateway.connected or self.task.done())
        if self.task.done():
            self.task.result()

    async def stop(self):
        if self.task:
            self.task.cancel()
            await asyncio.gather(self.task, return_exceptions=True)
        await until(lambda: not self.server.gateway.sockets)

    async def restart(self):
        await self.stop()
        self.renew()
        await self.start()
        await self.settle()

    async def settle(self, channel=None):
        """Return once all that happened in the channel so far has been submitted."""
        call, event = await self.command("cy", "thread", channel)
        self.host.events.remove(event)
        del self.server.messages[call.original]

    async def command(self, member, command, channel=None):
        call = await self.server.call(member, command, channel)
        return call, await self.host.expect(Command, id=call.id)

    async def press(self, member, message, label):
        call = await self.server.press(member, message, label)
        return call, await self.host.expect(ButtonPressed, id=call.id)

    def post(self, shown, **fields):
        return Post(f"key-{next(self._keys)}", fields.pop("room", self.world.room), shown, **fields)

    def texts(self, **fields):
        return [message.text for message in self.host.seen(Message, **fields)]
