import asyncio

import pytest

from adapters.commands import as_command
from bot.core import changes
from bot.features.search import segmenting
from bot.features.search.indexes import SearchIndexes
from engine.events import Deleted, Edited, MemberJoined
from engine.patterns.segments import unpack_segment
from storage import rooms, segments
from tests import databases
from tests.bot.rig import ROOM, quoted, text


def words_in_memory(bot):
    indexes = bot.get(SearchIndexes)._warm.values()
    return {word for warm in indexes for word in warm.index.texts.vocabulary.ids}


async def test_results_come_by_thread_and_by_meaning(bot):
    first = await bot.chain("my printer jams", "clean it", "the printers work again")
    other = await bot.say("cy", "who took the printer paper")
    lift = await bot.say("cy", "I can drive two people to the fair in my car on Saturday")
    post = await bot.ask("ben", "/find printer*")
    assert quoted(post) == [other, first[2], first[0]]
    assert text(post).startswith("3 matches in 2 threads\nThread 4\n")
    assert quoted(await bot.ask("ben", "/find ride to the event")) == [lift]
    assert text(await bot.ask("ben", "/find qwzx")) == "I found no such message."
    assert quoted(await bot.ask("ben", "/find jams # clean")) == first[:2]
    assert "Usage" in text(await bot.ask("ben", "/find"))
    assert "ends too early" in text(await bot.ask("ben", "/find (jams"))


async def test_an_empty_room_and_another_rooms_words(bot):
    await bot.join("chat:other")
    await bot.say("cy", "zeppelin", room="chat:other")
    for query in ("zeppelin", '"zeppelin"', "<ref> # *"):
        assert text(await bot.ask("ben", f"/find {query}")) == "I found no such message."


async def test_erased_and_edited_words_leave_memory_at_once(bot):
    gone, edited = await bot.say("ben", "a zeppelin"), await bot.say("ben", "a walrus")
    await bot.say("cy", "a tuba")
    await bot.ask("ada", '/find "zeppelin"')
    assert {"zeppelin", "walrus", "tuba"} <= words_in_memory(bot)
    await bot.submit(Deleted(ROOM, (gone,)))
    assert "zeppelin" not in words_in_memory(bot) | set(bot.platform.visible_text().split())
    await bot.submit(Edited(ROOM, edited, bot.clock.now, "ben", "a gerbil"))
    assert words_in_memory(bot) == {"\x00", "a", "tuba"}
    assert quoted(await bot.ask("ada", "/find gerbil | walrus")) == [edited]
    await bot.ask("cy", "/forget")
    assert "tuba" not in words_in_memory(bot)
    assert b"gerbil" not in databases.stored_bytes(bot.folder)
    await bot.wait(days=91)
    assert words_in_memory(bot) == {"\x00"}


async def test_hidden_history_is_not_searched_for_a_newcomer(bot):
    await bot.join(hides_history=True)
    await bot.say("ben", "the vault code")
    await bot.wait(minutes=1)
    await bot.submit(MemberJoined(ROOM, "new", bot.clock.now))
    later = await bot.say("ben", "the lunch menu")
    for query in ("vault", "vault*", "code # *", "<ref>"):
        assert not quoted(await bot.ask("new", f"/find {query}"))
    assert quoted(await bot.ask("new", '/find "the"')) == [later]


async def test_pages_turn_by_button_or_by_typing(bot):
    ids = [await bot.say("ben", f"tuba туба {n}\nx") for n in range(7)]
    post = await bot.ask("ben", '/find "tuba"')
    assert quoted(post) == ids[:1:-1] and "6 x" in text(post)
    assert quoted(await bot.press("ben", post, "Next")) == [ids[1], ids[0]]
    post = await bot.ask("ben", '/find "туба"')
    assert not post.view.buttons and "page 2" in text(post)
    assert quoted(await bot.ask("ben", '/find "туба" page 2')) == [ids[1], ids[0]]


async def test_waiting_searches_leave_room_for_other_commands(bot):
    await bot.say("ben", "tuba")
    answered = asyncio.Event()

    async def watch(post):
        if text(post).startswith("Threads"):
            answered.set()

    bot.platform.before_send = watch
    async with bot.get(SearchIndexes)._updating:
        calls = [*(f'/find "tuba" | "{n}"' for n in range(9)), "/threads"]
        await bot.service.submit([as_command(bot.message("ben", each)) for each in calls])
        await asyncio.wait_for(answered.wait(), 30)
    await bot.service.settle()
    assert bot.platform.visible_text().count("1 match") == 9


