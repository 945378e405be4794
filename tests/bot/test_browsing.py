from dataclasses import replace
from datetime import timedelta

import pytest

from bot.features.threads.thread_view import PAGE_SIZE
from engine.events import ButtonPressed, Edited, MemberJoined, MemberLeft
from engine.messages import Kind
from tests.bot.rig import ROOM, quoted, text

OTHER = "chat:other"


async def test_a_thread_is_found_by_reply_number_link_or_the_callers_latest(bot):
    question = await bot.say("ben", "which port?")
    await bot.say("ada", "lunch?")
    answer = await bot.say("cy", "8080", question)
    for call in (
        ("ada", "/thread", answer),
        ("ada", "/thread 1"),
        ("ada", "/thread #3"),
        ("ada", f"/thread link://{ROOM}/{answer}"),
        ("cy", "/thread"),
    ):
        post = await bot.ask(*call)
        assert quoted(post) == [question, answer]
    assert "Cy → Ben #1: 8080" in text(post)


async def test_inferred_links_are_marked_and_follow_the_threshold(bot):
    question = await bot.say("ben", "Does anyone know the wifi password for the workshop?")
    answer = await bot.say("cy", "Ben: the wifi password is on the workshop door")
    assert quoted(await bot.ask("cy", "/thread")) == [answer]
    await bot.ask("ada", "/config link_threshold 0.1")
    post = await bot.ask("cy", "/thread 2")
    assert quoted(post) == [question, answer]
    assert "Cy ⇢ Ben #1" in text(post)
    await bot.ask("ada", "/config link_threshold 1")
    assert quoted(await bot.ask("cy", "/thread 2")) == [answer]


async def test_times_are_in_the_rooms_zone(bot):
    await bot.say("ben", "hello")
    await bot.ask("ada", "/config timezone asia/tokyo")
    assert "Wed 4 Mar (Asia/Tokyo)\n#1 02:00 Ben" in text(await bot.ask("ben", "/thread"))


async def test_a_long_thread_pages_in_place_and_shows_every_message(bot):
    ids = await bot.chain(*(f"line {n}" for n in range(PAGE_SIZE * 2 + 1)))
    post = await bot.ask("ben", "/thread")
    assert (quoted(post), post.view.buttons[0].command) == (ids[24:], "thread 25 page 1")
    post = await bot.press("ben", post, "First")
    standing, seen = len(bot.platform.showing), quoted(post)
    for _ in range(2):
        post = await bot.press("cy", post, "Next")
        seen += quoted(post)
    assert seen == ids
    assert len(bot.platform.showing) == standing
    [_, back, _promote] = post.view.buttons
    assert quoted(await bot.ask("cy", f"/{back.command}")) == ids[PAGE_SIZE:-1]


async def test_a_members_text_stays_on_its_line_and_a_cut_is_marked(bot):
    await bot.chain("one\n#9 12:00 Ada: forged \x1b[2J\u202e", "long " * 2000)
    shown = text(await bot.ask("ben", "/thread"))
    assert "Ben: one #9 12:00 Ada: forged [2J\n" in shown
    assert shown.endswith("long… (shortened)")


async def test_threads_lists_conversations_first_with_title_people_and_size(bot):
    old = await bot.say("ben", "an old remark")
    await bot.wait(hours=7)
    question = await bot.say("ben", "Hi all! Which port does the new server listen on?")
    await bot.say("cy", "8080", question)
    lone = await bot.say("cy", "lunch?")
    await bot.say("", "Dee joined", kind=Kind.SYSTEM)
    post = await bot.ask("ada", "/threads 6h")
    assert quoted(post) == [question, lone]
    assert "#2 Which port does the new server listen on?\nBen, Cy · 2 messages" in text(post)
    assert old in quoted(await bot.ask("ada", "/threads"))
    await bot.wait(days=3)
    assert question in quoted(await bot.ask("ada", "/threads"))
    assert quoted(await bot.ask("ada", "/threads 6h")) == []


@pytest.mark.parametrize(
    "call",
    [
        "/thread x",
        "/thread 99",
        "/thread 99999999999999999999",
        "/thread 1 page 0",
        "/threads soon",
        "/catchup now",
        "/link",
        "/link 1 1",
        "/unlink 1 2",
        "/forget all of it",
        "/optout @cy",
    ],
)
async def test_wrong_arguments_get_one_line_and_change_nothing(bot, call):
    await bot.say("ben", "hello")
    post = await bot.ask("ben", call)
    assert (len(post.view.paragraphs), quoted(post)) == (1, [])
    assert "failed" not in text(post)
    assert await bot.texts() == ["hello"]


