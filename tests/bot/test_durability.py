import asyncio
import random
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import event

from adapters.commands import as_command
from bot.core.linking.linking import Linking
from bot.core.linking.review import Reviews
from bot.settings.policy import Policy
from engine.events import Deleted, Edited, Reacted
from engine.links.chat import link_chat
from engine.links.model import LinkModel
from storage import messages, schema, sqlite, threads
from storage.database import StorageUnavailable
from tests.adapters.recording_host import until
from tests.bot import feeder
from tests.bot.feeder import ROOMS, busy_chat, started
from tests.bot.rig import ROOM, text

pytestmark = pytest.mark.storage


async def contents(bot):
    for room in ROOMS:
        await bot.get(Reviews).catch_up(room)
    found = [await bot.stored(room) for room in ROOMS], sorted(await bot.rows("threads"))
    await bot.stop()
    return found


async def unbroken(folder, model, *events):
    bot = await started(folder, model)
    await bot.submit(*events)
    return await contents(bot)


@pytest.mark.sqlite
async def test_kill_9_loses_nothing_acknowledged_and_changes_no_thread(tmp_path, model):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", feeder.__name__, tmp_path / "killed"),
        stdout=asyncio.subprocess.PIPE,
        cwd=Path(__file__).parents[2],
    )
    try:
        while int(await process.stdout.readline()) < 500:
            pass
    finally:
        process.kill()
    acknowledged = int((b"500\n" + (await process.communicate())[0]).split()[-1])
    chat = busy_chat(acknowledged + 300)
    bot = await started(tmp_path / "killed", model)
    kept = {stored.message.id for room in ROOMS for stored in await bot.stored(room)}
    assert kept >= {message.id for message in chat[:acknowledged]}
    await bot.submit(*chat[acknowledged:])
    assert await contents(bot) == await unbroken(tmp_path / "whole", model, *chat)


async def test_the_service_links_as_a_file_does_even_when_lanes_are_evicted(tmp_path, model):
    chat = busy_chat(600)
    bot = await started(tmp_path, model, Policy(open=True, warm_lanes=1))
    for start in range(0, len(chat), 50):
        await bot.submit(*chat[start : start + 50])
    assert len(bot.get(Linking).lanes) == 1
    for _ in range(2):
        await bot.wait(hours=1)
    assert len(bot.get(Linking).lanes) == 0
    (first, *_), _ = await contents(bot)
    assert [stored.link for stored in first] == [link for _, link in link_chat(model, chat[::3])]


@pytest.mark.parametrize("step", [messages.STEP, 17])
async def test_a_changed_threshold_gives_the_threads_of_a_room_that_always_had_it(
    tmp_path, model, monkeypatch, step
):
    monkeypatch.setattr(threads, "STEP", step)
    chat = busy_chat(600)
    bot = await started(tmp_path / "changed", model)
    await bot.submit(*chat)
    before = await bot.rows("threads")
    for room in ROOMS:
        for threshold in (0.9, 0, 0.4):
            await bot.ask("ada", f"/config link_threshold {threshold}", room=room)
    assert len(await bot.rows("threads")) > len(before)
    policy = Policy(open=True, defaults={"link_threshold": "0.4"})
    steady = await started(tmp_path / "steady", model, policy)
    await steady.submit(*chat)
    assert await contents(bot) == await contents(steady)


async def test_regrouping_lets_messages_through_and_outlasts_a_restart(
    tmp_path, model, monkeypatch
):
    monkeypatch.setattr(threads, "STEP", 3)
    chat = busy_chat(600)
    bot = await started(tmp_path / "changed", model)
    await bot.submit(*chat[:500])
    for room in ROOMS:
        call = bot.message("ada", "/config link_threshold 0.9", room=room)
        await bot.handle(as_command(call))
    await bot.service.submit(chat[500:])
    await bot.start()
    assert any(room.regrouped for room in await bot.rows("rooms"))
    await bot.wait()
    policy = Policy(open=True, defaults={"link_threshold": "0.9"})
    steady = await started(tmp_path / "steady", model, policy)
    await steady.submit(*chat)
    assert await contents(bot) == await contents(steady)


async def test_redelivered_events_change_nothing(bot):
    first, second = bot.message("ben", "one"), bot.message("cy", "two")
    events = [
        first,
        second,
        Edited(ROOM, first.id, bot.clock.now, "ben", "edited"),
        Reacted(ROOM, first.id, "ada", "👍"),
        *(as_command(bot.message("cy", call)) for call in ("/link 1 2", "/optout", "/optin")),
        bot.message("cy", "three"),
        Deleted(ROOM, ("unknown",)),
        as_command(bot.message("ben", "/threads")),
    ]
    tables = schema.metadata.tables.keys() - {"named_values", "messages", "sequences", "erasures"}

    async def state():
        rows = {table: await bot.rows(table) for table in tables}
        return rows, await bot.stored(), list(bot.platform.sent)

    await bot.submit(*events)
    once = await state()
    await bot.start()
    await bot.submit(*events)
    assert await state() == once
    assert await bot.texts() == ["edited", "three"]


