"""What members do in a group, on any platform, and what they must then see."""

import asyncio
from datetime import UTC, datetime, timedelta

SECRETS = ("UNBRAID_TELEGRAM__TOKEN", "UNBRAID_DISCORD__TOKEN", "UNBRAID_MATRIX__PASSWORD")


async def admit_by_printed_code(world, unbraid, printed):
    await world.add_bot()
    await world.ask("ada", f"start {printed.split()[-1]}")


async def join_talk_configure_edit_delete_and_restart(world, unbraid, admit=admit_by_printed_code):
    async with unbraid.running() as ready:
        await admit(world, unbraid, ready)
        assert any("90 days" in post for post in await world.posts())

        question = await world.say("ben", "how do I tune a xylophone?")
        await world.say("cy", "does anyone know when the bakery opens on sunday?")
        answer = await world.say("ada", "ben: you tune a xylophone by filing its bars")
        spam = await world.say("cy", "cheap <b>watches</b> **here**", reply_to=answer)
        thread = await world.ask("ben", "thread", question)
        assert "filing its bars" in thread
        assert "cheap <b>watches</b> **here**" in thread
        assert "bakery" not in thread

        assert "admin" in await world.ask("ben", "config timezone Asia/Tokyo")
        assert "Asia/Tokyo" not in await world.ask("ada", "config timezone")
        assert "Europe/Lisbon" in await world.ask("ada", "config timezone Europe/Lisbon")

        await world.edit("ada", answer, "ben: you tune a xylophone by sanding its bars")
        await world.delete("cy", spam)
        thread = await world.ask("cy", "thread", question)
        assert "sanding its bars" in thread
        assert "filing" not in thread
        assert "watches" not in thread

    await world.say("ben", "thanks, it rings true now", reply_to=answer)
    async with unbraid.running():
        thread = await world.ask("ada", "thread", question)
        for words in ("tune a xylophone?", "sanding its bars", "rings true", "Europe/Lisbon"):
            assert words in thread
        posts = await world.posts()
        assert sum("90 days" in post for post in posts) == 1
        assert not any("watches" in post or "filing" in post for post in posts)
        assert sum("sanding its bars" in post for post in posts) >= 3  # the first answer, too

    secrets = [world.environment[name] for name in SECRETS if name in world.environment]
    assert "Traceback" not in unbraid.log.read_text()
    for file in (unbraid.log, *(unbraid.folder / "data").rglob("*")):
        if file.is_file():
            assert not [
                word for word in ("xylophone", *secrets) if word.encode() in file.read_bytes()
            ]


async def ask_in_private(world, unbraid, admit=admit_by_printed_code):
    async with unbraid.running() as ready:
        await admit(world, unbraid, ready)
        await world.ask("ada", "config history shared")
        question = await world.say("ada", "how do I tune a xylophone?")
        answer = await world.say("cy", "file its bars with a rasp", reply_to=question)
        public = await world.posts()

        assert "xylophone" in await world.ask("ben", "catchup 1d")
        assert "2 messages from 2 people" in await world.ask_directly("ben", "digest")
        assert "with a rasp" in await world.ask_directly("ben", "thread 1")
        assert "with a rasp" in await world.ask_directly("cy", "find rasp")
        assert "catchup" in await world.ask_directly("cy", "help")
        assert await world.posts() == public

        assert "with a rasp" in await world.ask("ada", "thread 1")
        assert "a moment ago" in await world.ask("cy", "thread 1")
        await world.ask("ada", "config answers private")
        public = await world.posts()
        assert "with a rasp" in await world.ask("ada", "thread 1")
        assert await world.posts() == public

        await world.delete("cy", answer)
        assert "rasp" not in await world.ask_directly("ada", "thread 1")
        for member in ("ada", "ben"):
            while any("rasp" in post for post in await world.private_posts(member)):  # noqa: ASYNC110
                await asyncio.sleep(0.05)

    await world.remove("cy")
    async with unbraid.running():
        assert "no such room" in await world.ask_directly("cy", "thread 1")
        assert "xylophone" in await world.ask_directly("ben", "thread 1")
    assert "Traceback" not in unbraid.log.read_text()


