"""How the courier treats the posts to subscribers."""

import asyncio
from itertools import pairwise

import pytest

from adapters.commands import as_command
from adapters.platform import NoPrivateChannel, RetryLater
from bot.core import courier, pacing
from bot.features.subscriptions.deliveries import Deliveries
from engine.events import Deleted
from engine.views import PostKind
from storage import rooms, subscriptions
from storage.subscriptions import Feed, Subscription
from tests.bot.rig import ROOM, text
from tests.bot.subscriptions.subscribers import converse, received


async def enrol(bot, count):
    """Subscribe so many to the digest, and return the id of a message that it will quote."""
    await bot.ask("ada", "/config digest off")
    async with bot.database.write(ROOM) as session:
        room = await rooms.find(session, ROOM)
        for member in (f"reader{number}" for number in range(count)):
            bot.platform.readers.add((ROOM, member))
            hashed = session.cipher.hash(member)
            await subscriptions.save(
                session, Subscription(room.key, hashed, Feed.DIGEST, member, bot.clock.now)
            )
    asked, _ = await converse(bot)
    return asked


async def hold_digests(bot):
    """Queue the digests, and keep the first in the platform's hands until the event is set."""
    reached, release = asyncio.Event(), asyncio.Event()

    async def hold(post):
        if post.kind is PostKind.DIGEST:
            reached.set()
            await release.wait()

    bot.platform.before_send = hold
    bot.clock.now = bot.clock.now.replace(day=9)
    await bot.service.core.schedule.run_due()
    await bot.get(Deliveries).tasks.drain()
    await reached.wait()
    return release


async def test_an_answer_waits_for_none_of_a_thousand_digests(bot):
    await enrol(bot, 1000)
    await hold_digests(bot)
    assert sum(row.feed == "digest" for row in await bot.rows("posts")) == 1000
    answered = asyncio.Event()

    async def note(post):
        answered.set()

    bot.platform.before_send = note
    await bot.handle(as_command(bot.message("ben", "/thread 1")))
    await answered.wait()
    assert "plywood" in text(bot.platform.sent[-1])
    assert received(bot) == []


async def test_what_changes_while_digests_wait_counts(bot):
    asked = await enrol(bot, 8)
    release = await hold_digests(bot)
    async with bot.database.read() as session:
        _, lost, quitter, *others = [
            each.reader for each in await subscriptions.in_room(session, 1)
        ]
    bot.platform.readers.remove((ROOM, lost))
    await bot.handle(as_command(bot.message(quitter, "/unsubscribe")), Deleted(ROOM, (asked,)))
    release.set()
    await bot.service.settle()
    assert [post.private_to for post in received(bot)[1:]] == others
    assert not any("plywood" in text(post) for post in received(bot)[1:])
    assert "plywood" not in bot.platform.visible_text()
    assert len(await bot.rows("subscriptions")) == 6


async def test_one_subscribers_trouble_holds_up_no_other(bot, monkeypatch):
    monkeypatch.setattr(courier, "FIRST_PAUSE", 0.001)
    await enrol(bot, 4)
    tried = []

    async def fail(post):
        tried.append(post.private_to)
        if post.private_to == tried[0] and len(received(bot)) < 2:
            raise RetryLater("their server is down")
        if len(tried) == 2:
            raise NoPrivateChannel("they have blocked the bot")

    bot.platform.before_send = fail
    await bot.wait(days=6)
    assert [post.private_to for post in received(bot)] == [*tried[2:4], tried[0]]
    assert not [
        post for post in bot.platform.sent if "plywood" in text(post) and not post.private_to
    ]


async def test_nothing_is_sent_while_the_right_to_read_is_in_doubt(bot, monkeypatch):
    monkeypatch.setattr(courier, "FIRST_PAUSE", 0.001)
    await enrol(bot, 1)
    sent_before = []

    async def can_read(room, member):
        sent_before.append(len(received(bot)))
        if len(sent_before) < 3:
            raise RetryLater("the platform is down")
        return True

    bot.platform.can_read = can_read
    await bot.wait(days=6)
    assert (sent_before, len(received(bot))) == ([0, 0, 0], 1)


@pytest.fixture
def seconds(monkeypatch):
    """A clock for the pace, which moves only while that sleeps."""
    now = [0.0]

    async def sleep(length):
        now[0] += max(0, length)

    monkeypatch.setattr(pacing, "monotonic", lambda: now[0])
    monkeypatch.setattr(pacing, "sleep", sleep)
    return now


@pytest.mark.parametrize(
    ("platform", "pause"), [("telegram", 0.1), ("discord", 0.5), ("matrix", 10)]
)
async def test_digests_keep_their_platforms_pace_and_heed_its_limit(bot, seconds, platform, pause):
    await enrol(bot, 4)
    bot.platform.name, times = platform, []

    async def note(post):
        times.append(seconds[0])
        if len(times) == 2:
            raise RetryLater("a rate limit", 0.125)

    bot.platform.before_send = note
    await bot.wait(days=6)
    gaps = [later - earlier for earlier, later in pairwise(times)]
    assert gaps == pytest.approx([pause, max(pause, 0.125), pause, pause])
    assert len(received(bot)) == 4
