"""What the bot reads when a room is admitted."""

import asyncio

from engine.events import Command, Edited, RoomRemoved, RoomSeen
from engine.messages import Message
from tests.adapters.installation import Installation
from tests.adapters.matrix.rig import open_rig
from tests.adapters.matrix.test_encryption import withhold_keys
from tests.adapters.matrix.test_receiving import texts
from tests.adapters.matrix.world import ok, open_world


async def approve(rig):
    """As the operator does it, outside the room. The host had dropped all that came before."""
    await rig.settle()
    rig.host.events[:] = rig.host.seen(RoomSeen)
    rig.host.admitting = True
    await rig.settle()


async def rejoin(world, member):
    ok(await world.clients[member].room_leave(world.room_id))
    ok(await world.clients[member].join(world.room_id))
    world.devices_changed()


async def test_approval_brings_the_latest_messages_and_no_command(outside, monkeypatch):
    monkeypatch.setattr("adapters.matrix.history._PAGE_SIZE", 3)
    world, host = outside.world, outside.host
    await world.say("ben", "too old")
    first = await world.say("ben", "before the bot")
    await world.edit("ben", first, "mended")
    await world.delete("ben", await world.say("ben", "withdrawn"))
    host.admitting = False
    outside.configure(history_messages=4)
    await outside.join()
    await world.say("ada", "!forget room")
    await world.say("ben", "before approval")
    outside.relay.plan("/messages", (502, {}))
    await approve(outside)
    assert texts(host) == ["before the bot", "before approval"]
    assert host.seen(Edited, id=first, text="mended")
    assert not host.seen(Command)


async def test_history_goes_between_the_admitting_command_and_what_follows(outside):
    world, host = outside.world, outside.host
    await world.say("ben", "before")
    host.admitting = False  # a worker has yet to handle the command
    await outside.join()
    await outside.settle()
    await outside.stop()
    await world.say("ada", "!start 1234")
    await world.say("ben", "after")
    await outside.resume()
    await outside.settle()
    assert texts(host) == ["before", "after"]
    assert host.seen(Command) == [host.events[1]]


async def test_history_that_is_refused_holds_nothing_up(outside):
    await outside.world.say("ben", "before")
    outside.relay.plan("/messages", (403, {}))
    await outside.join()
    await outside.settle()
    assert not texts(outside.host)


async def test_history_ends_where_the_bot_could_not_see_who_joined(outside):
    world, host, ada = outside.world, outside.host, outside.world.clients["ada"]
    await world.set_state("m.room.history_visibility", {"history_visibility": "joined"})
    host.admitting = False
    await outside.join()
    await world.say("ben", "not for cy")
    ok(await ada.room_kick(world.room_id, world.bot))
    await host.expect(RoomRemoved)
    await rejoin(world, "cy")
    await world.add_bot()
    await world.say("ben", "for all")
    await approve(outside)
    assert texts(host) == ["for all"]


async def test_history_ends_where_it_was_opened(outside):
    world = outside.world
    outside.host.admitting = False
    await outside.join()
    for visibility in ("joined", "shared"):
        await world.set_state("m.room.history_visibility", {"history_visibility": visibility})
        await world.say("ben", f"while {visibility}")
    await approve(outside)
    assert texts(outside.host) == ["while shared"]


async def test_a_late_key_runs_no_old_command_and_adds_nothing_older(tmp_path):
    async with open_rig(tmp_path, encrypted=True, joined=False) as rig:
        world, host = rig.world, rig.host
        host.admitting = False
        rig.configure(history_messages=3)
        await rig.join()
        deliver = await withhold_keys(world, "ben")
        await world.say("ben", "too old")
        await world.say("ben", "!forget me")
        late = await world.say("ben", "late")
        await approve(rig)
        await deliver()
        await host.expect(Message, id=late)
        assert texts(host) == ["late"]
        assert not host.seen(Command)


async def talk_before_admission(world, code):
    """Returns what `!status` says of the message that the bot cannot decrypt."""
    await world.add_bot()
    question = await world.say("ben", "how do I tune a xylophone?")
    await rejoin(world, "cy")
    answer = await world.say("ada", "by filing its bars", reply_to=question)
    await withhold_keys(world, "cy")
    await world.say("cy", "unreadable")
    await world.ask("ada", f"start {code}")
    thread = await world.ask("ada", "thread", answer)
    assert "xylophone" in thread
    assert thread in await world.private_posts("ada")  # cy joined after it, and must not see it
    count = "1 message of the last 7 days could not be decrypted"
    assert count in await world.ask("ada", "status")
    assert not any("xylophone" in post for post in await world.posts())
    return count


async def test_the_running_bot_shows_history_only_to_those_who_were_there(tmp_path):
    async with open_world(tmp_path, encrypted=True) as world, asyncio.timeout(300):
        unbraid = Installation(tmp_path, world.environment)
        async with unbraid.running() as ready:
            count = await talk_before_admission(world, ready.split()[-1])
        status, output = await unbraid.call("doctor")
        assert status != 0
        assert count in output
        assert "device is cross-signed" in output
