"""What the erasure log does for a restored backup, and what happens when the log is damaged."""

import shutil

import pytest

from engine.events import Deleted, Edited, MemberJoined, MemberLeft, RoomMoved, RoomRemoved
from storage import compaction
from tests import databases
from tests.bot.rig import ROOM, text


def log_of(bot):
    return bot.key_file.with_name("key.erasures")


def back_up(bot):
    databases.back_up(bot.folder, bot.folder / "backup")


async def restore(bot):
    await bot.stop()
    databases.restore(bot.folder, bot.folder / "backup")
    await bot.start()


async def test_edited_out_text_does_not_come_back(bot):
    slip, grows = await bot.chain("my password is hunter2", "see you")
    back_up(bot)
    await bot.submit(Edited(ROOM, slip, bot.clock.now, "ben", "never mind"))
    await bot.submit(Edited(ROOM, grows, bot.clock.now, "ben", "see you soon"))
    await bot.start()
    assert await bot.texts() == ["never mind", "see you soon"]
    await restore(bot)
    assert await bot.texts() == ["see you"]


async def shown_to(bot, member):
    answer = await bot.ask(member, "/thread 1")
    return "before you came" in text(answer)


@pytest.mark.parametrize("hidden_at_first", [True, False])
async def test_a_newcomer_stays_a_newcomer(bot, hidden_at_first):
    await bot.join(hides_history=hidden_at_first)
    await bot.say("ben", "before you came")
    back_up(bot)
    await bot.join(hides_history=True)
    await bot.submit(MemberJoined(ROOM, "newt", bot.message("ben", "").time))
    joins = await bot.rows("joins")
    await restore(bot)
    assert await bot.rows("joins") == joins
    assert (await shown_to(bot, "newt"), await shown_to(bot, "ben")) == (False, True)


async def test_one_who_came_and_went_cuts_no_public_answer(bot):
    await bot.join(hides_history=True)
    await bot.say("ben", "before you came")
    back_up(bot)
    await bot.submit(MemberJoined(ROOM, "newt", bot.message("ben", "").time))
    await bot.submit(MemberLeft(ROOM, "newt"))
    await restore(bot)
    bot.platform.has_private = False
    assert await shown_to(bot, "ben")


@pytest.mark.parametrize(
    ("key", "old", "new"),
    [
        ("history", "shared", "platform"),
        ("consent", "notice", "opt-in"),
        ("retention_days", "30", "365"),
    ],
)
async def test_a_setting_that_guards_messages_stays(bot, key, old, new):
    await bot.ask("ada", f"/config {key} {old}")
    back_up(bot)
    await bot.ask("ada", f"/config {key} {new}")
    await restore(bot)
    assert [room.settings for room in await bot.rows("rooms")] == [{key: new}]


DAMAGE = {
    "deleted": lambda log: log.unlink(),
    "emptied": lambda log: log.write_bytes(b""),
    "cut": lambda log: log.write_bytes(log.read_bytes()[:-9]),
    "replaced": lambda log: log.write_bytes(b"\xff junk\n" * 1000),
    "unwritable": lambda log: (log.unlink(), log.mkdir()),
}


@pytest.mark.parametrize("how", DAMAGE)
async def test_an_opt_out_needs_no_log_and_the_log_is_made_whole_again(bot, how, caplog):
    for author in ("ada", "ben", "cy"):
        await bot.say(author, f"by {author}")
    back_up(bot)
    await bot.ask("ben", "/forget")
    DAMAGE[how](log_of(bot))
    assert "erased 1 message" in text(await bot.ask("cy", "/optout"))
    await bot.say("cy", "unread")
    assert await bot.texts() == ["by ada"]
    if how == "unwritable":
        assert "cannot write" in caplog.text.lower()
        log_of(bot).rmdir()
        await bot.service.core.eraser.catch_up()
    await restore(bot)
    await bot.say("cy", "still unread")
    assert await bot.texts() == ["by ada"]


async def test_an_older_copy_of_the_log_takes_no_newer_message(bot, tmp_path):
    await bot.ask("ben", "/forget")
    shutil.copy(log_of(bot), tmp_path / "older")
    await bot.ask("ben", "/forget")
    await bot.wait(days=2)
    await bot.say("ben", "said since")
    shutil.copy(tmp_path / "older", log_of(bot))
    await bot.start()
    assert await bot.texts() == ["said since"]


async def test_a_second_removal_counts_for_a_backup_that_knows_the_first(bot):
    await bot.submit(RoomRemoved(ROOM))
    await bot.join()
    await bot.say("ben", "in between")
    back_up(bot)
    await bot.submit(RoomRemoved(ROOM))
    await bot.wait(days=2)
    await restore(bot)
    assert await bot.rows("rooms") == []


async def test_repeats_and_old_edits_leave_the_log(bot):
    for number in range(8):
        slip = await bot.say("cy", "hunter2")
        await bot.submit(Edited(ROOM, slip, bot.clock.now, "cy", "oops"))
        await bot.ask("ben", "/forget")
        if number == 0:
            await bot.say("cy", "expires")
            back_up(bot)
    await bot.wait(days=92)
    assert len(await bot.rows("erasures")) == 2
    assert len(log_of(bot).read_text().split("\n")) <= 4
    await restore(bot)
    assert await bot.texts() == []


@pytest.mark.parametrize("restored", [False, True])
@pytest.mark.parametrize("deletions", [3, 30])
async def test_tombstones_are_bounded_and_still_keep_erased_messages_out(
    bot, monkeypatch, deletions, restored
):
    monkeypatch.setattr(compaction, "MAX_OLD_TOMBSTONES", 10)
    innocent, stored, late = (bot.message("ben", word) for word in ("innocent", "stored", "late"))
    await bot.submit(stored)
    back_up(bot)
    await bot.submit(Deleted(ROOM, (stored.id, late.id)))
    for number in range(deletions):
        await bot.submit(Deleted(ROOM, (f"never stored {number}",)))
    await bot.wait(days=89)
    assert len(await bot.rows("barriers")) == deletions + 2
    recent = bot.message("ben", "recent")
    await bot.wait(days=3)
    assert max(len(await bot.rows("barriers")), len(log_of(bot).read_text().split("\n"))) <= 10
    if restored:
        await restore(bot)
    await bot.ask("ada", "/config retention_days 365")
    await bot.submit(innocent, stored, late, recent)  # as an import offers them
    assert await bot.texts() == (["innocent", "recent"] if deletions == 3 else ["recent"])


async def test_opt_outs_follow_a_room_that_moved_since(bot):
    await bot.ask("cy", "/optout")
    back_up(bot)
    await bot.submit(RoomMoved(ROOM, "chat:new"))
    await restore(bot)
    await bot.join("chat:new")
    for author in ("ben", "cy"):
        await bot.say(author, f"by {author}", room="chat:new")
    assert await bot.texts("chat:new") == ["by ben"]


@pytest.mark.parametrize("setting", ["consent", "server consent"])
async def test_a_room_that_the_backup_lacks_keeps_its_guarding_settings(bot, setting):
    back_up(bot)
    await bot.join(room := "chat:server/new", "chat:server")
    await bot.ask("ada", f"/config {setting} opt-in", room=room)
    await restore(bot)
    await bot.join(room, "chat:server")
    await bot.say("ben", "unread", room=room)
    assert await bot.texts(room) == []
