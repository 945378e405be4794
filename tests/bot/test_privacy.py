import asyncio
from dataclasses import replace
from datetime import timedelta

import pytest

from adapters.commands import as_command
from adapters.platform import RetryLater
from bot.core import courier
from bot.core.linking.linking import Linking
from bot.settings.policy import Policy
from engine.events import Deleted, Edited, LaneRemoved, MemberBanned, Reacted, RoomRemoved
from storage import erasing
from tests import databases
from tests.bot.rig import ROOM, quoted, text

ERASURES = {
    "forget": lambda bot, spam: bot.ask("cy", "/forget"),
    "forget by reply": lambda bot, spam: bot.ask("cy", "/forget", spam),
    "forget by number": lambda bot, spam: bot.ask("ada", "/forget 2"),
    "forget by link": lambda bot, spam: bot.ask("cy", f"/forget link://{ROOM}/{spam}"),
    "forget a member": lambda bot, spam: bot.ask("ada", "/forget @cy confirm"),
    "optout": lambda bot, spam: bot.ask("cy", "/optout"),
    "delete": lambda bot, spam: bot.submit(Deleted(ROOM, (spam,))),
    "ban": lambda bot, spam: bot.submit(MemberBanned(ROOM, "cy", bot.clock.now)),
}


def known_words(bot):
    return bot.service.core.models.linker.tokens.tokenizer.word_tokens


@pytest.mark.parametrize("how", ERASURES)
async def test_an_erasure_removes_all_that_derives_from_it_even_after_a_restore(bot, tmp_path, how):
    first = await bot.say("ben", "a question")
    databases.back_up(bot.folder, tmp_path / "before")
    spam = bot.message("cy", "buy pills", first)
    await bot.submit(spam, Reacted(ROOM, spam.id, "ben", "👎"))
    last = await bot.say("ben", "no thanks", spam.id)
    databases.back_up(bot.folder, tmp_path / "after")
    await bot.ask("ben", "/thread")
    await bot.ask("ben", "/threads")
    assert "pills" in bot.platform.visible_text()
    assert await bot.rows("reactions")
    assert "pills" in known_words(bot)

    await ERASURES[how](bot, spam.id)
    assert "pills" not in known_words(bot)
    assert "pills" not in bot.platform.visible_text()
    assert "Cy" not in bot.platform.visible_text()
    assert (await bot.rows("reactions"), len(bot.get(Linking).lanes)) == ([], 0)
    assert quoted(await bot.ask("ben", "/thread 2")) == [first, last]

    for backup in ("after", "before"):
        await bot.stop()
        databases.restore(bot.folder, tmp_path / backup)
        await bot.start()
        await bot.submit(spam)  # as a platform's history would offer it again
        assert "buy pills" not in await bot.texts()
        assert "a question" in await bot.texts()


async def test_an_edit_or_an_expiry_leaves_no_word_with_the_tokenizer(bot):
    slip = await bot.say("ben", "my password is hunter2")
    await asyncio.to_thread(bot.service.core.models.encoder.encode, ["hunter3"])
    assert {"hunter2", "hunter3"} <= known_words(bot).keys()
    await bot.submit(Edited(ROOM, slip, bot.clock.now, "ben", "never mind"))
    assert not {"hunter2", "hunter3"} & known_words(bot).keys()

    await bot.say("ben", "ephemeral")
    assert "ephemeral" in known_words(bot)
    await bot.wait(days=91)
    assert "ephemeral" not in known_words(bot)


async def test_no_plaintext_lies_on_disk(bot):
    secret = await bot.say("zebulon", "xylophone", mentions=("quintessa",))
    await bot.submit(Reacted(ROOM, secret, "quintessa", "partyparrot"))
    await bot.service.keep("chat:cursor-of-zebulon", "xylophone")
    await bot.ask("zebulon", "/catchup")
    await bot.ask("zebulon", "/thread")
    await bot.ask("quintessa", "/optout")
    beside_the_key = b"".join(file.read_bytes() for file in bot.folder.glob("key*"))
    everything = (databases.stored_bytes(bot.folder) + beside_the_key).lower()
    assert ROOM.encode() in everything
    for word in (b"zebulon", b"xylophone", b"quintessa", b"partyparrot", b"secret title"):
        assert word not in everything


