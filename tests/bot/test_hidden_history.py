"""Who is shown what, in a room that hides its history from newcomers."""

import asyncio
from datetime import timedelta

import pytest

from adapters.commands import as_command
from adapters.platform import RetryLater
from bot.core.commands import answering
from bot.features.threads.thread_view import PAGE_SIZE
from engine.events import HistoryGranted, JoinsMissed, MemberJoined, MemberLeft, RoomMoved
from engine.views import PostKind
from tests.bot.rig import ROOM, Bot, quoted, text

SECRET = "Does anyone know where the vault key is kept?"
LEFT_OUT = "This room hides its history from newcomers, so I left out 1 earlier message."


async def arrives(bot, member="new", room=ROOM):
    bot.clock.now += timedelta(seconds=5)
    await bot.submit(MemberJoined(room, member, bot.clock.now))


@pytest.fixture
async def hidden(bot):
    """Ben has said something, and then "new" has joined."""
    await bot.join(hides_history=True)
    await bot.say("ben", SECRET)
    await arrives(bot)
    return bot


@pytest.fixture
async def on(tmp_path, model):
    """Starts a bot whose room is on the named platform, and hides its history."""
    bot = Bot(tmp_path / "other", model)

    async def start(platform):
        bot.platform.name = platform
        await bot.start()
        await bot.join(room := f"{platform}:1", hides_history=True)
        return bot, room

    yield start
    await bot.stop()


async def test_a_join_counts_though_the_room_still_looked_open(bot):
    await bot.say("ben", SECRET)
    await arrives(bot)
    await bot.start()
    await bot.join(hides_history=True)
    assert "cannot show thread 1" in text(await bot.ask("new", "/thread 1"))


async def test_a_join_dated_no_later_than_a_message_that_it_followed(bot):
    await bot.join(hides_history=True)
    await bot.say("ben", SECRET)
    join = MemberJoined(ROOM, "new", bot.clock.now - timedelta(days=1))
    await bot.submit(join)
    after = await bot.say("ben", "the vault is shut")
    await bot.submit(join)  # a redelivery
    assert quoted(await bot.ask("new", "/find vault")) == [after]


async def test_no_join_is_stored_before_approval(bot):
    await bot.start(type(bot.policy)())
    await bot.join("chat:waiting", hides_history=True)
    await arrives(bot, room="chat:waiting")
    await bot.submit(MemberLeft("chat:waiting", "old"))
    assert await bot.rows("joins") == []


@pytest.mark.parametrize("call", ["digest", "unanswered", "me", "find vault", "threads", "catchup"])
async def test_an_empty_answer_says_what_is_withheld(hidden, call):
    answer = text(await hidden.ask("new", f"/{call}"))
    assert "may show" in answer and answer.endswith(LEFT_OUT)
    hidden.platform.has_private = False
    answer = text(await hidden.ask("ben", f"/{call} 1d" if call == "me" else f"/{call}"))
    assert "vault" not in answer and "open a direct chat" in answer


@pytest.mark.parametrize(
    "call", ["thread 1", "recap 1", "digest", "unanswered", "me", "find shelf", "threads"]
)
async def test_a_partial_answer_says_what_is_withheld(hidden, call):
    await hidden.say("new", "Does anyone know which shelf holds the spare batteries?", "m1")
    answer = text(await hidden.ask("new", f"/{call}"))
    assert "vault" not in answer and answer.endswith(LEFT_OUT)


async def test_nothing_is_said_to_be_withheld_where_nothing_is(hidden):
    await hidden.wait(days=2)
    await hidden.say("new", "hello there")
    for call in ("/digest 1h", "/unanswered 1h", "/threads", "/thread"):
        assert "hides" not in text(await hidden.ask("new", call))


async def test_a_member_who_never_spoke_keeps_what_the_bot_heard(hidden):
    post = await hidden.ask("quiet", "/unanswered")
    assert post.private_to == "quiet" and SECRET in text(post)


async def test_the_admin_is_told_of_the_setting_that_shares_history(hidden):
    assert "/config history shared" in text(await hidden.ask("ada", "/start"))
    await hidden.ask("ada", "/config history shared")
    post = await hidden.ask("new", "/thread 1")
    assert post.private_to is None and SECRET in text(post)
    assert "history" not in text(await hidden.ask("ada", "/start"))
    await hidden.ask("ada", "/config history reset")
    assert SECRET not in text(await hidden.ask("new", "/thread 1"))


@pytest.mark.parametrize(("platform", "lifted"), [("telegram", 1), ("discord", 1), ("matrix", 0)])
async def test_the_cut_is_lifted_where_the_platform_opens_the_past(on, platform, lifted):
    bot, room = await on(platform)
    await bot.say("ben", SECRET, room=room)
    await arrives(bot, room=room)
    await bot.join(room, hides_history=False)
    assert (SECRET in text(await bot.ask("new", "/thread 1", room=room))) == lifted


