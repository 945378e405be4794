"""Every view shows a spoiler as a spoiler, or leaves its words out."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import update
from typer.testing import CliRunner

from adapters.commands import as_command
from bot.cli.app import app
from bot.cluster.payloads import pack, unpack
from bot.core import codes
from bot.core.ingest import MAX_TEXT
from bot.core.views.text import quote_of
from bot.settings.policy import Policy
from engine.events import Edited
from engine.spoilers import conceal, labelled, mark_bars
from engine.views import PostKind
from storage import messages, rooms, schema
from tests.bot.rig import ROOM, quoted, text


def said(bot, author, typed, reply_to=None, **fields):
    words, spoilers = conceal(mark_bars(typed))
    return bot.message(author, words, reply_to, spoilers=spoilers, **fields)


async def ask(bot, author, typed, reply_to=None):
    return await bot.answer_to(as_command(said(bot, author, typed, reply_to)))


def hidden(post):
    """The post's spoilers, none of which it may show in any other way."""
    view = post.view
    shown = f"{text(post)} {view.buttons} {view.image and view.image.description}"
    assert [word for word in ("zorg", "quill", "█") if word in shown.lower()] == []
    return [span.hidden for part in view.paragraphs for span in part.spans if span.hidden]


@pytest.fixture
async def talk(bot):
    await bot.join()
    asked = said(bot, "ben", "Why does the lighthouse keeper betray ||Zorg. He dies|| in the film?")
    reply = "The lighthouse keeper in the film wanted ||Quill's gold|| from the very start."
    answer = said(bot, "cleo", reply, asked.id)
    thanks = said(bot, "ben", "thanks, that explains the lighthouse film", answer.id)
    other = said(bot, "nina", "Does anyone know where the novel buries ||Zorg|| at the end?")
    await bot.submit(asked, answer, thanks, said(bot, "cleo", "great", thanks.id), other)
    return asked


@pytest.mark.parametrize(
    ("author", "command", "spoilers"),
    [
        ("ada", "/thread 1", ["Zorg. He dies", "Quill's gold"]),
        ("ada", "/recap #1", ["Quill's gold"]),
        ("ada", "/find wanted", ["Quill's gold"]),
        ("ada", "/find wanted * start", ["Quill's gold"]),
        ("ada", "/find zorg", []),
        ("ada", "/unanswered", ["Zorg"]),
        ("ada", "/threads", []),
        ("ada", "/digest", ["Quill's gold"]),
        ("ada", "/catchup", ["Quill's gold"]),
        ("cleo", "/me", ["Quill's gold"]),
        ("ada", "/recap #1 My tomatoes need ||Quill|| and watering every summer day.", None),
        ("ada", "/find lighthouse ||Zorg||", []),
        ("ada", "/topic add ||Zorg||: the film", []),
        ("ada", "/config ||Zorg||", []),
    ],
)
async def test_in_answers(bot, talk, author, command, spoilers):
    found = hidden(await ask(bot, author, command))
    assert found[0] == "Quill" if spoilers is None else found == spoilers


async def test_a_title_has_a_label_in_its_place(bot, talk):
    assert "betray [spoiler] in the film?" in text(await bot.ask("ada", "/threads"))


def test_a_cut_at_any_length_leaves_the_rest_hidden(bot):
    message = said(bot, "ben", "one ||ZORG ZORG\nZORG|| two||QUILL|| three")
    whole = "one ZORG ZORG ZORG twoQUILL three"
    for length in range(2, 40):
        spans = quote_of(message, length)
        shown = "".join(span.hidden or span.text for span in spans)
        assert len(shown) <= length
        assert shown == whole if length >= len(whole) else whole.startswith(shown[:-1])
        assert not any(letter.isupper() for span in spans for letter in span.text)


async def test_a_spoiler_is_stored_no_longer_than_a_text(bot):
    await bot.join()
    await bot.submit(said(bot, "ben", f"||{'a' * (MAX_TEXT + 9)}||"))
    [stored] = await bot.stored()
    assert stored.message.spoilers == ("a" * MAX_TEXT,)


