"""Private posts and calls in direct rooms."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from adapters.platform import NoPrivateChannel
from engine.events import RoomSeen
from engine.views import MessageRef, Paragraph, PostKind, Span, View
from tests.adapters.matrix.rig import view
from tests.adapters.matrix.world import PASSWORD, ok, open_client
from tests.adapters.recording_host import until


def for_ben(rig, text, **fields):
    fields = {"in_reply_to": "$call", "private_to": rig.world.id_of("ben")} | fields
    return rig.post(text, key=text, **fields)


def room_of(parts):
    return parts[0].split()[0]


async def test_one_encrypted_room_is_made_and_redactions_reach_it(plain):
    world, post = plain.world, for_ben(plain, "first secret")
    parts = await plain.platform.send(post)
    assert await world.private_posts("ben") == ["first secret"]
    assert world.clients["ben"].rooms[room_of(parts)].encrypted
    await plain.stop()
    await plain.resume()
    assert await plain.platform.find_sent(post, datetime.now(UTC)) == parts
    second = await plain.platform.send(for_ben(plain, "second"))
    assert room_of(second) == room_of(parts)
    parts = await plain.platform.edit(parts, replace(post, view=view("first"), redacted=True))
    assert await world.private_posts("ben") == ["second", "first"]
    await plain.platform.retract(parts, post)
    assert await world.private_posts("ben") == ["second"]
    assert await world.posts() == []
    findings = await plain.platform.check(plain.host.recall)
    assert [world.room_id in each.text for each in findings if " in !" in each.text] == [True]
    assert {seen.room for seen in plain.host.seen(RoomSeen)} == {world.room}


async def test_whoever_left_is_invited_again_only_when_they_ask(plain):
    world = plain.world
    room = room_of(await plain.platform.send(for_ben(plain, "first")))
    ok(await world.clients["ben"].room_leave(room))
    with pytest.raises(NoPrivateChannel):
        await plain.platform.send(for_ben(plain, "digest", in_reply_to=None, kind=PostKind.DIGEST))
    assert room_of(await plain.platform.send(for_ben(plain, "asked"))) == room
    assert "asked" in await world.private_posts("ben")


async def test_a_members_own_room_is_used_only_while_nobody_else_can_read_it(plain):
    world, ben = plain.world, plain.world.clients["ben"]
    await plain.stop()
    room = await world.open_direct_room("ben", encrypted=False)
    ok(await ben.room_send(room, "m.room.message", {"msgtype": "m.text", "body": "!find saw"}))
    await plain.resume()
    [call] = await until(lambda: plain.host.direct_calls)
    assert (call.name, call.argument, call.author) == ("find", "saw", ben.user_id)
    post = for_ben(plain, "first")
    assert room_of(parts := await plain.platform.send(post)) == room
    ok(await ben.room_invite(room, world.id_of("cy")))
    assert room_of(await plain.platform.send(for_ben(plain, "second"))) != room
    assert await plain.platform.edit(parts, replace(post, view=view("new"), redacted=True)) == []
    assert {event.room for event in plain.host.events} == {world.room}
    assert not any(ben.user_id in f"{key} {value}" for key, value in plain.host.values.items())


async def test_an_encrypted_rooms_words_never_go_to_a_plain_one(encrypted):
    world = encrypted.world
    room = await world.open_direct_room("ben", encrypted=False)
    hello = {"msgtype": "m.text", "body": "hello"}
    ok(await world.clients["ben"].room_send(room, "m.room.message", hello))
    await until(lambda: encrypted.host.direct_calls)
    assert room_of(await encrypted.platform.send(for_ben(encrypted, "secret"))) != room


async def test_nor_do_they_when_a_plain_room_asks_for_them(plain):
    world = plain.world
    room = await world.open_direct_room("ben", encrypted=False)
    hello = {"msgtype": "m.text", "body": "hello"}
    ok(await world.clients["ben"].room_send(room, "m.room.message", hello))
    await until(lambda: plain.host.direct_calls)
    quote = Span("secret", link=MessageRef("matrix:!elsewhere:localhost", "$message"))
    post = replace(for_ben(plain, "secret"), view=View((Paragraph((quote,)),)))
    assert room_of(await plain.platform.send(post)) != room


async def test_a_member_without_keys_cannot_be_reached(plain):
    async with open_client(plain.relay.url) as client:
        ok(await client.register(f"keyless{plain.world.bot[8:].partition(':')[0]}", PASSWORD))
        with pytest.raises(NoPrivateChannel):
            await plain.platform.send(for_ben(plain, "secret", private_to=client.user_id))
        assert not ok(await client.sync()).rooms.invite
