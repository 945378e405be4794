"""The bot and Element's crypto library, in its default mode and with insecure devices excluded."""

import asyncio
import json
import os
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from engine.messages import Message
from tests.adapters.matrix.rig import open_rig
from tests.adapters.matrix.world import PASSWORD, PATIENCE, ok, open_client

FOLDER = Path(__file__).parent / "element"
INSTALLED = shutil.which("node") and (FOLDER / "node_modules").exists()
pytestmark = pytest.mark.skipif(
    not INSTALLED and os.environ.get("CI") != "true",
    reason="the test against Element's library needs Node.js 18 or later, and npm",
)


@asynccontextmanager
async def open_element(world):
    """A new member of the room. Yields the function that makes requests of member.mjs."""
    server = world.environment["UNBRAID_MATRIX__HOMESERVER"]
    async with open_client(server) as client:
        ok(await client.register(f"element-{world.bot[1:].partition(':')[0]}", PASSWORD))
        ok(await client.join(world.room_id))
    login = {"TOKEN": client.access_token, "USER_ID": client.user_id, "DEVICE_ID": client.device_id}
    process = await asyncio.create_subprocess_exec(
        # Optimising the library's code would take longer than the test.
        *("node", "--liftoff-only", FOLDER / "member.mjs"),
        env={"PATH": os.environ["PATH"], "SERVER": server, "ROOM_ID": world.room_id, **login},
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )

    async def answer():
        return json.loads(await asyncio.wait_for(process.stdout.readline(), PATIENCE))

    async def element(action, **fields):
        process.stdin.write(json.dumps({"action": action, **fields}).encode() + b"\n")
        return await answer()

    try:
        assert await answer() == "ready"
        yield element
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def assert_each_reads_the_other(rig, element, key):
    (post,) = await rig.platform.send(rig.post("signed", key=key))
    for strict in (False, True):
        shown = await element("read", event=post, strict=strict)
        assert shown == {"text": "signed", "shield": "None"}
        said = await element("say", text="hello", strict=strict)
        await rig.host.expect(Message, id=said, text="hello")


async def test_element_trusts_the_bot_once_it_is_cross_signed(tmp_path):
    async with (
        open_rig(tmp_path, encrypted=True, joined=False) as rig,
        open_element(rig.world) as element,
    ):
        rig.relay.plan("/device_signing/", (403, {}))
        await rig.join()
        withheld = await element("say", text="not for unsigned devices", strict=True)
        await rig.host.expect(Message, id=await element("say", text="for all", strict=False))
        assert not rig.host.seen(Message, id=withheld)
        (post,) = await rig.platform.send(rig.post("unsigned"))
        shown = await element("read", event=post, strict=False)
        assert shown == {"text": "unsigned", "shield": "Red"}
        assert await element("read", event=post, strict=True) == {"error": "UnsignedSenderDevice"}

        await rig.stop()
        await rig.resume()
        await assert_each_reads_the_other(rig, element, "same device")

        await rig.stop()
        rig.store.write_bytes(b"")
        await rig.resume()
        await assert_each_reads_the_other(rig, element, "new device")