async def test_answered_questions_come_first_with_their_answers(bot):
    remark = await bot.say("cy", "I reset the router password this morning, for the record")
    await bot.wait(hours=3)
    question = await bot.say("ann", "How can I get a new password for our router?")
    answer = await bot.say("bob", "Hold the small button on the back for ten seconds", question)
    await bot.wait(hours=3)
    unanswered = await bot.say("dee", "How do I reset the router password?")
    post = await bot.ask("ben", "/find how do I reset the router password")
    assert quoted(post)[:2] == [question, answer] and {remark, unanswered} < {*quoted(post)}
    assert "↳ Answer #3 Bob: Hold the small button" in text(post)
    assert quoted(await bot.ask("ben", '/find "our router"')) == [question, answer]
    await bot.submit(Deleted(ROOM, (answer,)))
    assert "small button" not in bot.platform.visible_text()


async def test_filters_narrow_by_author_and_time(bot):
    old = await bot.say("ann", "the tuba is flat")
    await bot.wait(days=10)
    new, other = await bot.say("ann", "the tuba is sharp"), await bot.say("bob", "my tuba")
    for query, expected in [
        ("tuba from:ANN", {old, new}),
        ("from:@bob tuba*", {other}),
        ("tuba 7d", {new, other}),
        ("since:1w from:ann", {new}),
        ("tuba until:2026-03-03", {old}),
        ("flat since:2026-03-04", set()),
    ]:
        assert set(quoted(await bot.ask("ben", f"/find {query}"))) == expected, query
    assert "no message by that member" in text(await bot.ask("ben", "/find tuba from:zed"))
    assert "period or a date" in text(await bot.ask("ben", "/find tuba since:then"))


@pytest.fixture
def short_segments(monkeypatch):
    monkeypatch.setattr(segments, "LENGTH", 4)


async def stored_words(bot):
    async with bot.service.core.database.read() as session:
        room = await rooms.find(session, ROOM)
        bodies = await segments.sealed(session, room, range(100))
    contents = (segments.unseal(session.cipher, room, *each) for each in bodies.items())
    return {word for content in contents for word in unpack_segment(content).texts.words}


async def test_a_restart_finds_the_same_in_stored_segments(bot, short_segments, monkeypatch):
    texts = "my printer jams", "clean it", "a zeppelin", "the printers work", "tea?", "I have a car"
    for author, said in zip(
        ["ben", "cy"] * 5, [*texts, "ok", "yes", "printer paper"], strict=False
    ):
        await bot.say(author, said)
    queries = "printer", "automobile", "from:cy printer*", "jams # clean"
    await bot.stop()
    monkeypatch.setattr(segments, "LENGTH", 4096)
    monkeypatch.setattr(segments, "FORMAT", 0)  # so that none is used
    await bot.start()
    expected = [quoted(await bot.ask("ada", f"/find {query}")) for query in queries]
    await bot.stop()
    monkeypatch.undo()
    monkeypatch.setattr(segments, "LENGTH", 4)
    await bot.start()
    assert [quoted(await bot.ask("dee", f"/find {query}")) for query in queries] == expected
    assert all(expected) and set(bot.get(SearchIndexes)._warm[1].stamps) == {0, 1}
    assert b"zeppelin" not in databases.stored_bytes(bot.folder)


async def test_erased_and_edited_words_leave_the_stored_segments_at_once(bot, short_segments):
    animals = "ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen"
    ids = [await bot.say("ben", animal) for animal in animals]
    await bot.ask("ada", "/find ant")
    assert await stored_words(bot) == {"\x00", *animals[:7]}
    await bot.submit(Deleted(ROOM, (ids[0],)))
    await bot.submit(Edited(ROOM, ids[4], bot.clock.now, "ben", "yak"))
    assert not {"ant", "eel"} & (await stored_words(bot) | words_in_memory(bot))
    await bot.wait(minutes=2)
    assert await stored_words(bot) == {"\x00", "bee", "cat", "dog", "yak", "fox", "gnu"}
    assert quoted(await bot.ask("ada", "/find ant | bee | eel | yak")) == [ids[4], ids[1]]
    await bot.wait(days=91)
    assert await stored_words(bot) <= {"\x00"}


async def test_a_segment_is_not_stored_over_an_erasure(bot, short_segments, monkeypatch):
    gone = await bot.say("ben", "zeppelin")

    async def erase_meanwhile(work):
        await changes.apply(bot.service.core, Deleted(ROOM, (gone,)))
        return work()

    monkeypatch.setattr(segmenting, "compute", erase_meanwhile)
    await bot.chain("one", "two", "three")
    assert await bot.rows("search_segments") == []
