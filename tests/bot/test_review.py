"""Hindsight in a live room: the same links as in a file, whenever the review happens to run."""

import shutil
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest

from adapters.commands import as_command
from bot.core import ingest
from bot.core.linking import review
from bot.core.linking.linking import Linking
from bot.settings.policy import Policy
from engine.events import Deleted, Edited
from engine.links.chat import link_chat
from engine.links.review.reviewer import Reviewer
from engine.links.settings import DEFAULT_THRESHOLD
from engine.links.threads import place
from engine.messages import Kind, Source
from storage import rooms
from tests.bot.feeder import busy_chat
from tests.bot.rig import ROOM, START, Bot, quoted, text

POLICY = Policy(open=True, defaults={"suggestions_per_day": "0"})


def chat_of(size):
    return [replace(message, room=ROOM) for message in busy_chat(3 * size)[::3]]


async def links_of(bot):
    await bot.get(review.Reviews).catch_up(ROOM)
    stored = await bot.stored()
    ids = {each.number: each.message.id for each in stored}
    sizes = {row.number: row.size for row in await bot.rows("threads")}
    spoken = Counter(each.thread for each in stored if each.message.kind is not Kind.SYSTEM)
    assert +Counter(sizes) == spoken
    return [(each.link, ids.get(each.thread)) for each in stored]


@pytest.mark.parametrize(
    ("call", "asks", "step"), [(400, False, 512), (37, True, 512), (400, False, 50)]
)
async def test_a_live_room_gets_the_links_of_a_file(bot, model, monkeypatch, call, asks, step):
    monkeypatch.setattr(review, "STEP", step)
    chat = chat_of(400)
    for start in range(0, len(chat), call):
        await bot.start(POLICY)
        await bot.submit(*chat[start : start + call])
        if asks:
            await bot.ask("ben", "/threads")
    placed = zip(
        linked := list(link_chat(model, chat)), place(linked, DEFAULT_THRESHOLD), strict=True
    )
    assert await links_of(bot) == [(link, each.thread) for (_, link), each in placed]
    assert linked != list(link_chat(model, chat, hindsight=False))


async def test_a_command_shows_the_review_and_a_link_settles_within_a_hundred_messages(bot, model):
    await bot.start(POLICY)
    chat = chat_of(250)
    await bot.submit(*chat[:130])
    await bot.ask("ben", "/threads")
    early = [each.link for each in await bot.stored()]
    assert early == [link for _, link in link_chat(model, chat[:130])]
    await bot.submit(*chat[130:])
    assert [link for link, _ in await links_of(bot)][:30] == early[:30]


async def test_a_quiet_room_is_reviewed_unasked(bot, model):
    await bot.start(POLICY)
    await bot.submit(*(chat := chat_of(60)))
    await bot.start()
    await bot.wait()
    assert [each.link for each in await bot.stored()] == [
        link for _, link in link_chat(model, chat)
    ]


async def test_edits_erasures_and_corrections_give_one_result_whatever_the_timing(tmp_path, model):
    chat, results = chat_of(200), []
    for eager in (False, True):
        bot = Bot(tmp_path / str(eager), model)
        await bot.start(POLICY)
        await bot.join()
        edit = Edited(ROOM, chat[60].id, chat[110].time, chat[60].author, "something else")
        unlink = replace(as_command(bot.message("ada", "/unlink 100")), time=chat[-1].time)
        for event in [*chat[:110], edit, Deleted(ROOM, (chat[70].id,)), unlink, *chat[110:]]:
            await bot.handle(event)
            if eager and getattr(event, "id", "").endswith("0"):
                await bot.get(review.Reviews).catch_up(ROOM)
        results.append(await links_of(bot))
        await bot.stop()
    assert results[0] == results[1]
    links = {link.id: link for link, _ in results[0]}
    assert (links[chat[99].id].source, links[chat[99].id].parent) == (Source.CORRECTED, None)
    assert all(links[m.id].parent == m.reply_to for m in chat if m.reply_to and m.id in links)


async def test_a_review_that_fails_blocks_no_command(bot, monkeypatch):
    monkeypatch.setattr(Reviewer, "review", lambda _: 1 / 0)
    ids = await bot.chain("one", "two")
    assert quoted(await bot.ask("ben", "/thread 1")) == ids


