"""Spoilers on their way in from each platform, and on their way back out."""

import asyncio
import re

import pytest

from adapters.clock import machine_time
from adapters.discord import rendering as discord
from adapters.discord.markdown import INVISIBLE, markdown
from adapters.matrix import rendering as matrix
from adapters.matrix.translation import translate
from adapters.telegram import rendering as telegram
from bot.operating.serving import configured_platforms
from bot.settings.operator import load_settings
from engine.spoilers import LABEL, labelled
from engine.views import MessageRef, Paragraph, Post, Span, View
from tests.adapters.installation import WORLDS
from tests.adapters.telegram.chats import GROUP
from tests.adapters.telegram.markup import Markup
from tests.bot.rig import Bot

OPENING = "😀 so it was "  # the emoji takes two of Telegram's offsets


async def on_telegram(world, secret, edited=None):
    entities = [{"type": "spoiler", "offset": len(OPENING) + 1, "length": len(secret)}]
    if not edited:
        return world.emit("ben", text=OPENING + secret, entities=entities)
    world.chats.messages[GROUP["id"], int(edited)]["entities"] = entities
    return await world.edit("ben", edited, OPENING + secret)


async def on_discord(world, secret, edited=None):
    text = f"{OPENING}||{secret}||"
    return await (world.edit("ben", edited, text) if edited else world.say("ben", text))


async def on_matrix(world, secret, edited=None):
    html = f"{OPENING}<span data-mx-spoiler>{secret}</span>"
    content = {"msgtype": "m.text", "body": OPENING + secret, "formatted_body": html}
    if edited:
        relation = {"rel_type": "m.replace", "event_id": edited}
        content = {**content, "m.new_content": content, "m.relates_to": relation}
    return await world.send("ben", content)


async def last_on_telegram(world):
    return world.chats.posts_in(GROUP["id"])[-1].markup.within("tg-spoiler")


async def last_on_discord(world):
    return re.findall(r"\|\|(.+?)\|\|", world.server.bot_posts()[-1]["content"])


async def last_on_matrix(world):
    content = (await world.bot_events())[-1].source["content"]
    assert content["body"].endswith(OPENING + LABEL)  # notifications show the body
    return re.findall("<span data-mx-spoiler>(.+?)</span>", content["formatted_body"])


PLATFORMS = {
    "telegram": (on_telegram, last_on_telegram),
    "discord": (on_discord, last_on_discord),
    "matrix": (on_matrix, last_on_matrix),
}


@pytest.mark.parametrize("platform", PLATFORMS)
async def test_a_spoiler_comes_back_as_one(platform, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    say, last_spoilers = PLATFORMS[platform]
    async with WORLDS[platform](tmp_path) as world:
        bot = Bot(tmp_path, model)
        for name, value in (world.environment | {"UNBRAID_DATA_DIR": str(bot.data_dir)}).items():
            monkeypatch.setenv(name, value)
        [bot.platform], bot.clock = configured_platforms(load_settings()), machine_time
        await bot.start()
        running = asyncio.create_task(bot.platform.run(bot.service))
        try:
            await world.add_bot()
            async with asyncio.timeout(60):
                while not await world.posts():  # noqa: ASYNC110
                    await asyncio.sleep(0.05)
            message = await say(world, "the butler")
            assert (await world.ask("ben", "thread 1")).count("butler") <= 1
            assert await last_spoilers(world) == ["the butler"]
            await say(world, "the cook", message)
            await world.ask("ben", "thread 1")
            assert await last_spoilers(world) == ["the cook"]
        finally:
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)
            await bot.stop()


def from_matrix(body, html, **more):
    content = {"msgtype": "m.text", "body": body, "formatted_body": html, **more}
    event = {"type": "m.room.message", "event_id": "$1", "sender": "@ben:x", "content": content}
    return translate(event, "matrix:!r", lambda _: None)


@pytest.mark.parametrize(
    ("html", "text", "spoilers"),
    [
        ("a &amp; <SPAN DATA-MX-SPOILER='plot'>b <b>c</b></SPAN>!", "a & [spoiler]!", ("b c",)),
        ("<span data-mx-spoiler>b <span data-mx-spoiler>c</span> d", LABEL, ("b c d",)),
        ("<p>a</p><p><font data-mx-spoiler>b<br>c</font></p>", "a\n[spoiler]", ("b\nc",)),
        ("<mx-reply><span data-mx-spoiler>b</span></mx-reply>yes", "yes", ()),
        ("<mx-reply><mx-reply><span data-mx-spoiler>b</mx-reply>c</mx-reply>yes", "yes", ()),
        ("<body data-mx-spoiler>a <span data-mx-spoiler>b</span>", "a [spoiler]", ("b",)),
        ("<code>data-mx-spoiler</code>", "the body", ()),
    ],
)
def test_matrix_marks_spoilers_in_its_html_alone(html, text, spoilers):
    message = from_matrix("the body", html)
    assert (labelled(message.text), message.spoilers) == (text, spoilers)


def test_a_commands_argument_keeps_its_spoilers():
    command = from_matrix("!recap it was Ann", "!recap it was <span data-mx-spoiler>Ann</span>")
    assert (labelled(command.argument), command.spoilers) == ("it was [spoiler]", ("Ann",))


def test_bars_are_text_off_discord():
    assert from_matrix("a ||b|| c", "").text == "a ||b|| c"


def view_of(*spans):
    return View((Paragraph(spans, quote=True),))


def test_a_long_spoiler_stays_hidden_in_every_part():
    view = view_of(Span("open "), Span(LABEL, hidden="zz @zz /zz <zz> " * 4000), Span(" end"))
    parts = [Markup(part.html) for part in telegram.render(view, {})]
    assert len(parts) > 1
    assert sum("".join(part.within("tg-spoiler")).count("zz") for part in parts) == 16_000
    # Telegram takes a spoiler off code, so code cannot be what guards a name there.
    assert not any(part.within("code") or part.live() for part in parts)

    texts = [part.content for part in discord.render(Post("key", "discord:1/2", view))]
    assert "".join(texts).count("zz") == 16_000
    assert not any("zz" in re.sub(r"\|\|.+?\|\|", "", text) for text in texts)

    notices = matrix.notices(view, "x")
    assert sum(each["formatted_body"].count("zz") for each in notices) == 16_000
    for each in notices:
        shown = re.sub("<span data-mx-spoiler>.*?</span>", "", each["formatted_body"])
        assert "zz" not in shown + each["body"]


def test_telegrams_own_entities_cannot_crowd_a_spoiler_out():
    view = view_of(Span("#tag " * 150), Span(LABEL, hidden="secret"))
    [part] = [part for part in telegram.render(view, {}) if "secret" in part.html]
    assert part.html.count("#tag") < 100
    assert telegram.alert_text(view_of(Span(LABEL, hidden="secret"))) is None


@pytest.mark.parametrize(
    ("before", "hidden", "written"),
    [
        ("a|", "b||c|", r"a\|||b\|\|c\|·||"),
        ("`", "`b\nc", "\\`||\\`b||\n||c||"),
        ("http://", "b", "http:// ||b||"),
    ],
)
def test_no_text_undoes_discords_marks(before, hidden, written):
    spans = (Span(before), Span(LABEL, hidden=hidden))
    assert markdown([Paragraph(spans)]).replace(INVISIBLE, "·") == written


def test_on_discord_a_link_stands_beside_a_spoiler():
    span = Span(LABEL, link=MessageRef("discord:1/2", "4"), hidden="b")
    assert markdown([Paragraph((span,))]) == "||b|| [→](<https://discord.com/channels/1/2/4>)"
