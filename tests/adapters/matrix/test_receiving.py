"""What reaches the host from a real server."""

import asyncio

import nio
import pytest

from engine.errors import UserError
from engine.events import (
    Command,
    Deleted,
    Edited,
    JoinsMissed,
    MemberBanned,
    MemberJoined,
    MemberLeft,
    Reacted,
    RoomMoved,
    RoomRemoved,
    RoomSeen,
)
from engine.messages import Message
from tests.adapters.matrix.rig import open_rig
from tests.adapters.matrix.world import ok
from tests.adapters.recording_host import until


def texts(host):
    return [message.text for message in host.seen(Message) if message.text != "marker"]


@pytest.mark.parametrize("encrypted", [False, True])
async def test_a_conversation_across_a_restart(tmp_path, encrypted, monkeypatch):
    monkeypatch.setattr("adapters.matrix.sync.PAGE_SIZE", 4)
    async with open_rig(tmp_path, encrypted) as rig:
        world, host = rig.world, rig.host
        assert host.events[0] == RoomSeen(world.room, world.room, "Workshop", encrypted)
        question = await world.say("ben", "which port?")
        answer = await world.say("ada", "8448", reply_to=question)
        message = await host.expect(Message, id=answer)
        assert (message.text, message.name, message.reply_to) == ("8448", "ada", question)

        asking = asyncio.create_task(world.ask("ben", "thread 12", target=answer))
        command = await host.expect(Command, name="thread", argument="12", target=answer)
        await rig.platform.send(rig.post("two messages", in_reply_to=command.id))
        assert await asking == "two messages"

        relation = {"rel_type": "m.annotation", "event_id": answer, "key": "👍"}
        reaction = await world.send("ben", {"m.relates_to": relation}, "m.reaction")
        await host.expect(Reacted, id=reaction, target=answer, emoji="👍")
        assert texts(host) == ["which port?", "8448"]  # neither the command nor the bot's post

        login = host.values[f"matrix:login:{world.bot}"]
        await rig.stop()
        missed = [f"missed {number}" for number in range(11)]
        await world.delete("ben", question)
        for text in missed:
            await world.say("ben", text)
        await rig.resume()
        await rig.settle()
        assert texts(host) == missed
        assert host.seen(Deleted) == [Deleted(world.room, (question,))]
        assert host.values[f"matrix:login:{world.bot}"] == login


async def test_the_cursor_waits_for_the_host(plain):
    plain.host.failures = 1
    message = await plain.world.say("ben", "do not lose me")
    assert isinstance(await plain.failure(), OSError)
    await plain.resume()
    await plain.host.expect(Message, id=message)


async def test_history_is_read_but_its_commands_are_not_run(outside):
    await outside.world.say("ben", "before the bot")
    await outside.world.say("ada", "!forget room")
    outside.start()
    await outside.world.add_bot()
    await outside.world.say("ada", "/help")
    await outside.settle()
    assert texts(outside.host) == ["before the bot"]
    assert [command.name for command in outside.host.seen(Command)] == ["help"]

    await outside.stop()
    outside.host.values.clear()  # as with a new database
    await outside.resume()
    await outside.settle()
    assert texts(outside.host) == ["before the bot"]
    assert not outside.host.seen(Command)


@pytest.mark.parametrize("encrypted", [False, True])
async def test_redacting_an_edit_restores_the_earlier_text(tmp_path, encrypted):
    async with open_rig(tmp_path, encrypted) as rig:
        world, host = rig.world, rig.host
        message = await world.say("ben", "first")
        second = await world.edit("ben", message, "second")
        third = await world.edit("ben", message, "third")
        await world.edit("ada", message, "forged")
        await host.expect(Edited, id=message, text="forged", author=world.id_of("ada"))
        latest = (await host.expect(Edited, id=message, text="third")).time
        await rig.stop()
        await rig.resume()
        for edit, restored in ((third, "second"), (second, "first")):
            await world.delete("ben", edit)
            edited = await host.expect(Edited, id=message, text=restored, author=world.id_of("ben"))
            assert edited.time > latest
            latest = edited.time


async def test_an_edit_can_be_redacted_after_many_later_ones(outside, monkeypatch):
    monkeypatch.setattr("adapters.matrix.timeline.MAX_EDITS", 2)
    world, host = outside.world, outside.host
    outside.start()
    await world.add_bot()
    message, other = await world.say("ben", "first"), await world.say("ben", "other")
    edit = await world.edit("ben", message, "my password")
    for number in range(2):
        await world.edit("ben", other, f"version {number}")
    await outside.settle()
    await world.delete("ben", edit)
    await host.expect(Edited, id=message, text="first")


