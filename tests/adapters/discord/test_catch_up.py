"""No message is lost or out of order: at admission, after downtime, or when the bot is slow."""

import asyncio
from unittest.mock import AsyncMock

from adapters.discord import intake
from engine.events import Command, Deleted, RoomRemoved
from engine.messages import Message
from engine.views import MessageRef
from tests.adapters.discord import payloads
from tests.adapters.discord.payloads import bits, overwrite
from tests.adapters.recording_host import until

HISTORY = r"GET /channels/\d+/messages$"


async def say_many(server, number, channel=None):
    for count in range(number):
        await server.say("ben", str(count), channel)
    return [str(count) for count in range(number)]


async def test_recent_history_is_read_only_once_admitted(idle_bot, server, host, api):
    texts = await say_many(server, 130)
    await server.say("ben", "/forget")
    host.admitting = False
    idle_bot.renew(history_messages=120)
    await idle_bot.start()
    await server.say("ben", "while waiting")
    await idle_bot.settle()
    assert idle_bot.texts() == api.bodies(HISTORY) == []
    host.admitting = True
    await host.expect(Message, text="while waiting")
    assert idle_bot.texts() == [*texts[-118:], "while waiting"]
    assert not host.seen(Command)


async def test_history_precedes_a_message_that_beats_the_poll(idle_bot, server, host, monkeypatch):
    monkeypatch.setattr(intake, "ADMISSION_POLL", 3600)
    await server.say("ben", "old")
    host.admitting = False
    await idle_bot.start()
    await idle_bot.settle()
    host.admitting = True
    await server.say("ben", "new")
    await idle_bot.settle()
    assert idle_bot.texts() == ["old", "new"]


async def test_downtime_is_read_in_full_before_live_messages(bot, server, api):
    await server.say("ben", "before")
    await bot.settle()
    await bot.stop()
    missed = await say_many(server, 250)
    slow = asyncio.Event()
    api.fail(HISTORY, slow, skip=1)
    await bot.start()
    await server.say("ben", "live")
    slow.set()
    await bot.settle()
    assert bot.texts() == ["before", *missed, "live"]


async def test_threads_are_caught_up_even_if_new_or_archived(bot, server, host):
    old, private = await server.add_thread(), await server.add_thread(private_to=["ada"])
    for channel in (old, private):
        await server.say("ada", "before", channel)
        await bot.settle(channel)
    await bot.stop()
    new = await server.add_thread()
    missed = await say_many(server, 5, new)
    for channel in (old, private):
        await server.say("ada", "missed", channel)
        await server.archive(channel)
    bot.renew(history_messages=2)
    await bot.start()
    await bot.settle()
    await host.expect(Message, room=server.room_of(private), text="missed")
    assert bot.texts(lane=old) == ["before", "missed"]
    assert bot.texts(lane=new) == missed


async def test_a_quiet_channel_is_not_read_again(bot, server, api):
    await server.say("ben", "last")
    await bot.host.expect(Message)
    await bot.stop()
    api.requests.clear()
    await bot.start()
    await until(lambda: api.bodies("archived"))
    await bot.settle()
    assert api.bodies(HISTORY) == []


async def test_a_command_typed_during_downtime_keeps_its_time(bot, server, host):
    await server.say("ben", "before")
    await bot.settle()
    await bot.stop()
    typed = await server.say("ben", "/optout")
    await bot.start()
    command = await host.expect(Command, name="optout")
    assert command.time.isoformat() == server.messages[typed]["timestamp"]


async def test_failing_history_is_retried_and_refused_history_skipped(idle_bot, server, api):
    await server.say("ben", "old")
    api.fail(HISTORY, 503)
    await idle_bot.start()
    await idle_bot.settle()
    api.fail(HISTORY, 403)
    await idle_bot.restart()
    await server.say("ben", "live")
    await idle_bot.settle()
    assert idle_bot.texts() == ["old", "live"]


async def test_a_resumed_session_replays_and_a_new_one_catches_up(bot, server):
    await server.say("ben", "before")
    await bot.settle()
    for forget in (False, True):
        hanging_up = asyncio.create_task(server.gateway.hang_up(forget=forget))
        await asyncio.sleep(0)
        await server.say("ben", f"missed, {forget}")
        await hanging_up
        await until(lambda: server.gateway.connected)
        await server.say("ben", "live")
        await bot.settle()
    assert (server.gateway.resumed, server.gateway.identified) == (1, 2)
    assert bot.texts() == ["before", "missed, False", "live", "missed, True", "live"]


