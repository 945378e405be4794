"""Rights come from Discord at the time of asking."""

import pytest

from adapters.platform import RetryLater
from engine.events import ONLOOKER, HistoryGranted, MemberJoined, RoomSeen
from engine.views import MessageRef
from tests.adapters.discord.payloads import VOICE, bits, overwrite, role


async def test_a_demoted_admin_is_no_admin_at_once(world, bot, server):
    ada = server.id_of("ada")
    assert await bot.platform.is_admin(world.room, ada)
    server.members[ada]["roles"] = []
    for member in (ada, server.id_of("ben"), server.new_id(), "12:bridged"):
        assert not await bot.platform.is_admin(world.room, member)


async def test_not_knowing_is_not_a_no(world, idle_bot, server, api):
    with pytest.raises(RetryLater):
        await idle_bot.platform.is_admin(world.room, server.id_of("ada"))
    await idle_bot.start()
    await idle_bot.settle()
    api.fail("members", 503)
    with pytest.raises(RetryLater):
        await idle_bot.platform.can_read(world.room, server.id_of("ada"))


@pytest.mark.parametrize("right", ["view_channel", "read_message_history"])
async def test_reading_needs_both_rights(bot, server, right):
    rules = [overwrite(server.guild, deny=bits(right)), overwrite(server.moderators, bits(right))]
    room = server.room_of(await server.add_channel("staff", overwrites=rules))
    await bot.settle()
    assert await bot.platform.can_read(room, server.id_of("ada"))
    assert not await bot.platform.can_read(room, server.id_of("ben"))


async def test_a_voice_channels_text_needs_connect_too(bot, server):
    connect = bits("connect")
    rules = [overwrite(server.guild, deny=connect), overwrite(server.moderators, connect)]
    room = server.room_of(await server.add_channel("staff", VOICE, rules))
    await bot.settle()
    assert await bot.platform.can_read(room, server.id_of("ada"))
    assert not await bot.platform.can_read(room, server.id_of("ben"))


async def test_a_channel_without_history_says_which_callers_may_read_it(bot, server, host):
    right = bits("read_message_history")
    rules = [overwrite(server.guild, deny=right), overwrite(server.moderators, right)]
    await server.change_channel(server.general, permission_overwrites=rules)
    for caller in ("ada", "ben"):
        await bot.command(caller, "thread")
    assert [each.member for each in host.seen(HistoryGranted)] == [server.id_of("ada")]
    assert {each.member for each in host.seen(MemberJoined)} == {ONLOOKER, server.id_of("ben")}


async def test_a_new_role_that_cannot_read_back_hides_the_history(world, bot, server, host):
    everyone = role(server.guild, "@everyone", 0)
    own = role(server.bot_role, "unbraid", bits("view_channel") | bits("read_message_history"))
    guests = role(server.new_id(), "guests", bits("view_channel"))
    for change, changed in (("UPDATE", own), ("UPDATE", everyone), ("CREATE", guests)):
        assert not host.seen(RoomSeen, hides_history=True)
        payload = {"guild_id": server.guild, "role": changed}
        await server.gateway.dispatch(f"GUILD_ROLE_{change}", payload)
        await bot.settle()
    assert host.seen(RoomSeen, room=world.room, hides_history=True)


async def test_a_private_thread_is_for_its_members(bot, server):
    room = server.room_of(await server.add_thread(private_to=["ben"]))
    await bot.settle()
    assert await bot.platform.can_read(room, server.id_of("ben"))
    assert not await bot.platform.can_read(room, server.id_of("ada"))
    assert not await bot.platform.can_read(server.room_of(server.new_id()), server.id_of("ben"))


async def test_links_name_their_room_and_lane(world, bot, server):
    public, private = await server.add_thread(), await server.add_thread(private_to=["ada"])
    await server.archive(public)
    await bot.settle()
    parse, start = bot.platform.parse_link, f"https://discord.com/channels/{server.guild}"
    assert parse(f" <{start}/{server.general}/7> ") == MessageRef(world.room, "7")
    assert parse(f"{start}/{public}/7") == MessageRef(world.room, "7", public)
    assert parse(f"{start}/{private}/7") == MessageRef(server.room_of(private), "7")
    assert parse("https://ptb.discord.com/channels/1/2/3") == MessageRef("discord:1/2", "3")
    for text in ("12", f"{start}/{public}", "https://discord.com.example/channels/1/2/3"):
        assert parse(text) is None