async def test_tidying_leaves_no_ciphertext_of_an_erased_message(bot):
    await bot.say("ben", "regrettable")
    [row] = await bot.rows("messages")
    await bot.ask("ben", "/forget")
    await bot.wait(hours=1)
    assert row.body not in databases.stored_bytes(bot.folder)


async def test_members_cannot_erase_each_other(bot):
    message = await bot.say("ben", "mine")
    await bot.ask("cy", "/forget", message)
    for call in ("/forget 1", "/forget member 1 confirm", "/forget room confirm"):
        assert "admin" in text(await bot.ask("cy", call))
    assert await bot.texts() == ["mine"]


async def test_forget_as_a_reply_to_something_unknown_erases_nothing(bot):
    await bot.say("ben", "mine")
    await bot.ask("ben", "/forget", "post0")
    assert await bot.texts() == ["mine"]


@pytest.mark.parametrize(("call", "left"), [("/forget room", []), ("/forget member 1", ["b"])])
async def test_erasing_others_waits_for_an_admin_to_confirm(bot, call, left):
    await bot.say("ben", "a")
    await bot.say("cy", "b")
    question = await bot.ask("ada", call)
    assert (await bot.press("ben", question, "Erase")).private_to == "ben"
    assert await bot.texts() == ["a", "b"]
    assert (await bot.press("ada", question, "Erase")).view.buttons == ()
    assert await bot.texts() == left


async def test_an_opted_out_member_is_not_read_until_they_opt_in(bot):
    first = await bot.say("cy", "a question")
    await bot.ask("ben", "/optout")
    unread = await bot.say("ben", "unread", first)
    delayed = bot.message("ben", "sent while opted out")
    last = await bot.say("cy", "thanks", unread)
    await bot.submit(Reacted(ROOM, first, "ben", "👍"))
    assert "are not read" in text(await bot.ask("ben", "/privacy"))
    assert quoted(await bot.ask("cy", "/thread")) == [first, last]
    await bot.ask("ben", "/optin")
    await bot.submit(delayed, bot.message("ben", "read", time=bot.clock.now))
    assert await bot.texts() == ["a question", "thanks", "read"]
    assert await bot.rows("reactions") == []


async def test_an_opt_out_covers_the_server_and_outlives_the_bots_removal(bot):
    channels = ("chat:g/1", "chat:g/2")
    for channel in channels:
        await bot.join(channel, "chat:g")
        await bot.say("ben", "hello", room=channel)
    await bot.ask("ben", "/optout", room=channels[0])
    assert await bot.texts(channels[1]) == []
    await bot.submit(RoomRemoved("chat:g"))
    await bot.join(channels[1], "chat:g")
    await bot.say("ben", "again", room=channels[1])
    assert await bot.texts(channels[1]) == []


async def test_the_operator_can_force_opt_in(bot):
    await bot.start(Policy(open=True, forced={"chat": {"consent": "opt-in"}}))
    assert "operator" in text(await bot.ask("ada", "/config consent notice"))
    await bot.say("ben", "before")
    await bot.ask("ben", "/optin")
    await bot.say("ben", "after")
    await bot.say("cy", "never asked")
    assert await bot.texts() == ["after"]


async def test_a_stale_forget_takes_effect_silently_and_spares_later_messages(bot):
    await bot.say("ben", "before")
    stale = as_command(bot.message("ben", "/forget"))
    await bot.wait(minutes=6)
    await bot.say("ben", "after")
    assert await bot.answer_to(replace(stale, name="optin", id="x")) is None
    assert await bot.answer_to(stale) is None
    assert await bot.texts() == ["after"]
    assert await bot.answer_to(replace(stale, name="optout", id="y")) is None
    assert await bot.texts() == []


