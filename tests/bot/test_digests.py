import asyncio
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from adapters.commands import as_command
from bot.core.platforms import ByPrefix
from bot.features.digests import scheduled
from bot.features.digests.digest_view import SCREEN_ROWS, rows_of
from bot.replay.player import replay
from bot.settings.calendar import Calendar
from engine.events import Deleted, MemberJoined
from engine.messages import Message
from engine.views import PostKind
from tests.bot.rig import ROOM, START, quoted, text

BERLIN = ZoneInfo("Europe/Berlin")


def digests(bot):
    return [post for post in bot.platform.sent if post.kind is PostKind.DIGEST]


async def converse(bot, machine="laser cutter", asker="ben", **where):
    """A question that is answered after 20 seconds, and one by a newcomer that is not."""
    asked = bot.message(asker, f"Why does the {machine} scorch my plywood sheets?", **where)
    other = bot.message("nina", "Does anyone know where the pottery kiln manual is?", **where)
    answer = bot.message("cleo", f"Clean the lens of the {machine} with wipes.", asked.id, **where)
    thanks = bot.message(asker, "thanks, that worked", answer.id, **where)
    done = bot.message("cleo", "great", thanks.id, **where)
    await bot.submit(asked, other, answer, thanks, done)
    return asked.id, other.id, answer.id


async def daily(bot, **where):
    await bot.ask("ada", "/config digest daily 18:00", **where)
    await bot.wait(seconds=1)


@pytest.mark.parametrize("start", ["2026-03-27", "2026-10-23"])
@pytest.mark.parametrize("hour", ["00:00", "02:30", "18:00"])
def test_each_day_has_one_due_time_across_summer_time(start, hour):
    calendar, times = Calendar.parse(f"daily {hour}"), [datetime.fromisoformat(f"{start}T12:00Z")]
    for _ in range(6):
        times.append(calendar.next_after(times[-1], BERLIN))
    local = [time.astimezone(BERLIN) for time in times[1:]]
    assert [(each.date() - local[0].date()).days for each in local] == list(range(6))
    assert sum(f"{each:%H:%M}" == hour for each in local) >= 5
    assert [calendar.previous(time, BERLIN) for time in times[2:]] == times[1:-1]


def test_a_week_is_counted_in_the_rooms_zone():
    due = Calendar.parse("Weekly Sunday 9:05").next_after(datetime(2026, 3, 3, tzinfo=UTC), BERLIN)
    assert due == datetime(2026, 3, 8, 8, 5, tzinfo=UTC)


@pytest.mark.parametrize("value", ["daily 24:00", "weekly 09:00", "weekly xyz", "hourly"])
async def test_a_bad_schedule_is_refused_with_the_forms(bot, value):
    assert "weekly mon 09:00" in text(await bot.ask("ada", f"/config digest {value}"))


async def test_a_digest_tells_how_threads_ended_and_what_is_open(bot):
    asked, other, answer = await converse(bot)
    post = await bot.ask("ben", "/digest")
    assert quoted(post) == [asked, answer, other]
    for part in (
        "5 messages from 3 people",
        "#1 Ben: Why does the laser cutter scorch my plywood sheets?\n"
        "Answer from Cleo: Clean the lens of the laser cutter with wipes.",
        "Still open\n#2 Nina: Does anyone know where the pottery kiln manual is?",
    ):
        assert part in text(post)
    assert "new here" not in text(post), "the bot is as new as anyone"


async def test_a_newcomers_question_is_marked_once_the_bot_knows_the_room(bot):
    await bot.ask("ada", "/config digest off")
    await bot.say("ben", "The workshop opens at nine.")
    bot.clock.now += timedelta(days=40)
    await converse(bot)
    assert "kiln manual is? · new here" in text(await bot.ask("ben", "/digest"))


async def test_a_member_whose_messages_expired_is_not_called_new(bot):
    await bot.ask("ada", "/config digest off")
    for member in ("nina", "ben"):
        await bot.say(member, "The workshop opens at nine.")
        await bot.wait(days=60)
    await converse(bot)
    assert "kiln manual is? · new or back after a break" in text(await bot.ask("ben", "/digest"))


