import json

import pytest

from engine.errors import UserError
from engine.spoilers import labelled
from tests.adapters.exports import test_discord as discord
from tests.adapters.exports import test_telegram as telegram

SPOILER = {"type": "spoiler", "text": "Ann"}
EVENT = {"type": "m.room.message", "event_id": "$1", "sender": "@m:x", "origin_server_ts": 1}
MARKED = {"body": "it was Ann!", "formatted_body": "it was <span data-mx-spoiler>Ann</span>!"}
EDIT = {
    "body": "*",
    "m.new_content": MARKED,
    "m.relates_to": {"rel_type": "m.replace", "event_id": "$1"},
}


def telegram_page(html):
    return (
        '<html><div class="page_wrap"><div class="page_body">'
        '<div class="message default" id="message1"><div class="body">'
        '<div class="date" title="01.03.2026 18:58:05 UTC+03:00"></div>'
        f'<div class="from_name">Mira</div><div class="text">{html}</div></div></div>'
    )


def discord_page(classes):
    return (
        f'<html><div class="chatlog"><div class="x" data-message-id="{discord.snowflake(0)}">'
        '<span title="mira" data-user-id="7">Mira</span><div class="chatlog__content">'
        f'it was <span class="{classes}"><b>Ann</b></span>!</div></div>'
    )


def line(text, **fields):
    record = {"id": "1", "time": "2026-03-01T15:58:05Z", "author": "Mira", "text": text}
    return json.dumps(record | fields)


FILES = {
    "telegram json": telegram.chat(telegram.entry(1, ["it was ", SPOILER, "!"])),
    "telegram rich": telegram.chat(
        telegram.entry(1, "", rich_message={"blocks": [{"text": ["it was ", SPOILER, "!"]}]})
    ),
    "telegram html": telegram_page('it was <span class="spoiler hidden"><span>Ann</span></span>!'),
    "discord json": discord.channel(discord.entry(0, "it was ||Ann||!")),
    "discord forward": discord.channel(
        discord.entry(0, "", forwardedMessage={"content": "it was ||Ann||!"})
    ),
    "discord html": discord_page("chatlog__markdown-spoiler chatlog__markdown-spoiler--hidden"),
    "older discord html": discord_page("spoiler-text spoiler-text--hidden"),
    "discord csv": "AuthorID,Author,Date,Content,Attachments,Reactions\n"
    '"7","mira","2026-03-01T15:58:05Z","it was ||Ann||!","",""\n',
    "element": {"room_name": "r", "messages": [EVENT | {"content": MARKED}]},
    "element edit": {
        "room_name": "r",
        "messages": [
            EVENT | {"content": {"body": "wait"}},
            EVENT | {"event_id": "$2", "content": EDIT},
        ],
    },
    "jsonl": line("it was Ann!", spoilers=[[7, 10]]),
}


@pytest.mark.parametrize("name", FILES)
def test_every_reader_keeps_a_spoiler_apart(load, name):
    [message] = load(FILES[name])
    assert (labelled(message.text), message.spoilers) == ("it was [spoiler]!", ("Ann",))


def test_bars_in_mentioned_names_are_no_marks(load):
    named = [{"id": "8", "nickname": "Bo || he"}, {"id": "9", "nickname": "Cy || she"}]
    entry = discord.entry(0, "@Bo || he ||Ann|| @Cy || she", mentions=named)
    [message] = load(discord.channel(entry))
    assert (message.spoilers, message.mentions) == (("Ann",), ("8", "9"))


@pytest.mark.parametrize(
    "content",
    [
        line("a || b || c"),
        "time,author,text\n2026-03-01T15:58:05Z,Mira,a || b || c\n",
        "[12:00] <mira> a || b || c\n",
        telegram_page("a || b || c"),
    ],
)
def test_bars_are_text_off_discord(load, content):
    assert [message.text for message in load(content)] == ["a || b || c"]


@pytest.mark.parametrize(
    "wrong", ["Ann", [7, 10], [[7]], [[7, 99]], [[-1, 3]], [[3, 2]], [[1, ""]]]
)
def test_spoilers_that_fit_no_text_are_refused(load, wrong):
    with pytest.raises(UserError, match='line 1: "spoilers"'):
        load(line("it was Ann!", spoilers=wrong))