@pytest.mark.sqlite
async def test_links_of_an_earlier_release_stay(tmp_path, model):
    formats, bot = Path(__file__).parents[1] / "storage" / "formats", Bot(tmp_path, model)
    bot.data_dir.mkdir()
    shutil.copy(formats / "2.db", bot.data_dir / "unbraid.db")
    shutil.copy(formats / "key", bot.key_file)
    await bot.start(POLICY)
    before = await bot.stored()
    await bot.submit(*(replace(m, time=m.time + timedelta(minutes=2)) for m in chat_of(40)))
    await bot.get(review.Reviews).catch_up(ROOM)
    assert (await bot.stored())[: len(before)] == before
    await bot.stop()


async def test_link_takes_an_imported_message_for_the_earlier_one(bot):
    answer, thanks = await bot.chain("8080", "thanks")
    old = [
        bot.message("cy", words, time=START - timedelta(days=1)) for words in ("hi", "which port?")
    ]
    async with bot.database.write() as session:
        incoming = await ingest.admitted(session, bot.policy, bot.clock.now, old)
        lanes = bot.get(Linking).lanes
        await ingest.store(session, lanes.link, lanes.version, incoming, live=False)
        assert (await rooms.find(session, ROOM)).last_number == 4
    assert "#1 answers #4" in text(await bot.ask("ada", "/link 1 4"))
    assert quoted(await bot.ask("ben", "/thread 2")) == [old[1].id, answer, thanks]
    await bot.ask("ada", "/link 3 4")
    assert quoted(await bot.ask("ben", "/thread 2")) == [old[0].id, old[1].id, answer, thanks]


async def test_thread_opens_on_the_message_asked_about_and_marks_it(bot):
    ids = await bot.chain(*(f"line {n}" for n in range(40)))
    post = await bot.ask("cy", "/thread", ids[29])
    assert quoted(post) == ids[24:36]
    assert [line.split()[1] for line in text(post).splitlines() if "▶ #" in line] == ["#30"]
    first = await bot.press("cy", post, "First")
    assert (quoted(first), "▶" in text(first)) == (ids[:12], False)
    assert "▶ #30" in text(await bot.ask("cy", "/thread 30 page 3"))


async def test_the_preview_names_a_split_that_the_threshold_then_makes(bot):
    await bot.start(POLICY)
    await bot.submit(*chat_of(200))
    post = await bot.ask("ada", "/config link_threshold")
    counts = [int(line.split()[1]) for line in text(post).splitlines() if "the largest of" in line]
    assert counts == sorted(counts) and counts[0] < counts[-1]

    async def together():
        return len({each.thread for each in await bot.stored() if each.message.id in quoted(post)})

    assert (len(quoted(post)), await together()) == (2, 1)
    value = text(post).partition("For example, at ")[2].split()[0]
    await bot.ask("ada", f"/config link_threshold {value}")
    assert await together() == 2


async def test_what_arrives_during_a_review_gets_the_next_one(bot, monkeypatch):
    monkeypatch.setattr(review, "GATHERED", 10)
    chat, review_room = chat_of(20), review.review_room
    later = chat[10:]

    async def review_and_receive(*arguments):
        await review_room(*arguments)
        arriving, later[:] = later[:], []
        await bot.service.submit(arriving)

    monkeypatch.setattr(review, "review_room", review_and_receive)
    await bot.start(POLICY)
    await bot.submit(*chat[:10])
    assert [(lane.reviewed, lane.length) for lane in await bot.rows("lanes")] == [(20, 20)]


async def test_a_room_where_commands_are_used_is_reviewed_sooner(bot):
    enough = review.GATHERED_WHILE_BROWSED
    chat = chat_of(2 * enough)
    await bot.start(POLICY)
    await bot.submit(*chat[:enough])
    assert [lane.reviewed for lane in await bot.rows("lanes")] == [0]
    await bot.ask("ben", "/threads")
    await bot.submit(*chat[enough:])
    assert [lane.reviewed for lane in await bot.rows("lanes")] == [2 * enough]