async def test_a_failed_submit_is_repeated_and_the_backlog_batched(bot, server, host):
    sizes, submit = [], host.submit

    async def counting(events):
        await submit(events)
        sizes.append(len(events))

    host.submit, host.failures = counting, 2
    texts = await say_many(server, 300)
    await bot.settle()
    assert bot.texts() == texts
    assert 1 < max(sizes) <= intake.BATCH


async def test_an_overflowing_queue_is_read_back_from_history(bot, server, monkeypatch, caplog):
    monkeypatch.setattr(intake, "QUEUE_LIMIT", 20)
    doomed = await server.say("ben", "before")
    await bot.settle()
    bot.host.failures = 1000
    await server.react(server.id_of("cy"), doomed, "👍")
    await until(lambda: bot.host.failures < 1000)
    await server.delete(doomed)
    texts = await say_many(server, 50)
    await until(lambda: "too far behind" in caplog.text)
    bot.host.failures = 0
    await bot.settle()
    assert bot.texts() == ["before", *texts]
    assert bot.host.seen(Deleted, ids=(doomed,))


async def test_a_stuck_room_does_not_hold_up_another(bot, server, api):
    stuck = asyncio.Event()
    api.fail(HISTORY, stuck)
    await server.add_channel("stuck")
    await until(lambda: len(api.bodies(HISTORY)) == 2)
    await server.say("ben", "flowing")
    await bot.host.expect(Message, text="flowing")
    stuck.set()


async def test_removals_during_downtime_are_found(bot, server, host):
    other = await server.add_channel("other")
    await bot.settle(other)
    await until(lambda: host.values)
    await bot.stop()
    await server.delete_channel(other)
    await bot.start()
    assert await host.expect(RoomRemoved) == RoomRemoved(server.room_of(other))
    await bot.stop()
    await server.remove_bot()
    await bot.start()
    await host.expect(RoomRemoved, room=f"discord:{server.guild}")


async def test_a_gateway_leaves_the_servers_of_other_shards_alone(bot, server, host):
    await until(lambda: host.values)
    await bot.stop()
    other_shard = (int(server.guild) >> 22) % 2 ^ 1
    host.keep = AsyncMock()
    bot.renew(shards=other_shard, shard_count=2)
    await bot.start()
    await until(lambda: host.keep.called)  # which it does as it finds the missing servers
    await bot.stop()
    assert [session.shard for session in server.gateway.sessions.values()][-1] == [other_shard, 2]
    assert not bot.platform.serves(bot.world.room)
    assert not host.seen(RoomRemoved)


async def test_another_bots_token_erases_nothing(bot, server, host, caplog):
    await until(lambda: host.values)
    await bot.stop()
    server.bot, server.joined = payloads.user(server.new_id(), "other", bot=True), False
    for attempt in (1, 2):
        await bot.start()
        await until(lambda n=attempt: caplog.text.count("is not in 1 stored servers") == n)
        await bot.stop()
    assert not host.seen(RoomRemoved)


async def test_gone_finds_deletions_of_the_downtime_cheaply(world, bot, server, api):
    thread = await server.add_thread()
    said = [MessageRef(world.room, await world.say("ben", str(n))) for n in range(20)]
    aside = MessageRef(world.room, await server.say("ben", "aside", thread), thread)
    imported = [MessageRef(world.room, "12"), MessageRef(world.room, "$x"), MessageRef("irc", "1")]
    await bot.settle()
    api.requests.clear()
    assert await bot.platform.gone(said) == set()
    assert api.requests == []

    await bot.stop()
    assert await bot.platform.gone(said) == set()
    await server.delete(said[3].id, said[19].id)
    await server.delete_channel(thread)
    await bot.restart()
    api.requests.clear()
    for _ in range(2):
        gone = await bot.platform.gone([*said, aside, *imported])
        assert gone == {said[3].id, said[19].id, aside.id}
    assert len(api.requests) == 4


async def test_gone_does_not_mistake_a_failure_for_a_deletion(world, bot, server, api):
    said = [MessageRef(world.room, await world.say("ben", "still here"))]
    await bot.settle()
    await bot.restart()
    api.fail(HISTORY, 503)
    assert await bot.platform.gone(said) == set()
    # The right is lost, and the bot has not been told yet.
    denial = overwrite(server.guild, deny=bits("read_message_history"))
    server.channels[server.general]["permission_overwrites"] = [denial]
    assert await bot.platform.gone(said) == set()
    assert api.refusals == [50001]