async def test_members_and_settings_change(plain):
    world, host = plain.world, plain.host
    ada, ben, cy = world.clients.values()
    await world.set_state("m.room.history_visibility", {"history_visibility": "joined"})
    await host.expect(RoomSeen, hides_history=True)
    await world.set_state("m.room.name", {"name": "Annex"})
    await host.expect(RoomSeen, title="Annex", hides_history=True)
    host.events.clear()
    ok(await ben.room_leave(world.room_id))
    ok(await ben.join(world.room_id))
    ok(await ada.room_ban(world.room_id, cy.user_id))
    await host.expect(MemberBanned, member=cy.user_id)
    assert [type(event) for event in host.events] == [MemberLeft, MemberJoined, MemberBanned]

    await plain.stop()
    ok(await ada.room_kick(world.room_id, world.bot))
    ok(await ada.room_invite(world.room_id, world.bot))
    await plain.resume()
    assert host.events[0] == RoomRemoved(world.room)


async def test_history_that_was_hidden_only_during_downtime_is_reported(plain):
    await plain.stop()
    for visibility in ("joined", "shared"):
        await plain.world.set_state("m.room.history_visibility", {"history_visibility": visibility})
    await plain.resume()
    await plain.settle()
    assert [seen.hides_history for seen in plain.host.seen(RoomSeen)] == [False, True, False]


async def test_joins_are_missed_where_there_is_no_cursor_to_catch_up_from(plain, monkeypatch):
    monkeypatch.setattr("adapters.matrix.sync.PAGE_SIZE", 2)
    await plain.stop()
    del plain.host.values[f"matrix:cursor:{plain.world.bot}"]
    plain.host.events.clear()
    await plain.resume()
    await plain.host.expect(JoinsMissed, room=plain.world.room)


async def test_invitations_follow_the_policy_and_outlast_a_failure(outside):
    world, host = outside.world, outside.host
    ada, ben, _ = world.clients.values()
    outside.configure(invites_from=[ben.user_id])
    outside.relay.plan("/join/", (502, {}))
    outside.start()
    ok(await ada.room_invite(world.room_id, world.bot))
    await host.expect(RoomRemoved, room=world.room)
    assert await world.membership(world.room_id) == "leave"

    pair = ok(await ben.room_create(invite=[world.bot])).room_id  # a room of two is a room
    await until(lambda: '"localhost", 9]' in (host.values.get(f"matrix:joining:{world.bot}") or ""))
    await outside.stop()
    outside.start()
    await host.expect(RoomSeen, room=f"matrix:{pair}")


@pytest.mark.parametrize("join_rule", ["public", "invite"])
async def test_an_upgrade_moves_the_room_once(plain, join_rule):
    world, host, ada = plain.world, plain.host, plain.world.clients["ada"]
    await world.set_state("m.room.join_rules", {"join_rule": join_rule})
    path = f"/_matrix/client/v3/rooms/{world.room_id}/upgrade"
    headers = {"Authorization": f"Bearer {ada.access_token}"}
    answer = await ada.send("POST", path, '{"new_version": "12"}', headers)
    new = (await answer.json())["replacement_room"]
    if join_rule == "invite":
        await plain.stop()
        plain.configure(invites_from=[])
        ok(await ada.room_invite(new, world.bot))
        plain.start()
    move = await host.expect(RoomMoved, room=world.room, new_room=f"matrix:{new}")
    assert host.events.index(host.seen(RoomSeen, room=move.new_room)[0]) < host.events.index(move)
    await plain.stop()
    await plain.resume()
    await plain.settle()
    assert not host.seen(RoomMoved)


async def test_a_claim_by_only_one_room_moves_nothing(plain):
    world, ben = plain.world, plain.world.clients["ben"]
    claim = {"room_id": world.room_id, "event_id": "$made-up"}
    claimant = ok(await ben.room_create(predecessor=claim, invite=[world.bot])).room_id
    unrelated = ok(await ben.room_create(preset=nio.RoomPreset.public_chat)).room_id
    await world.set_state("m.room.tombstone", {"replacement_room": unrelated, "body": "moved"})
    for room_id in (claimant, unrelated):
        await plain.host.expect(RoomSeen, room=f"matrix:{room_id}")
    assert not plain.host.seen(RoomMoved)


async def test_sessions_that_end(plain):
    world, host = plain.world, plain.host
    device = (await plain.devices())[0]
    expired = (401, {"errcode": "M_UNKNOWN_TOKEN", "soft_logout": True})
    await plain.stop()
    plain.relay.plan("/whoami", expired)
    await plain.resume()
    assert await plain.devices() == [device]

    await plain.devices(sign_out_all=True)
    await world.say("ben", "wakes the sync")
    assert isinstance(await plain.failure(), UserError)

    plain.configure(password="hunter2")
    with pytest.raises(UserError, match="UNBRAID_MATRIX__PASSWORD") as error:
        await plain.platform.run(host)
    assert "hunter2" not in str(error.value)
    await plain.resume()
    assert await plain.devices() not in ([], [device])
