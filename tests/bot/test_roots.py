"""A native thread belongs to the message that it was started on."""

import json
from dataclasses import replace

import pytest

from adapters.exports.files import read_chat
from bot.core import ingest
from bot.core.linking import review
from bot.core.linking.linking import Linking
from engine.events import Deleted, LaneRemoved
from engine.links.chat import link_chat
from engine.links.settings import DEFAULT_THRESHOLD
from engine.links.threads import place
from engine.messages import Kind
from tests.bot.rig import Bot, quoted, text
from tests.bot.test_review import POLICY, chat_of

ROOM = "matrix:!r"
QUESTION = "How do I stop my starter from going mouldy?"


@pytest.fixture
async def bot(tmp_path, model):
    bot = Bot(tmp_path, model)
    bot.platform.name = "matrix"
    await bot.start()
    await bot.join(ROOM)
    yield bot
    await bot.stop()


async def parents(bot, room=ROOM):
    return [stored.link.parent if stored.parent else None for stored in await bot.stored(room)]


async def test_an_answer_in_a_native_thread_joins_and_closes_the_question(bot):
    root = await bot.say("ben", QUESTION, room=ROOM)
    await bot.wait(hours=3)
    assert quoted(await bot.ask("cy", "/unanswered", room=ROOM)) == [root]
    answer = await bot.say("ada", "Feed it daily, and use a clean jar.", room=ROOM, lane=root)
    await bot.say("cy", "The oven is fixed.", room=ROOM)
    for lane in ("", root):
        assert quoted(await bot.ask("cy", "/thread", answer, room=ROOM, lane=lane))[:2] == [
            root,
            answer,
        ]
    listed = text(await bot.ask("cy", "/threads", room=ROOM, lane=root))
    assert "starter" in listed
    assert "oven" not in listed
    await bot.wait(hours=3)
    assert root not in quoted(await bot.ask("cy", "/unanswered", room=ROOM))
    await bot.ask("ada", "/unlink 2", room=ROOM)
    assert "Linked" in text(await bot.ask("ada", "/link 1 2", room=ROOM))


@pytest.mark.parametrize("together", [True, False])
async def test_only_a_lanes_opening_answers_the_root(bot, together):
    root = bot.message("ben", QUESTION, room=ROOM)
    here = {"room": ROOM, "lane": root.id}
    chat = [
        root,
        bot.message("helper", "Thread made", kind=Kind.BOT, **here),
        bot.message("ada", "Feed it daily.", **here),
        bot.message("cy", "Lunch?", **here),
        bot.message("cy", "Or keep it cold.", root.id, **here),
        bot.message("cy", "Too late", room=ROOM, lane="unknown"),
    ]
    for batch in [chat] if together else [[message] for message in chat]:
        await bot.start()
        await bot.submit(*batch)
    assert await parents(bot) == [None, root.id, root.id, None, root.id, None]


async def test_other_platforms_lanes_have_no_roots(bot):
    bot.platform.name = "telegram"
    await bot.start()
    await bot.join("telegram:-1")
    first = await bot.say("ben", QUESTION, room="telegram:-1")
    await bot.say("ada", "Feed it daily.", room="telegram:-1", lane=first)
    assert await parents(bot, "telegram:-1") == [None, None]


async def test_erasing_a_lane_or_a_root_leaves_the_other(bot):
    roots = [await bot.say("ben", words, room=ROOM) for words in ("Which jar?", "Which flour?")]
    for root, words in zip(roots, ("A glass one", "Rye is best"), strict=True):
        await bot.say("ada", words, room=ROOM, lane=root)
    await bot.submit(LaneRemoved(ROOM, roots[0]), Deleted(ROOM, (roots[1],)))
    assert await bot.texts(ROOM) == ["Which jar?", "Rye is best"]
    assert [row.size for row in await bot.rows("threads")] == [1, 1]
    assert "Rye" in text(await bot.ask("cy", "/threads", room=ROOM, lane=roots[1]))


@pytest.mark.parametrize("live", [True, False])
async def test_a_lane_follows_its_root_through_reviews_and_thresholds(bot, model, live):
    chat = []
    for message in chat_of(60):
        chat.append(replace(message, room=ROOM, lane=""))
        chat.append(
            replace(
                chat[-1], id=f"in {message.id}", lane=message.id, reply_to=None, kind=Kind.MESSAGE
            )
        )
    as_file = [replace(m, reply_to=m.lane) if m.lane else m for m in chat]

    async def assert_as_in_a_file(threshold):
        stored = await bot.stored(ROOM)
        ids = {each.number: each.message.id for each in stored}
        expected = {p.message.id: p.thread for p in place(link_chat(model, as_file), threshold)}
        assert {each.message.id: ids[each.thread] for each in stored} == expected

    await bot.start(POLICY)
    lanes = bot.get(Linking).lanes
    async with bot.database.write(ROOM) as session:
        incoming = await ingest.admitted(session, POLICY, bot.clock(), chat)
        await ingest.store(session, lanes.link, lanes.version, incoming, live)
    on_arrival = [each.thread for each in await bot.stored(ROOM)]
    # The lanes are reviewed first, so that only the review of their roots can move them.
    async with bot.database.read() as session:
        behind = await review.reviews.lanes_behind(session, ROOM)
    for lane in sorted(behind, key=lambda each: not each.lane):
        await review._step(bot.database, model, POLICY, ROOM, lane)
    assert [each.thread for each in await bot.stored(ROOM)] != on_arrival
    await assert_as_in_a_file(DEFAULT_THRESHOLD)
    await bot.ask("ada", "/config link_threshold 1", room=ROOM)
    await bot.wait(seconds=5)
    await assert_as_in_a_file(1)


def test_a_thread_in_an_export_answers_its_root(tmp_path):
    def event(number, **content):
        header = {"type": "m.room.message", "event_id": f"${number}", "room_id": "!r:example.org"}
        sent = {"sender": "@ada:example.org", "origin_server_ts": 1793000040000 + number}
        return header | sent | {"content": {"msgtype": "m.text", "body": "words", **content}}

    thread = {"m.relates_to": {"rel_type": "m.thread", "event_id": "$1", "is_falling_back": True}}
    events = [event(1), event(2, **thread), event(3, **thread)]
    path = tmp_path / "chat.json"
    path.write_text(json.dumps({"room_name": "Bakers", "messages": events}))
    assert [message.reply_to for message in read_chat(path, print)] == [None, "$1", None]
