"""The real `unbraid run` and `doctor` on a machine whose clock is wrong."""

import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from adapters.clock import machine_time
from storage import schema, values
from storage.opening import open_database
from tests.adapters.installation import WORLDS, Installation
from tests.adapters.recording_host import until
from tests.adapters.wrong_clock import DAY, WrongClock


@asynccontextmanager
async def installed(platform, folder, error):
    clock = WrongClock(folder, error)
    async with WORLDS[platform](folder) as world, asyncio.timeout(240):
        unbraid = Installation(folder, world.environment, clock.environment, {"UNBRAID_OPEN": "1"})
        yield world, unbraid, clock


@asynccontextmanager
async def stored(folder):
    async with (
        open_database(folder / "data", folder / "keys" / "key") as database,
        database.write() as session,
    ):
        yield session


async def logged(unbraid, words):
    await until(lambda: words in unbraid.log.read_text())


@pytest.mark.parametrize("platform", ["telegram", "discord", "matrix"])
async def test_a_wrong_clock_erases_nothing_and_silences_no_command(platform, tmp_path):
    async with installed(platform, tmp_path, 6 * 60) as (world, unbraid, clock):
        async with unbraid.running():
            await world.add_bot()
            await world.ask("ada", "help")
            question = await world.say("ben", "how do I tune a xylophone?")
            assert "xylophone" in await world.ask("ben", "thread", question)
            await logged(unbraid, f"6 minutes ahead of {platform.title()}'s")
            clock.set(0)
            await logged(unbraid, "agrees")
            clock.set(100 * DAY)
            await logged(unbraid, "100 days ahead")
            await world.ask("ada", "config retention_days 30")
        answer = await world.say("cy", "by filing its bars", question)
        async with unbraid.running():
            thread = await world.ask("ben", "thread", question)
            assert "xylophone" in thread
            assert "filing" in thread
            clock.set(-20 * 60)
            assert "filing" in await world.ask("ben", "thread", answer)
        status, output = await unbraid.call("doctor")
    assert status == 2
    assert "FAIL clock: this machine's clock is 20 minutes behind" in output
    async with stored(tmp_path) as session:
        times = await session.column(select(schema.digests.c.settled))
    assert all(time is None or time <= machine_time() for time in times)


async def test_without_a_date_header_messages_tell_the_time_and_a_backlog_does_not(tmp_path):
    async with installed("telegram", tmp_path, 100 * DAY) as (world, unbraid, clock):
        world.server.sends_dates = False
        question = await world.say("ben", "how do I tune a xylophone?")
        async with unbraid.running():
            await world.settled()
            assert "xylophone" in await world.ask("ben", "thread", question)
            await logged(unbraid, "100 days ahead")
        clock.set(0)
        async with stored(tmp_path) as session:
            earlier = machine_time() - timedelta(hours=2)
            await values.keep(session, "clock:telegram", earlier.isoformat())
        unbraid.log.write_text("")
        world.emit("ben", text="/privacy", date=int(earlier.timestamp()) + 3600)
        before = len(await world.posts())
        async with unbraid.running():
            await world.settled()
            assert "xylophone" in await world.ask("ben", "thread", question)
    assert len(await world.posts()) == before + 1
    assert "clock" not in unbraid.log.read_text()


async def test_after_a_long_outage_messages_expire_and_a_pushed_schedule_recovers(tmp_path):
    async with installed("telegram", tmp_path, 0) as (world, unbraid, _):
        async with unbraid.running():
            question = await world.say("ben", "how do I tune a xylophone?")
            assert "xylophone" in await world.ask("ben", "thread", question)
        past, future = (machine_time() + timedelta(days=days) for days in (-100, 100))
        async with stored(tmp_path) as session:
            await session.run(update(schema.messages).values(time=past))
            await values.keep(session, "clock:telegram", past.isoformat())
        async with unbraid.running():
            while "xylophone" in await world.ask("ben", "thread", question):  # noqa: ASYNC110
                await asyncio.sleep(3)  # within the limit on commands
        async with stored(tmp_path) as session:
            assert await session.run(update(schema.digests).values(settled=future, posted=future))
        async with unbraid.running():
            while True:
                async with stored(tmp_path) as session:
                    [(settled, posted)] = await session.rows(
                        select(schema.digests.c.settled, schema.digests.c.posted)
                    )
                if settled <= machine_time():
                    break
                await asyncio.sleep(0.2)
    assert posted is None
