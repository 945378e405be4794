import json
import logging

import nio
import pytest

from adapters.platform import RetryLater
from engine.events import Deleted, Edited, MemberBanned, RoomRemoved
from engine.messages import Message
from tests.adapters.matrix.world import ENCRYPTION, ok
from tests.adapters.recording_host import until


async def withhold_keys(world, member):
    """Has the member's client hold back its room key; returns a function that delivers it."""
    await world.catch_up(member)
    client, held = world.clients[member], []
    send = client.send

    async def holding(method, path, *rest):
        if "/sendToDevice/" not in path:
            return await send(method, path, *rest)
        held.append((method, path, *rest))
        return await send("GET", "/_matrix/client/versions")

    async def deliver():
        for request in held:
            assert (await send(*request)).ok

    client.send = holding
    return deliver


async def test_late_keys_unlock_what_still_stands(encrypted):
    world, host = encrypted.world, encrypted.host
    deliver_bens, deliver_cys = await withhold_keys(world, "ben"), await withhold_keys(world, "cy")
    late = await world.say("ben", "late")
    await world.delete("ben", await world.say("ben", "withdrawn"))
    await world.say("cy", "spam")
    ok(await world.clients["ada"].room_ban(world.room_id, world.id_of("cy")))
    # A later key that does arrive makes the edit readable before its message.
    ben = world.clients["ben"]
    del ben.send
    ben.invalidate_outbound_session(world.room_id)
    await world.edit("ben", late, "late, mended")
    await host.expect(Edited, id=late)
    assert not host.seen(Message)

    await encrypted.stop()
    await encrypted.resume()
    await deliver_cys()
    await deliver_bens()
    message = await host.expect(Message, id=late)
    await encrypted.settle()
    assert [message.text for message in host.seen(Message)] == ["late", "marker"]
    assert host.events.index(message) < host.events.index(host.seen(Edited, id=late)[0])
    assert host.values[f"matrix:waiting:{world.room_id}"] is None


async def test_notes_are_kept_only_while_a_room_is_admitted(encrypted):
    world, host = encrypted.world, encrypted.host

    def notes():
        return [key for key, value in host.values.items() if value and world.room_id in key]

    host.admitting = False
    await withhold_keys(world, "ben")
    await world.say("ben", "unreadable")
    await encrypted.settle()
    assert not notes()
    host.admitting = True
    await world.say("ben", "unreadable too")
    await until(notes)
    ok(await world.clients["ada"].room_kick(world.room_id, world.bot))
    await host.expect(RoomRemoved)
    assert not notes()


async def test_odd_encrypted_events_change_nothing_and_stop_nothing(encrypted):
    world, host, ben = encrypted.world, encrypted.host, encrypted.world.clients["ben"]
    victim = await world.say("ben", "hello")
    for payload in (
        {"type": "m.room.redaction", "redacts": victim, "content": {"redacts": victim}},
        {"type": "m.room.member", "state_key": ben.user_id, "content": {"membership": "ban"}},
        {"type": "m.room.message", "content": {"msgtype": "m.image", "body": 5, "file": []}},
    ):
        sealed = ben.olm.group_encrypt(world.room_id, payload)
        request = nio.Api.room_send(
            ben.access_token, world.room_id, "m.room.encrypted", sealed, payload["type"]
        )
        assert (await ben.send(*request)).ok
    device = json.loads(host.values[f"matrix:login:{world.bot}"])["id"]
    broken = {
        "algorithm": "m.olm.v1.curve25519-aes-sha2",
        "sender_key": ben.olm.account.identity_keys["curve25519"],
        "ciphertext": {ben.device_store[world.bot][device].curve25519: {"type": 0, "body": "?"}},
    }
    ok(await ben.to_device(nio.ToDeviceMessage("m.room.encrypted", world.bot, device, broken)))
    await encrypted.settle()
    assert not host.seen(Deleted) + host.seen(MemberBanned)
    assert [message.text for message in host.seen(Message)] == ["hello", "marker"]


async def test_no_secret_reaches_the_state_folder_or_a_log(encrypted, caplog):
    world, host = encrypted.world, encrypted.host
    caplog.set_level(logging.DEBUG)
    # An image without an address fails nio's validation, whose warning quotes the event.
    message = await world.send("ben", {"msgtype": "m.image", "body": "swordfish"})
    await host.expect(Message, id=message)
    await encrypted.platform.send(encrypted.post("ben said swordfish"))
    assert await world.posts() == ["ben said swordfish"]
    login = json.loads(host.values[f"matrix:login:{world.bot}"])
    (store,) = encrypted.state_dir.iterdir()
    assert store.stat().st_mode & 0o077 == 0
    for secret in ("swordfish", login["token"], login["pickle_key"], world.id_of("ben")):
        assert secret.encode() not in store.read_bytes()
    assert "swordfish" not in caplog.text
    assert login["token"] not in caplog.text


async def test_one_time_keys_are_renewed_after_all_were_taken(encrypted):
    world = encrypted.world
    device = json.loads(encrypted.host.values[f"matrix:login:{world.bot}"])["id"]

    async def claim():
        return ok(await world.clients["ben"].keys_claim({world.bot: [device]})).one_time_keys

    await encrypted.stop()
    while await claim():
        pass
    await encrypted.resume()
    assert await claim()


async def test_a_key_that_is_not_delivered_stops_the_post(encrypted):
    for step in ("/keys/claim", "/sendToDevice/"):
        encrypted.relay.plan(step, (502, {}))
        with pytest.raises(RetryLater):
            await encrypted.platform.send(encrypted.post("readable"))
    await encrypted.platform.send(encrypted.post("readable"))
    assert await encrypted.world.posts() == ["readable"]


async def test_no_plaintext_follows_encryption_that_the_sync_has_not_seen(plain):
    world, held = plain.world, []

    async def stall(events):
        held.append(events)
        await until(lambda: False)

    plain.host.submit = stall
    await world.say("ben", "the sync stops here")
    await until(lambda: held)
    await world.publish_keys()
    await world.set_state(ENCRYPTION["type"], ENCRYPTION["content"])
    await plain.platform.send(plain.post("private"))
    post = (await world.bot_events())[-1]
    assert (post.body, post.decrypted) == ("private", True)