async def test_after_missed_joins_only_a_message_or_a_join_proves_presence(hidden):
    heard = await hidden.say("ben", "the vault is shut")
    await hidden.submit(JoinsMissed(ROOM))
    later = await hidden.say("unseen", "what vault?")
    seen = {who: set(quoted(await hidden.ask(who, "/find vault*"))) for who in ("unseen", "new")}
    assert seen == {"unseen": {later}, "new": {heard, later}}
    post = await hidden.ask("ben", "/thread 1")
    assert post.private_to == "ben" and SECRET in text(post)


@pytest.mark.parametrize("seen", [True, False])
async def test_whoever_comes_back_is_not_shown_the_time_away(bot, seen):
    await bot.join(hides_history=True)
    await bot.say("cy", "goodbye")
    await bot.submit(MemberLeft(ROOM, "cy"))
    await bot.say("ben", SECRET)
    await (arrives(bot, "cy") if seen else bot.submit(JoinsMissed(ROOM)))
    assert quoted(await bot.ask("cy", "/find vault")) == []


async def test_a_member_who_is_granted_the_history_reads_it_privately(hidden):
    await hidden.submit(MemberJoined(ROOM, "other", hidden.clock.now), HistoryGranted(ROOM, "new"))
    post = await hidden.ask("new", "/thread 1")
    assert post.private_to == "new" and SECRET in text(post)


async def test_the_room_that_was_moved_from_is_not_opened_to_later_members(hidden):
    await hidden.submit(RoomMoved(ROOM, "chat:next"))
    await arrives(hidden, "later", "chat:next")
    hidden.platform.readers.add((ROOM, "later"))
    answer = await hidden.ask("later", f"/thread link://{ROOM}/m1", room="chat:next")
    assert "cannot show thread 1" in text(answer)


async def test_a_press_on_a_post_from_before_a_join(bot):
    await bot.join(hides_history=True)
    ids = await bot.chain(*map(str, range(PAGE_SIZE + 1)))
    post = await bot.ask("ben", "/thread 1")
    await arrives(bot)
    assert quoted(await bot.press("new", post, "Next")) == []
    own = await bot.press("ben", post, "Next")
    assert (own.private_to, quoted(own)) == ("ben", ids[-1:])
    assert post in bot.platform.showing.values()


async def test_a_join_while_an_answer_is_made(bot, monkeypatch):
    await bot.join(hides_history=True)
    await bot.say("ben", SECRET)
    show, join = answering.show, MemberJoined(ROOM, "new", bot.clock.now + timedelta(seconds=1))

    async def overtaken(*arguments):
        answer = await show(*arguments)
        await bot.handle(join)
        return answer

    monkeypatch.setattr(answering, "show", overtaken)
    assert (await bot.ask("ben", "/thread 1")).private_to == "ben"


async def test_a_join_while_a_post_waits(bot):
    await bot.join(hides_history=True)
    await bot.say("ben", SECRET)
    tried, joined = asyncio.Event(), asyncio.Event()

    async def down(_):
        bot.platform.before_send = None
        tried.set()
        await joined.wait()
        raise RetryLater("down", seconds=0.01)

    bot.platform.before_send = down
    await bot.handle(as_command(bot.message("ben", "/thread 1")))
    await tried.wait()
    await bot.handle(MemberJoined(ROOM, "new", bot.clock.now))
    joined.set()
    await bot.service.settle()
    assert not any(SECRET in text(post) for post in bot.platform.sent)


@pytest.mark.parametrize(
    ("platform", "later", "ending"),
    [
        ("telegram", 0, "so I quote none.\n/digest privately sums up what you may read."),
        ("matrix", 5, "so I quote none.\n/digest privately sums up what you may read."),
        ("telegram", 7, "so I left out 6 earlier messages."),
    ],
)
async def test_a_digest_that_loses_most_of_its_period_gives_counts(on, platform, later, ending):
    bot, room = await on(platform)
    await bot.ask("ada", "/config digest daily 18:00", room=room)
    await bot.wait(seconds=1)
    await bot.chain(*[SECRET] * 6, room=room)
    await arrives(bot, room=room)
    await bot.chain(*["Warning: the band saw is out of order"] * later, author="cy", room=room)
    await bot.wait(hours=1)
    [digest] = [text(post) for post in bot.platform.sent if post.kind is PostKind.DIGEST]
    assert digest.endswith(ending) and "vault" not in digest and "Ben" not in digest
    assert f"\n{later if later > 6 else 6 + later} messages from" in digest