async def test_a_releases_changes_stand_under_it_and_go_with_it(bot):
    await bot.say("ines", "Version 2.1 of the booking app is out!\n\nChanges:\n- Dark mode")
    await converse(bot)
    assert "booking app is out!\nDark mode\n" in text(await bot.ask("ben", "/digest"))
    await bot.ask("ines", "/optout")
    assert "Dark mode" not in bot.platform.visible_text()


async def test_a_busy_week_fits_a_phone_screen_and_is_compared_with_the_last(bot):
    await bot.ask("ada", "/config digest off")
    await bot.submit(*(bot.message("ben", "ok") for _ in range(30)))
    bot.clock.now += timedelta(days=8)
    for machine in ("band saw", "drill press", "wood lathe", "belt sander", "router table") * 2:
        bot.clock.now += timedelta(hours=5)
        await converse(
            bot,
            f"big old {machine} that stands in the corner of the back room",
            f"member{bot.clock.now:%d%H}",
        )
    post = await bot.ask("ben", "/digest")
    assert "50 messages (up from 30)" in text(post)
    assert text(post).count("Answer from") >= 3 and "more threads in /catchup 7d" in text(post)
    assert rows_of(post.view.paragraphs) <= SCREEN_ROWS


async def test_a_digest_of_small_talk_quotes_none_of_it(bot):
    await bot.chain("good morning", "morning!", "hi all", "lol", "haha")
    post = await bot.ask("ben", "/digest")
    assert "5 messages" in text(post) and "#1" not in text(post) and "open" not in text(post)


async def test_one_digest_a_period_across_restarts_and_a_clock_set_back(bot):
    await daily(bot, lane="news")
    await converse(bot)
    await bot.wait(minutes=55)
    assert not digests(bot)
    await bot.wait(minutes=5)
    await bot.start()
    await bot.wait(minutes=1)
    bot.clock.now -= timedelta(minutes=30)
    await bot.start()
    await bot.wait(seconds=0)
    await bot.wait(hours=1)
    assert [post.lane for post in digests(bot)] == ["news"]
    await bot.wait(days=3)
    assert len(digests(bot)) == 1, "the days since were quiet"


async def test_downtime_is_made_up_for_once_its_messages_have_come(bot):
    await daily(bot)
    await bot.stop()
    talked = bot.clock.now
    bot.clock.now += timedelta(days=2)
    await bot.start()
    await bot.wait(seconds=0)
    await bot.wait(seconds=30)
    await converse(bot, time=talked)
    await converse(bot, "band saw", time=talked + timedelta(days=1))
    for _ in range(3):
        await bot.wait(minutes=5)
    first, second = map(text, digests(bot))
    assert "laser" in first and "band saw" in second and "laser cutter scorch" not in second


async def test_a_new_time_zone_brings_no_second_digest_and_loses_no_message(bot):
    await daily(bot)
    await converse(bot)
    await bot.wait(hours=1)
    await bot.ask("ada", "/config timezone America/New_York")
    await bot.wait(seconds=1)
    await converse(bot, "band saw")
    await bot.wait(hours=6)
    assert len(digests(bot)) == 1
    await bot.wait(hours=24)
    assert "band saw" in text(digests(bot)[1])


async def test_off_means_none(bot):
    await bot.ask("ada", "/config digest off")
    await converse(bot)
    await bot.wait(seconds=1)
    await bot.wait(days=8)
    assert not digests(bot)


