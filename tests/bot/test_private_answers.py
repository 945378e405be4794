"""Personal views, `answers private`, direct chats, and views that are asked for twice."""

import asyncio
import json
from dataclasses import replace
from datetime import timedelta

import pytest

from adapters.commands import as_command, as_direct_call
from adapters.platform import NoPrivateChannel, RetryLater
from bot.core.commands import direct
from bot.core.commands.recent_views import JUST_NOW, RecentViews
from bot.core.linking.review import Reviews
from bot.replay.player import replay
from bot.replay.printing import as_json
from engine.events import Deleted, MemberJoined, RoomSeen
from storage import schema
from tests.bot.rig import ROOM, quoted, text

OTHER = "chat:other"
QUESTION = "Does anyone know how to tune a xylophone?"


async def directly(bot, author, typed):
    """What the bot says in the direct chat, at once or through the outbox."""
    call, before = (
        as_command(bot.message(author, typed, room="chat:direct")),
        len(bot.platform.sent),
    )
    at_once = await bot.service.take_direct(as_direct_call(call))
    await bot.service.settle()
    posts = [*filter(None, [at_once]), *bot.platform.sent[before:]]
    assert len(posts) <= 1 and all(p.private_to == author and p.direct for p in posts)
    return posts[0] if posts else None


async def everything(bot):
    return [await bot.rows(table) for table in schema.metadata.tables]


async def test_a_personal_view_that_cannot_be_delivered_becomes_one_line(bot):
    await bot.say("ben", QUESTION)
    bot.platform.has_private = False
    for command in ("catchup", "me"):
        post = await bot.ask("ben" if command == "me" else "cy", f"/{command}")
        assert post.private_to is None and post.in_reply_to and not post.view.buttons
        assert text(post).endswith(f"open a direct chat with me, and send /{command} there.")
    bot.platform.readers.add((ROOM, "cy"))
    assert await directly(bot, "cy", "/catchup") is None
    assert await bot.rows("quotes") == []


async def test_a_public_fallback_that_an_earlier_version_queued_is_never_posted(bot):
    view = {"paragraphs": [{"spans": [{"text": "what cy missed"}]}]}
    post = {"key": "old", "room": ROOM, "view": view, "private_to": "cy"}
    async with bot.database.write() as session:
        sealed = session.cipher.seal(json.dumps([{"post": post, "fallback": view}]), "post")
        row = {"key": "old", "room_id": ROOM, "action": "send", "revision": 0}
        stored = {"expires": bot.clock.now + JUST_NOW, "envelope": sealed, "content": sealed}
        await session.run(schema.posts.insert().values(row | stored))
    tried = []

    async def unreachable(post):
        tried.append((post.private_to, text(post)))
        raise NoPrivateChannel("blocked")

    bot.platform.before_send = unreachable
    await bot.start()
    await bot.service.settle()
    assert tried == [("cy", "what cy missed")]


async def test_a_private_answer_that_must_wait_holds_up_no_other(bot):
    async def limit(post):
        if post.private_to:
            raise RetryLater("too many rooms are being made", 60)

    await bot.say("ben", QUESTION)
    bot.platform.before_send = limit
    assert await bot.ask("cy", "/catchup") is None
    assert "xylophone" in text(await bot.ask("ben", "/thread 1"))
    bot.platform.before_send = None
    bot.platform.readers.add((ROOM, "cy"))
    bot.clock.now += timedelta(seconds=60)
    await bot.service.core.courier.wake_all()
    await bot.service.settle()
    assert bot.platform.sent[-1].private_to == "cy"


async def test_answers_private_covers_all_but_the_admins_commands(bot):
    await bot.say("ben", QUESTION)
    assert (await bot.ask("ada", "/config answers private")).private_to is None
    for call in ("/thread 1", "/thread 99", "/help", "/optin", "/link", "/status"):
        assert (await bot.ask("cy", call)).private_to == "cy", call
    bot.platform.has_private = False
    post = await bot.ask("ben", "/optout")
    assert post.private_to is None and text(post).startswith("/optout is done")
    assert await bot.texts() == []


async def test_a_hint_about_the_direct_chat_is_private_where_it_can_be(bot):
    async def no_direct_chat(post):
        if post.direct:
            raise NoPrivateChannel("blocked")

    bot.platform.before_send = no_direct_chat
    commands = bot.service.core.commands
    commands["me"] = replace(commands["me"], durable=True)
    post = await bot.ask("cy", "/me")
    assert post.private_to == "cy" and "open a direct chat" in text(post)


async def test_a_direct_chat_offers_the_rooms_that_the_member_may_read_now(bot):
    await bot.submit(RoomSeen(OTHER, OTHER, "Bakers"), RoomSeen("chat:3", "chat:3", "Board"))
    await bot.say("ben", QUESTION)
    loaf = await bot.say("ben", "Why is my loaf so flat?", room=OTHER)
    await bot.say("ben", "Minutes", room="chat:3")
    await bot.join("chat:unused")
    bot.platform.readers |= {(ROOM, "cy"), (OTHER, "cy"), ("chat:unused", "cy")}
    buttons = (await directly(bot, "cy", "/thread 1")).view.buttons
    assert [button.label for button in buttons] == ["A secret title", "Bakers"]
    for call in (buttons[1].action, "/thread in:bake 1", f"/thread link://{OTHER}/{loaf}"):
        post = await directly(bot, "cy", call)
        assert text(post).startswith("Bakers\n") and quoted(post) == [loaf]
    long = await directly(bot, "cy", "/find " + "loaf " * 20)
    assert not long.view.buttons and "loaf in:2" in text(long)
    bot.platform.readers.remove((OTHER, "cy"))
    assert "no such room" in text(await directly(bot, "cy", buttons[1].action))
    assert "xylophone" in text(await directly(bot, "cy", "/thread 1"))
    assert "send it in the group" in text(await directly(bot, "cy", "/optout"))