async def test_retention_erases_old_messages_and_keeps_the_thread(bot):
    await bot.say("cy", "all alone")
    old = await bot.say("ben", "an old question")
    await bot.ask("ben", "/thread")
    await bot.wait(days=60)
    young = await bot.say("cy", "a late answer", old)
    bot.clock.now += timedelta(days=31)
    assert quoted(await bot.ask("cy", "/thread 2")) == [young]  # even before the tidying
    await bot.wait(seconds=1)
    assert await bot.texts() == ["a late answer"]
    assert "old question" not in bot.platform.visible_text()
    assert [row.number for row in await bot.rows("messages")] == [2, 3]
    await bot.ask("ada", "/config retention_days 30")
    assert await bot.texts() == []
    await bot.wait(days=8)
    assert await bot.rows("messages") == await bot.rows("threads") == await bot.rows("posts") == []


async def test_removal_erases_the_lane_or_the_room_and_no_other(bot):
    await bot.join("chat:other")
    await bot.say("ben", "elsewhere", room="chat:other")
    await bot.say("ben", "main")
    await bot.say("ben", "in a topic", lane="7")
    await bot.submit(LaneRemoved(ROOM, "7"))
    assert await bot.texts() == ["main"]
    await bot.submit(RoomRemoved(ROOM))
    await bot.say("ben", "too late")
    assert len(await bot.rows("messages")) == len(await bot.rows("threads")) == 1
    assert await bot.service.rooms("chat") == ["chat:other"]


async def test_a_message_deleted_unannounced_is_erased_instead_of_quoted(bot):
    first, spam, last = await bot.chain("a", "spam", "b")
    bot.platform.deleted.add(spam)
    assert quoted(await bot.ask("ben", "/thread")) == [first, last]
    assert await bot.texts() == ["a", "b"]


async def test_an_erasure_while_the_view_is_made_leaves_it_out(bot):
    first, spam = await bot.chain("a", "spam")

    async def delete_meanwhile(references):
        await bot.handle(Deleted(ROOM, (spam,)))
        return set()

    bot.platform.gone = delete_meanwhile
    assert quoted(await bot.ask("ben", "/thread 1")) == [first]


@pytest.mark.parametrize("arrives", [True, False])
async def test_an_erasure_catches_a_post_in_flight_or_queued(bot, monkeypatch, arrives):
    monkeypatch.setattr(courier, "FIRST_PAUSE", 0.001)
    spam = await bot.say("ben", "buy pills")

    async def delete_meanwhile(post):
        await bot.handle(Deleted(ROOM, (spam,)))
        if not arrives:
            raise RetryLater("busy")

    bot.platform.before_send = delete_meanwhile
    assert bool(await bot.ask("ben", "/thread")) == arrives
    assert "pills" not in bot.platform.visible_text()


@pytest.mark.parametrize(
    ("call", "answer", "left"),
    [
        ("/forget room confirm", "30 messages", 0),
        ("/forget member 1 confirm", "20 messages", 10),
        (None, None, 0),
    ],
)
async def test_a_large_erasure_lets_other_rooms_through(bot, monkeypatch, call, answer, left):
    monkeypatch.setattr(erasing, "STEP", 4)
    await bot.join("chat:other")
    await bot.submit(*(bot.message("cy" if n % 3 == 2 else "ben", "pills") for n in range(30)))
    await bot.ask("ben", "/thread 1")
    apply_to, midway = erasing.apply_to, asyncio.Event()
    monkeypatch.setattr(erasing, "apply_to", lambda *a: midway.set() or apply_to(*a))
    event = as_command(bot.message("ada", call)) if call else RoomRemoved(ROOM)
    erasure = asyncio.create_task(bot.answer_to(event))
    await midway.wait()
    await bot.service.submit([bot.message("cy", "meanwhile", room="chat:other")])
    assert not erasure.done()
    post = await erasure
    assert answer in text(post) if call else len(await bot.rows("messages")) == 1
    assert (len(await bot.texts()), len(await bot.rows("threads"))) == (left, left + 1)
    assert "pills" not in bot.platform.visible_text()