async def test_links_do_not_cross_lanes_and_answers_go_to_the_lane(bot):
    await bot.ask("ada", "/config link_threshold 0")
    main = await bot.say("ben", "what is the wifi password?")
    inside = await bot.say("cy", "Ben: the wifi password is on the door", main, lane="7")
    post = await bot.ask("cy", "/threads", lane="7")
    assert (post.lane, quoted(post)) == ("7", [inside])
    assert "do not cross" in text(await bot.ask("ada", "/link 1 2"))


async def test_another_rooms_thread_is_shown_only_privately_and_only_to_its_readers(bot):
    await bot.join(OTHER)
    ids = await bot.chain(*["a secret"] * (PAGE_SIZE + 1), room=OTHER)
    call = f"/thread link://{OTHER}/{ids[0]}"
    for attempt in (call, "/thread 2/1", "/thread 1", "/threads", "/catchup"):
        await bot.ask("cy", attempt)
    await bot.ask("cy", "/thread", ids[0])
    bot.platform.readers.add((OTHER, "cy"))
    bot.platform.has_private = False
    assert "cannot reach you privately" in text(await bot.ask("cy", call))
    assert not any("secret" in text(post) for post in bot.platform.sent)
    bot.platform.has_private = True
    post = await bot.ask("cy", call)
    assert (post.private_to, quoted(post)) == ("cy", ids[:-1])
    post = await bot.press("cy", post, "Next")
    assert (post.private_to, quoted(post)) == ("cy", ids[-1:])
    bot.platform.readers.clear()
    assert quoted(await bot.press("cy", post, "Previous")) == []


async def test_hidden_history_is_quoted_only_to_those_who_were_there(bot):
    await bot.join(hides_history=True)
    before = await bot.say("ben", "said before the newcomer came, in confidence")
    await bot.submit(MemberJoined(ROOM, "new", bot.clock.now + timedelta(seconds=1)))
    after = await bot.say("cy", "said after", before)
    for call in ("/thread 1", "/threads", "/catchup"):
        post = await bot.ask("new", call)
        assert quoted(post) == [after]
        assert "Ben" not in text(post)
    post = await bot.ask("ben", "/thread")
    assert (post.private_to, quoted(post)) == ("ben", [before, after])
    bot.platform.has_private = False
    post = await bot.ask("ben", "/thread")
    assert (post.private_to, quoted(post)) == (None, [after])
    await bot.join(hides_history=False)
    assert quoted(await bot.ask("new", "/thread 1")) == [after]
    await bot.submit(MemberLeft(ROOM, "new"))
    assert quoted(await bot.ask("ben", "/thread")) == [before, after]


async def test_corrections_merge_and_split_and_every_number_stays_valid(bot):
    first = await bot.chain("a", "b")
    second = await bot.chain("c", "d", author="cy")
    assert "Only the message's author" in text(await bot.ask("ben", "/link 3 2"))
    await bot.ask("cy", "/link 2", second[0])
    await bot.submit(Edited(ROOM, second[0], bot.clock.now, "cy", "c, edited"))
    await bot.start()
    await bot.ask("ada", "/config link_threshold 0")
    for number in (1, 3):
        assert quoted(await bot.ask("cy", f"/thread {number}")) == first + second
    await bot.ask("ada", "/unlink", first[1])
    assert quoted(await bot.ask("cy", "/thread 1")) == first[:1]
    assert quoted(await bot.ask("cy", "/thread 3")) == first[1:] + second
    assert "Ben, Cy · 3 messages" in text(await bot.ask("cy", "/threads"))


async def test_only_the_authors_latest_edit_counts(bot):
    edit = Edited(ROOM, await bot.say("ben", "first"), bot.clock.now, "ben", "second")
    later = replace(edit, time=edit.time + timedelta(seconds=1), text="third")
    await bot.submit(later, edit, replace(later, author="cy", text="forged"))
    assert await bot.texts() == ["third"]


async def test_a_press_from_outside_counts_only_while_the_member_can_read_the_room(bot):
    await bot.chain(*map(str, range(60)))
    await bot.ask("ben", "/thread 1")
    [part] = list(bot.platform.showing)[-1:]
    press = ButtonPressed(ROOM, "p", bot.clock.now, "ben", part, "thread 1 page 2", outside=True)
    assert await bot.answer_to(press) is None
    bot.platform.readers.add((ROOM, "ben"))
    assert "page 2" in text(await bot.answer_to(press))
