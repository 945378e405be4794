"""Bans, edits and deletions that Discord did not announce."""

import re

from engine.events import Deleted, Edited, MemberBanned
from engine.views import MessageRef
from tests.adapters.discord.payloads import bits
from tests.adapters.recording_host import until


async def test_the_invitation_asks_for_the_right_to_hear_of_bans(bot, server, host):
    await server.grant_bot(0)
    [fault] = [finding for finding in await bot.platform.check() if not finding.ok]
    assert "View Audit Log" in fault.text
    await server.ban("cy")
    await bot.settle()
    assert not host.seen(MemberBanned)

    await server.grant_bot(int(re.search(r"permissions=(\d+)", fault.fix)[1]))
    await host.expect(MemberBanned, member=server.id_of("cy"))
    await server.ban("ben")
    await host.expect(MemberBanned, member=server.id_of("ben"))
    assert all(finding.ok for finding in await bot.platform.check())


async def test_the_log_names_the_missing_right(bot, server, caplog):
    await bot.stop()
    await server.grant_bot(bits())
    await bot.restart()
    await until(lambda: "View Audit Log" in caplog.text)


async def test_bans_of_the_downtime_are_read_once(bot, server, host):
    for banned in ("ben", "ada"):
        await bot.stop()
        await server.ban(banned)
        await bot.restart()
        await until(lambda: server.audit_log[-1]["id"] in host.values.values())
    banned = [ban.member for ban in host.seen(MemberBanned)]
    assert banned == [server.id_of("ben"), server.id_of("ada")]


async def test_edits_and_deletions_of_the_downtime_are_found(world, bot, server, host):
    said = [await world.say("ben", f"password {number}") for number in range(3)]
    await bot.settle()
    await bot.stop()
    await server.edit(said[0], "never mind")
    await server.delete(said[1])
    host.stored = [MessageRef(world.room, each) for each in said]
    await bot.restart()
    await host.expect(Edited, id=said[0], text="never mind")
    await host.expect(Deleted, ids=(said[1],))


async def test_an_older_message_is_brought_up_to_date_before_it_is_quoted(world, bot, server, host):
    said = await world.say("ben", "my password")
    await bot.settle()
    await bot.stop()
    await server.edit(said, "never mind")
    await bot.restart()
    assert await bot.platform.gone([MessageRef(world.room, said)]) == set()
    assert host.seen(Edited, id=said, text="never mind")
