"""The adapter, running against a world, with a recording host in place of the service."""

import asyncio
from contextlib import asynccontextmanager, suppress

from adapters.matrix.platform import MatrixPlatform
from adapters.matrix.settings import MatrixSettings
from adapters.platform import CommandInfo
from engine.events import RoomSeen
from engine.messages import Message
from engine.views import Paragraph, Post, Span, View
from tests.adapters.matrix.relay import open_relay
from tests.adapters.matrix.world import PASSWORD, ok, open_client, open_world
from tests.adapters.recording_host import RecordingHost, until


def view(*lines, **fields):
    return View(tuple(Paragraph((Span(line),)) for line in lines), **fields)


class Host(RecordingHost):
    commands = (CommandInfo("start", "Admit this group", "CODE", admits=True),)
    has_messages = False  # from an earlier run
    cursor_after_room = False

    async def keep(self, key, value):
        await super().keep(key, value)
        self.cursor_after_room |= key.startswith("matrix:cursor:") and bool(self.seen(RoomSeen))

    async def latest_ids(self, room):
        return {"": "$earlier"} if self.has_messages else await super().latest_ids(room)


class Rig:
    def __init__(self, world, relay, state_dir):
        self.world = world
        self.relay = relay
        self.state_dir = state_dir
        self.host = Host()
        self.task = None
        self.configure()

    def configure(self, **changes):
        settings = {"homeserver": self.relay.url, "user": self.world.bot, "password": PASSWORD}
        self.platform = MatrixPlatform(MatrixSettings(**settings | changes), self.state_dir)

    def start(self):
        self.task = asyncio.create_task(self.platform.run(self.host))

    async def join(self):
        self.start()
        await self.world.add_bot()
        await self.host.expect(RoomSeen, room=self.world.room)
        # The batch that announced the room is done, with its history, once the cursor moves.
        await until(lambda: self.host.cursor_after_room)

    @property
    def store(self):
        (file,) = self.state_dir.glob("*.db")
        return file

    async def problems(self):
        """What `doctor` would complain of."""
        findings = await self.platform.check(self.host.recall)
        return "\n".join(f"{each.text} {each.fix}" for each in findings if not each.ok)

    async def stop(self):
        task, self.task = self.task, None
        if task:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task

    async def failure(self):
        """Waits for the error that ends the run."""
        task, self.task = self.task, None
        await until(task.done)
        return task.exception()

    async def resume(self, **settings):
        """Starts again, with no memory but the host's values and the state folder."""
        self.host.events.clear()
        self.host.has_messages = bool(self.host.values)
        self.configure(**settings)
        self.start()
        await self.host.expect(RoomSeen, room=self.world.room)

    async def settle(self):
        """Returns once everything said so far is submitted."""
        marker = await self.world.say("ada", "marker")
        await self.host.expect(Message, id=marker)

    async def devices(self, sign_out_all=False):
        """The ids of the bot account's devices, as its owner would list them."""
        async with open_client(self.relay.url, self.world.bot) as client:
            ok(await client.login(PASSWORD))
            ids = [device.id for device in ok(await client.devices()).devices]
            ids.remove(client.device_id)
            ok(await client.logout(all_devices=sign_out_all))
            return ids

    def post(self, *lines, key="post", **fields):
        return Post(key, self.world.room, view(*lines), **fields)


@asynccontextmanager
async def open_rig(tmp_path, encrypted=False, joined=True):
    async with (
        open_world(tmp_path, encrypted) as world,
        open_relay(world.environment["UNBRAID_MATRIX__HOMESERVER"]) as relay,
    ):
        rig = Rig(world, relay, tmp_path / "state")
        try:
            if joined:
                await rig.join()
            yield rig
        finally:
            await rig.stop()