async def test_a_direct_answer_keeps_hidden_history_and_follows_erasure(bot):
    await bot.join(hides_history=True)
    await bot.chain(*(f"xylophone {n}" for n in range(14)))
    await bot.submit(MemberJoined(ROOM, "new", bot.message("ben", "").time))
    bot.platform.readers |= {(ROOM, "cy"), (ROOM, "new")}
    assert "xylophone" not in text(await directly(bot, "new", "/thread 1"))
    [button] = (await directly(bot, "cy", "/thread 1")).view.buttons
    assert button.command == "thread 1 page 2 in:1"
    assert "xylophone 13" in text(await directly(bot, "cy", f"/{button.command}"))
    assert "xylophone 13" in text(await bot.ask("cy", f"/{button.command}"))
    await bot.ask("ben", "/forget")
    assert "xylophone" not in bot.platform.visible_text()


@pytest.mark.parametrize("in_doubt", [False, True])
async def test_a_stranger_learns_no_name_and_leaves_no_trace(bot, in_doubt):
    async def unanswered(room, member):
        raise RetryLater("away")

    await bot.say("ben", QUESTION)
    if in_doubt:
        bot.platform.can_read = unanswered
    before = await everything(bot)
    calls = ("hello", "/start", "/help", "/catchup", "/find x in:secret", "/find x in:nothing")
    answers = [text(await directly(bot, "zed", call)) for call in calls]
    assert not any("secret" in answer for answer in answers) and answers[-1] == answers[-2]
    assert "/catchup" in answers[0]
    assert await everything(bot) == before
    await directly(bot, "zed", "hello")
    assert await directly(bot, "zed", "hello") is None


async def test_a_direct_call_that_waits_too_long_is_refused(bot, monkeypatch):
    async def never(room, member):
        await asyncio.Event().wait()

    monkeypatch.setattr(direct, "_LONGEST_WAIT", 0.01)
    bot.platform.can_read = never
    assert "wait a minute" in text(await directly(bot, "cy", "/catchup"))


async def test_a_repeated_view_is_pointed_to_until_it_differs(bot):
    async def is_pointer(*call, **fields):
        return "a moment ago" in text(await bot.ask("cy", *call, **fields))

    bot.get(RecentViews).period = JUST_NOW
    await bot.chain(QUESTION, "File its bars.")
    first = await bot.ask("ben", "/digest")
    [part] = [part for part, post in bot.platform.showing.items() if post is first]
    for _ in range(4):
        bot.clock.now += timedelta(seconds=30)
        assert quoted(await bot.ask("cy", "/digest")) == [part]
    assert not await is_pointer("/digest 2d")
    assert not await is_pointer("/digest", lane="5")
    await bot.say("ada", "ok")
    assert not await is_pointer("/digest")

    assert not await is_pointer("/thread 1")
    await bot.say("ada", "Lunch, anyone?")
    assert await is_pointer("/thread 1")
    bot.clock.now += JUST_NOW
    assert not await is_pointer("/thread 1")
    bot.platform.deleted.add(list(bot.platform.showing)[-1])
    assert not await is_pointer("/thread 1")
    await bot.submit(Deleted(ROOM, (list(bot.platform.showing)[-1],)))
    assert not await is_pointer("/thread 1")
    await bot.submit(MemberJoined(ROOM, "new", bot.clock.now))
    assert not await is_pointer("/thread 1")


async def test_of_several_calls_at_once_one_gets_the_view(bot):
    bot.get(RecentViews).period = JUST_NOW
    await bot.say("ben", QUESTION)
    await bot.submit(*(as_command(bot.message(who, "/thread 1")) for who in "abcde"))
    answers = [text(post) for post in bot.platform.sent if post.in_reply_to]
    assert (len(answers), sum("xylophone" in answer for answer in answers)) == (5, 1)


async def test_a_replay_prints_a_line_for_every_command(bot, model):
    said = [("ben", QUESTION), ("cy", "/catchup"), ("cy", "/threads"), ("ada", "/threads")]
    chat = [bot.message(*each) for each in said]
    lines = [json.loads(as_json(posted)) for posted in await replay(chat, model, {})]
    replies = [line for line in lines if line["kind"] == "reply"]
    assert [line["in_reply_to"] for line in replies] == [each.id for each in chat[1:]]
    assert [line["refers_to"] for line in replies] == [[chat[0].id], [chat[0].id], []]


async def test_only_commands_that_need_links_wait_for_their_review(bot):
    async def note(room_id):
        reviewed.append(room_id)

    reviewed = []
    bot.get(Reviews).catch_up = note
    for call in ("/help", "/privacy", "/optin"):
        await bot.ask("cy", call)
    assert reviewed == []
    await bot.ask("cy", "/threads")
    assert ROOM in reviewed