async def test_a_discord_channel_gets_digests_only_when_asked(bot, monkeypatch):
    monkeypatch.setattr(ByPrefix, "__getitem__", lambda *_: bot.platform)
    monkeypatch.setattr(ByPrefix, "__contains__", lambda *_: True)
    for name in ("asked", "started", "other"):
        await bot.join(f"discord:{name}", "discord:server")
        await converse(bot, room=f"discord:{name}")
    await bot.ask("ada", "/config server digest daily 18:00", room="discord:other")
    await daily(bot, room="discord:asked")
    await bot.ask("ada", "/start", room="discord:started")
    await bot.wait(seconds=1)
    await bot.wait(hours=1)
    assert sorted(post.room for post in digests(bot)) == ["discord:asked", "discord:started"]


async def test_erased_and_opted_out_words_never_appear_and_withdraw_a_digest(bot):
    await daily(bot)
    await converse(bot, "band saw")
    asked, _, answer = await converse(bot)
    await bot.ask("nina", "/optout")
    bot.platform.deleted.add(answer)
    await bot.wait(hours=1)
    [post] = digests(bot)
    assert not any(words in text(post) for words in ("Nina", "kiln", "lens of the laser"))
    await bot.submit(Deleted(ROOM, (asked,)))
    assert "laser" not in bot.platform.visible_text()


async def test_what_is_erased_while_a_digest_is_made_stays_out(bot, monkeypatch):
    await daily(bot)
    await converse(bot, "band saw")
    asked, _, answer = await converse(bot)
    compose = scheduled.compose_scheduled

    async def slow(*arguments):
        view = await compose(*arguments)
        await bot.handle(Deleted(ROOM, (asked, answer)))
        return view

    monkeypatch.setattr(scheduled, "compose_scheduled", slow)
    await bot.wait(hours=1)
    assert "laser" not in text(*digests(bot))


async def test_hidden_history_is_left_out(bot):
    await bot.join(hides_history=True)
    await converse(bot)
    bot.clock.now += timedelta(minutes=1)
    await bot.submit(MemberJoined(ROOM, "zed", bot.clock.now))
    await converse(bot, "band saw")
    digest = text(await bot.ask("zed", "/digest"))
    assert "band saw" in digest and "laser" not in digest


async def test_commands_are_answered_while_digests_wait(bot, monkeypatch):
    await daily(bot)
    await converse(bot)
    held, answered, compose = asyncio.Event(), asyncio.Event(), scheduled.compose_scheduled

    async def stuck(*arguments):
        await held.wait()
        return await compose(*arguments)

    async def note(_):
        answered.set()

    monkeypatch.setattr(scheduled, "compose_scheduled", stuck)
    bot.platform.before_send = note
    bot.clock.now += timedelta(hours=1)
    await bot.service.core.schedule.run_due()
    await bot.handle(as_command(bot.message("ben", "/threads")))
    await asyncio.wait_for(answered.wait(), 10)
    assert not digests(bot)
    held.set()
    await bot.service.settle()
    assert len(digests(bot)) == 1


async def test_a_period_of_greetings_gets_no_digest(model):
    said = ["good morning", "morning!", "hi all", "hello", "good night", "hi"]
    times = [START + timedelta(minutes=n) for n in (0, 1, 2, 3, 4, 3000)]
    chat = [Message(str(n), times[n], f"m{n}", f"M{n}", text) for n, text in enumerate(said)]
    posts = await replay(chat, model, {"digest": "daily 19:00"})
    assert [each for each in posts if each.post.kind is PostKind.DIGEST] == []


async def test_a_replay_posts_on_the_files_clock_for_one_room_after_another(model):
    def day(room, start):
        times = [start + timedelta(minutes=n) for n in (0, 1, 2, 3, 4, 3000)]
        return [
            Message(str(n), time, "ben", "Ben", "Version 2.1 of the booking app is out", room=room)
            for n, time in enumerate(times)
        ]

    chat = day("late", START + timedelta(days=9)) + day("early", START)
    posts = await replay(chat, model, {"digest": "daily 19:00", "timezone": "Europe/Berlin"})
    assert [(each.post.room, each.time) for each in posts if each.post.kind is PostKind.DIGEST] == [
        ("late", START + timedelta(days=9, hours=1)),
        ("early", START + timedelta(hours=1)),
    ]
