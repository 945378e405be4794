from datetime import UTC, datetime

import pytest

from bot.features.subscriptions import digests
from engine.events import Deleted, Edited, MemberJoined
from engine.views import PostKind
from tests.bot.rig import ROOM, quoted, text
from tests.bot.subscriptions.subscribers import converse, received, subscribe


@pytest.fixture
def builds(monkeypatch):
    """The time from which each digest that is built may read."""
    seen, compose = [], digests.compose

    async def counting(core, reader, *rest):
        seen.append(reader.since)
        return await compose(core, reader, *rest)

    monkeypatch.setattr(digests, "compose", counting)
    return seen


async def test_with_the_public_digest_off_it_comes_on_monday_morning_in_the_rooms_zone(bot):
    await bot.ask("ada", "/config digest off")
    await bot.ask("ada", "/config timezone Asia/Tokyo")
    assert "09:00 Asia/Tokyo" in text(await subscribe(bot, "ada", "digest"))
    asked, _ = await converse(bot)
    bot.clock.now = datetime(2026, 3, 8, 23, 59, tzinfo=UTC)
    await bot.wait(seconds=59)
    assert received(bot) == []
    await bot.wait(seconds=1)
    [digest] = [post for post in bot.platform.sent if post.kind is PostKind.DIGEST]
    assert digest.private_to == "ada"
    assert asked in quoted(digest)
    assert "A secret title" in text(digest)
    await bot.start()
    await bot.wait(minutes=1)
    await bot.wait(days=7)  # a quiet week
    assert received(bot) == [digest]


async def test_it_follows_the_rooms_schedule_from_when_that_is_set(bot):
    await subscribe(bot, "dan", "digest")
    await converse(bot)
    await bot.wait(hours=3)
    await bot.ask("ada", "/config digest daily 18:00")
    await converse(bot, "saw")
    await bot.wait(hours=21)
    assert received(bot) == []
    await bot.wait(hours=1)
    [digest] = received(bot)
    assert "saw" in text(digest)


async def test_a_digest_that_fell_due_during_downtime_is_sent_once(bot):
    await subscribe(bot, "dan", "digest")
    await converse(bot)
    bot.clock.now = datetime(2026, 3, 10, tzinfo=UTC)
    for _ in range(2):
        await bot.start()
        await bot.wait(minutes=1)
    assert len(received(bot, "dan")) == 1


async def test_each_sees_what_they_may_read_and_equal_views_are_built_once(bot, builds):
    await bot.join(hides_history=True)
    early = ["dan", "eve", "fay"]
    for member in early:
        await bot.submit(MemberJoined(ROOM, member, bot.clock.now))
        await subscribe(bot, member, "digest")
    await bot.wait(days=6)
    builds.clear()
    await converse(bot, "laser cutter")
    await bot.submit(MemberJoined(ROOM, "newt", bot.clock.now))
    await subscribe(bot, "newt", "digest")
    await converse(bot, "saw")
    await bot.wait(days=7)
    shown = {post.private_to: text(post) for post in received(bot)}
    assert all("laser cutter" in shown[member] for member in early)
    assert "saw" in shown["newt"]
    assert "laser" not in shown["newt"]
    assert len(builds) == 2


async def test_erasures_and_edits_reach_every_copy(bot):
    for member in ("dan", "eve"):
        await subscribe(bot, member, "digest")
    asked, answer = await converse(bot)
    await bot.wait(days=6)
    assert all("wipes" in text(post) for post in received(bot))
    await bot.submit(Edited(ROOM, answer, bot.clock.now, "cleo", "Buy a new one."))
    assert "wipes" not in bot.platform.visible_text()
    await bot.submit(Deleted(ROOM, (asked,)))
    assert "plywood" not in bot.platform.visible_text()
    assert {post.private_to for post in bot.platform.redactions} >= {"dan", "eve"}