async def eventually(condition):
    while not await condition():  # noqa: ASYNC110
        await asyncio.sleep(0.1)


async def title_promote_talk_and_erase(world, unbraid, admit=admit_by_printed_code):
    async def is_named(name):
        return await world.threads() == {lane: name}

    async def shows_nothing_of_ben():
        shown = str([await world.threads(), await world.posts(), await world.posts_in(lane)])
        return not any(word in shown for word in ("xylophone", "Tuning", "Bars"))

    async with unbraid.running() as ready:
        await admit(world, unbraid, ready)
        await world.allow_threads()
        question = await world.say("ben", "how do I tune a xylophone?")
        await world.say("cy", "you file the underside of its bars", reply_to=question)
        assert "Only whoever started" in await world.ask("cy", "promote", question)
        assert "Tuning <b> **it**" in await world.ask("ben", "title 1 Tuning <b> **it**")
        assert "Tuning <b> **it**" in await world.ask("cy", "threads")

        assert "continues in" in await world.ask("ben", "promote 1")
        [lane] = await world.threads()
        await eventually(lambda: world.posts_in(lane))
        assert await is_named("Tuning <b> **it**")
        [outline] = await world.posts_in(lane)
        assert "how do I tune a xylophone?" in outline
        await world.say_in(lane, "cy", "does anyone know when the bakery opens?")
        await world.say_in(lane, "ada", "my bicycle has a flat tyre")

    async with unbraid.running():
        assert "continues in" in await world.ask("ada", "promote", question)
        thread = await world.ask("cy", "thread", question)
        assert ("bakery" in thread, "flat tyre" in thread) == (True, True)
        await world.ask("ben", "title 1 Bars")
        await eventually(lambda: is_named("Bars"))
        await world.ask("ben", "forget")
        await eventually(shows_nothing_of_ben)
        await eventually(lambda: is_named("Thread 1"))
    assert "Traceback" not in unbraid.log.read_text()


async def shown_privately(world, member, *words, present=True):
    """Wait until a private post holds all these words, or until none does."""
    while True:
        posts = await world.private_posts(member)
        found = [post for post in posts if all(each in post for each in words)]
        if bool(found) == present:
            return found
        await asyncio.sleep(0.5)


async def subscribe(world, unbraid, admit=admit_by_printed_code):
    """It takes over a minute: the bot follows the platform's clock, which no test can set."""
    async with unbraid.running() as ready:
        await admit(world, unbraid, ready)
        await world.ask("ada", "config history shared")
        await world.ask("ada", "config suggestions_per_day 0")
        assert "digest" in await world.ask("ada", "subscribe digest")
        for member in ("ben", "cy"):
            assert "1 minute" in await world.ask(member, "subscribe questions 1m")
        said = await world.say("ben", "Why does the laser cutter scorch my plywood sheets?")
        for member, text in (
            ("cy", "Clean the lens of the laser cutter with wipes."),
            ("ben", "thanks, that worked"),
            ("cy", "great"),
        ):
            said = await world.say(member, text, reply_to=said)
        assert "no longer" in await world.ask_directly("cy", "unsubscribe")
        question = await world.say("ada", "Does anyone know how to tune a xylophone?")
        due = datetime.now(UTC)
        while due <= datetime.now(UTC):  # again if the time passed before the bot heard of it
            due = (datetime.now(UTC) + timedelta(minutes=1)).replace(second=0, microsecond=0)
            await world.ask("ada", f"config digest daily {due:%H:%M}")

    async with unbraid.running():
        await shown_privately(world, "ada", "plywood", "unsubscribe digest")
        [alert] = await shown_privately(world, "ben", "xylophone")
        assert "waiting for an answer" in alert
        assert not any("waiting for an answer" in post for post in await world.posts())
        assert "Dismissed #5" in await world.ask_directly("ben", "dismiss 5")
        await world.delete("ada", question)
        await world.ask("ben", "unanswered")  # on Telegram, this finds the deletion
        for member in ("ada", "ben"):
            await shown_privately(world, member, "xylophone", present=False)
        assert not any("waiting for an answer" in post for post in await world.private_posts("cy"))
    assert "Traceback" not in unbraid.log.read_text()
