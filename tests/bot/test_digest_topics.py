from datetime import timedelta

from engine.events import Deleted
from tests.bot.rig import ROOM, text

BREAD = ["Why is my sourdough so flat?", "Feed the sourdough before you bake", "ok", "I will"]
RADIO = ["Which antenna reaches furthest?", "A taller antenna gives a better signal", "thanks"]
SMALL_TALK = ["good morning", "how are you?", "fine, and you?"]


async def week(bot, *threads):
    """The threads once a day for three days. Returns every message's id."""
    await bot.ask("ada", "/config digest off")
    ids = []
    for _ in range(3):
        for thread in threads:
            bot.clock.now += timedelta(hours=24 / len(threads))
            for n, said in enumerate(thread):
                ids.append(await bot.say(("ben", "cleo")[n % 2], said, ids[-1] if n else None))
    return ids


async def test_discovered_topics_leave_the_rest_as_other_and_follow_erasure(bot):
    ids = await week(bot, BREAD, RADIO, SMALL_TALK)
    post = await bot.ask("ben", "/digest")
    assert "Topics: sourdough 40% · antenna 30% · other 30%" in text(post)
    assert "sourdough 40% · 2 people" in post.view.image.description
    assert post.view.image.png.startswith(b"\x89PNG")
    await bot.submit(Deleted(ROOM, tuple(ids)))
    assert "sourdough" not in bot.platform.visible_text()
    assert bot.platform.redactions[-1].view.image is None


async def test_one_subject_among_small_talk_gets_no_line_and_no_chart(bot):
    await week(bot, BREAD, SMALL_TALK)
    post = await bot.ask("ben", "/digest")
    assert "21 messages" in text(post) and "Topics" not in text(post) and not post.view.image


async def test_stated_topics_have_only_the_share_that_is_on_them(bot):
    for topic in ("lasers: laser cutter, lens", "events: fairs, meetups", "printers: toner"):
        await bot.ask("ada", f"/topic add {topic}")
    await week(bot, BREAD, RADIO, SMALL_TALK)
    post = await bot.ask("ben", "/digest")
    assert "Topics: those set here hardly came up" in text(post) and not post.view.image
    await bot.ask("ada", "/topic add baking: bread, sourdough")
    await bot.ask("ada", "/topic add radio: antennas, signal")
    digest = text(await bot.ask("ben", "/digest"))
    assert "Topics: baking 40% · radio 30% · 70% on topic in all" in digest


async def test_a_long_period_is_sampled_from_end_to_end(bot, monkeypatch):
    monkeypatch.setattr("bot.features.digests.topic_section.STRETCHES", 3)
    monkeypatch.setattr("bot.features.digests.topic_section.STRETCH_MESSAGES", 4)
    await bot.ask("ada", "/topic add baking: bread, sourdough")
    await week(bot, BREAD, RADIO, SMALL_TALK)
    post = await bot.ask("ben", "/digest")
    assert "Topics: baking 100%" in text(post)  # each day opens with the four on bread
    assert post.view.image.description.endswith("baking ~100%")
