import shutil

import pytest

from engine.events import MemberJoined, RoomMoved, RoomRemoved
from tests import databases
from tests.bot.rig import ROOM, quoted, text
from tests.bot.suggestions.test_answer_suggestions import AGAIN, ANSWER, QUESTION, answered, ask

OFFICIAL = "Ask the caretaker, who keeps it in the safe"
ADD = f"/faq add {QUESTION} | {OFFICIAL}"


async def test_an_entry_answers_on_a_rooms_first_day(bot):
    await bot.ask("ada", ADD)
    await bot.start()
    assert OFFICIAL in text(await ask(bot))
    assert await ask(bot, "dee", "How do I pair my headphones?") is None
    for query in (AGAIN, "router", "как сбросить пароль роутера"):
        assert OFFICIAL in text(await bot.ask("ben", f"/find {query}"))
    assert OFFICIAL not in text(await bot.ask("ben", "/find parking"))
    assert b"caretaker" not in databases.stored_bytes(bot.folder)


async def test_an_entry_outranks_history_and_outlasts_it(bot):
    await answered(bot)
    await bot.ask("ada", ADD)
    post = await ask(bot)
    assert OFFICIAL in text(post) and not quoted(post)
    assert "still open" in text(await bot.press("cy", post, "Not helpful"))
    found = text(await bot.ask("ben", f"/find {AGAIN}"))
    assert found.index(OFFICIAL) < found.index(ANSWER)
    await bot.ask("ada", "/optout")
    await bot.ask("ada", "/config retention_days 1")
    await bot.wait(days=100)
    assert OFFICIAL in text(await ask(bot, "dee"))


async def test_a_newcomer_gets_it_where_history_is_hidden_but_another_room_does_not(bot):
    await bot.join(hides_history=True)
    await bot.join("chat:other")
    await bot.ask("ada", ADD)
    await bot.submit(MemberJoined(ROOM, "cy", bot.clock.now))
    assert await ask(bot, room="chat:other") is None
    assert OFFICIAL in text(await ask(bot))


async def test_only_admins_write_and_within_limits(bot, monkeypatch):
    monkeypatch.setattr("bot.features.answers.faq.MOST_ENTRIES", 2)
    for member, command, expected in [
        ("ben", ADD, "Only an admin"),
        ("ada", "/faq add no answer", "then |"),
        ("ada", "/faq add", "Usage"),
        ("ada", f"/faq add why | {'x' * 1001}", "at most"),
        ("ada", "/faq remove 1", "no such entry"),
        ("ada", "/faq", "no FAQ yet"),
        ("ada", "/faq add Where is C#? | ls | grep\nthen look", "Added entry 1"),
        ("ada", "/faq add Where is C++? | upstairs", "Added entry 2"),
        ("ada", ADD, "at most 2"),
        ("ada", "/faq add where is c++ | downstairs", "Replaced entry 2"),
        ("ada", "/faq list", "1. Where is C#?\nls | grep then look\n3. where is c++\ndownstairs"),
    ]:
        assert expected in text(await bot.ask(member, command))


@pytest.mark.parametrize("command", ["/faq remove 1", "/forget room confirm"])
async def test_removing_takes_its_posts_too(bot, command):
    await bot.ask("ada", ADD)
    await ask(bot)
    await bot.ask("ben", "/find router")
    await bot.ask("ada", "/faq list")
    await bot.wait(days=30)
    assert bot.platform.visible_text().count(OFFICIAL) == 3
    await bot.ask("ada", command)
    assert OFFICIAL not in bot.platform.visible_text()
    assert await bot.rows("faq") == []
    assert await ask(bot, "dee") is None


@pytest.mark.sqlite
@pytest.mark.parametrize("command", ["/faq remove 1", "/forget room confirm"])
async def test_a_restored_backup_does_not_bring_it_back(bot, tmp_path, command):
    await bot.ask("ada", ADD)
    await bot.stop()
    shutil.copytree(bot.data_dir, tmp_path / "backup")
    await bot.start()
    await bot.ask("ada", command)
    await bot.stop()
    shutil.rmtree(bot.data_dir)
    shutil.copytree(tmp_path / "backup", bot.data_dir)
    await bot.start()
    assert await bot.rows("faq") == []


async def test_it_moves_with_the_room_and_goes_with_the_bot(bot):
    await bot.ask("ada", ADD)
    await bot.ask("ada", "/faq add Where do I park? | Behind the bakery")
    await bot.ask("ada", "/faq list")
    await bot.submit(RoomMoved(ROOM, "chat:new"))
    assert OFFICIAL in text(await ask(bot, room="chat:new"))
    await bot.ask("ada", "/faq remove 1", room="chat:new")
    assert OFFICIAL not in bot.platform.visible_text()
    assert {row.number for row in await bot.rows("faq")} == {2}
    await bot.submit(RoomRemoved("chat:new"))
    assert await bot.rows("faq") == []