async def test_an_edit_can_change_the_hidden_words_alone(bot, talk):
    edit = Edited(ROOM, talk.id, bot.clock.now, "ben", talk.text, spoilers=("Zorg lives",))
    await bot.submit(edit)
    await bot.start()
    assert hidden(await bot.ask("ada", "/thread 1"))[0] == "Zorg lives"


async def test_in_a_suggested_answer_which_needs_the_same_hidden_words(bot):
    await bot.start(Policy(open=True, defaults={"link_threshold": "1"}))
    await bot.join()
    asked = said(bot, "ann", "How do I reset my ||Zorg|| router password?")
    reply = "Hold the small button on the back for ||Quill|| seconds"
    await bot.submit(asked, answer := said(bot, "bob", reply, asked.id))

    async def offered(author, name):
        bot.clock.now += timedelta(hours=3)
        again = said(bot, author, f"How can I reset my ||{name}|| router password?")
        post = await bot.answer_to(again)
        return post if post and post.kind is PostKind.ANSWER_SUGGESTION else None

    assert await offered("cy", "Other") is None
    post = await offered("dee", "Zorg")
    assert (hidden(post), quoted(post)) == (["Zorg", "Quill"], [answer.id, asked.id])


async def test_the_code_for_start_may_be_hidden(bot):
    await bot.start(Policy(open=False))
    await bot.join()
    async with bot.database.write() as session:
        code = await codes.current_code(session)
    assert "sorts this chat" in text(await ask(bot, "ada", f"/start ||{code}||"))


@pytest.mark.parametrize(
    ("room_id", "expected", "found"),
    [("discord:1/2", "`a || b` was [spoiler]", 0), ("chat:old", "`a || b` was ||Zorg||", 1)],
)
async def test_in_a_body_of_an_earlier_format(bot, room_id, expected, found):
    bot.platform.name = room_id.partition(":")[0]
    await bot.start()
    await bot.join(room_id)
    name = await bot.say("ben", "soon replaced", room=room_id)
    async with bot.database.write() as session:
        address = messages.address(await rooms.find(session, room_id), name)
        body = session.cipher.seal(("ben", "Ben", "`a || b` was ||Zorg||", None, ()), address)
        await session.run(update(schema.messages).values(body=body))
        await session.run(
            update(schema.rooms).values(inline_spoilers=room_id.startswith("discord"))
        )
    assert list(map(labelled, await bot.texts(room_id))) == [expected]
    assert len(quoted(await bot.ask("ada", "/find zorg", room=room_id))) == found


async def test_through_the_broker(bot, talk):
    edit = Edited(ROOM, talk.id, talk.time, "ben", talk.text, spoilers=talk.spoilers)
    sent = [talk, edit, as_command(replace(talk, text=f"/recap {talk.text}"))]
    received = unpack(bot.database.cipher, pack(bot.database.cipher, sent))
    assert received == sent
    assert [each.spoilers for each in received] == [("Zorg. He dies",)] * 3


@pytest.mark.parametrize(
    "command",
    [
        "threads FILE",
        "find FILE keeper",
        "find FILE keeper --format jsonl",
        "topics FILE --topic film",
        "replay FILE",
        "replay FILE --format jsonl",
    ],
)
def test_a_terminal_gets_a_label(model, monkeypatch, tmp_path, command):
    monkeypatch.setattr("engine.links.model.load_model", lambda *_: model)
    monkeypatch.setattr("bot.operating.logs.start_logging", lambda **_: None)
    common = {"time": "2026-03-01T15:58:05Z", "author": "Mira", "spoilers": [[7, 11]]}
    texts = ["it was Zorg, the keeper", "/recap Zorg grows tomatoes in a heated greenhouse."]
    path = tmp_path / "chat.jsonl"
    path.write_text(
        "\n".join(json.dumps({"id": n, "text": t, **common}) for n, t in enumerate(texts))
    )
    words = [str(path) if word == "FILE" else word for word in command.split()]
    printed = CliRunner().invoke(app, words, catch_exceptions=False).stdout
    assert "it was [spoiler], the" in printed
    assert "Zorg" not in printed