async def test_a_clean_stop_amid_posts_repeats_none(bot, monkeypatch):
    monkeypatch.setattr("bot.core.service.STOP_GRACE_SECONDS", 0.01)
    monkeypatch.setattr("bot.core.courier.LAST_POST_SECONDS", 60)
    seen = bot.platform.slow_to_confirm()
    calls = [as_command(bot.message(f"member{n}", "/optin")) for n in range(5)]
    await bot.handle(*calls)
    await until(lambda: seen)
    await bot.service.finish()
    await bot.start()
    await bot.service.settle()
    assert seen == [call.id for call in calls]


@pytest.mark.sqlite
async def test_a_locked_database_does_not_acknowledge(bot, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_WAIT_SECONDS", 0.01)
    await bot.start()
    events = [bot.message("ben", "one"), as_command(bot.message("cy", "/optout"))]
    with closing(sqlite3.connect(bot.data_dir / "unbraid.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        for each in events:
            with pytest.raises(StorageUnavailable, match="locked"):
                await bot.submit(each)
    await bot.submit(*events, bot.message("cy", "unread"))
    assert await bot.texts() == ["one"]


@pytest.mark.sqlite
async def test_a_full_disk_does_not_acknowledge_and_a_retry_links_the_same(tmp_path, model):
    chat = busy_chat(600)
    bot = await started(tmp_path / "full", model)
    await bot.submit(*chat[:60])
    limit = 1  # SQLite raises this to the present size, and then fails as on a full disk

    @event.listens_for(bot.database.engine.sync_engine, "checkout")
    def limit_size(connection, *_):
        connection.cursor().execute(f"PRAGMA max_page_count = {limit}")

    with pytest.raises(StorageUnavailable, match="full"):
        await bot.submit(*chat[60:])
    limit = 1_000_000
    await bot.submit(*chat[60:])
    assert await contents(bot) == await unbroken(tmp_path / "whole", model, *chat)


async def test_a_message_that_breaks_the_linker_is_kept_and_its_room_goes_on(bot, monkeypatch):
    encode = LinkModel.encode

    def fussy(self, batch):
        if any(message.text == "poison" for message in batch):
            raise ValueError("poison")
        return encode(self, batch)

    monkeypatch.setattr(LinkModel, "encode", fussy)
    question = bot.message("ben", "Does anyone know the wifi password for the workshop?")
    await bot.submit(question, bot.message("ada", "poison"))
    await bot.say("cy", "Ben: the wifi password is on the workshop door")
    assert [stored.link.parent for stored in await bot.stored()] == [None, None, question.id]


async def test_a_message_that_cannot_be_stored_is_left_out_alone(bot, monkeypatch):
    add = messages.add

    async def fussy(session, arrivals, *rest):
        if any(arrival.message.text == "poison" for arrival in arrivals):
            raise ValueError("poison")
        await add(session, arrivals, *rest)

    monkeypatch.setattr(messages, "add", fussy)
    await bot.chain("a", "poison", "b", "c")
    assert await bot.texts() == ["a", "b", "c"]


async def test_odd_messages_are_stored(bot):
    own = bot.message("ben", "answers itself")
    odd = [bot.message("ben", text) for text in ("", "\ud800\x00", "x" * 1_000_000)]
    await bot.submit(replace(own, reply_to=own.id), *odd)
    assert await bot.texts() == ["answers itself", "", "?\x00", "x" * 65_536]


async def test_odd_ids_and_numbers_do_no_harm(bot):
    odd = [replace(bot.message("ben", "odd", lane=name), id=name) for name in ("a\0", "a\x010")]
    await bot.submit(*odd, bot.message("cy", "reply", reply_to="\0"))
    assert [(s.message.id, s.message.lane) for s in await bot.stored()][:2] == [
        (each.id, each.lane) for each in odd
    ]
    for call in ("/thread 999999999999", "/threads page 999999999", "/thread 1 page 999999999"):
        assert "That failed" not in text(await bot.ask("ben", call))
    await bot.submit(Deleted(ROOM, ("a\0", random.Random(0).randbytes(9000).hex())))
    assert await bot.texts() == ["odd", "reply"]
