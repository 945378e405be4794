from datetime import UTC, datetime

import pytest

from engine.messages import Kind, Message

TIME = datetime(2026, 3, 1, 15, 58, 10, 440000, tzinfo=UTC)
FIRST = (1772380690440 - 1420070400000) << 22
MIRA = {"id": "7", "name": "mira_", "discriminator": "0000", "nickname": "Mira", "isBot": False}


def snowflake(second):
    return str(FIRST + (second * 1000 << 22))


def entry(second, content="hi", kind="Default", **fields):
    when = f"2026-03-01T17:58:{10 + second}.44+02:00"
    base = {"id": snowflake(second), "type": kind, "timestamp": when, "content": content}
    return base | {"author": MIRA, "attachments": [], "embeds": [], "mentions": []} | fields


def channel(*entries, kind="GuildTextChat"):
    return {
        "guild": {"id": "1", "name": "Makers"},
        "channel": {"id": "3", "type": kind, "categoryId": "2", "name": "help"},
        "messages": list(entries),
    }


def test_only_a_reply_is_a_link(load):
    first = {"reference": {"messageId": snowflake(0)}}
    kofi = {"id": "8", "name": "kofi", "nickname": "Kofi"}
    messages = load(
        channel(
            entry(0, "@Kofi hi", mentions=[kofi]),
            entry(1, kind="Reply", mentions=[MIRA], **first),
            entry(2, "", forwardedMessage={"content": "news"}, **first),
            entry(3, "Pinned a message.", "ChannelPinnedMessage", **first),
            entry(4, "", "21", **first),
            entry(5, "new kind", "99"),
        )
    )
    assert messages[0] == Message(snowflake(0), TIME, "7", "Mira", "@Kofi hi", mentions=("8",))
    assert [message.reply_to for message in messages[1:]] == [snowflake(0), *[None] * 4]
    assert (messages[1].mentions, messages[2].text, messages[5].text) == ((), "news", "new kind")
    assert [message.kind for message in messages[3:]] == [Kind.SYSTEM, Kind.SYSTEM, Kind.MESSAGE]


@pytest.mark.parametrize(
    ("kind", "room", "lane"),
    [
        ("GuildTextChat", "discord:1/3", ""),
        ("GuildPublicThread", "discord:1/2", "3"),
        ("GuildPrivateThread", "discord:1/3", ""),
    ],
)
def test_rooms_and_lanes_are_the_live_adapters(load, kind, room, lane):
    (message,) = load(channel(entry(0), kind=kind))
    assert (load.origin.room, message.lane) == (room, lane)


def test_bots_and_bridges(load):
    bot = MIRA | {"isBot": True, "discriminator": "1234"}
    card = entry(0, "", author=bot, embeds=[{"title": "Build", "description": "passed"}])
    messages = load(channel(card, entry(1, author=MIRA | {"isBot": True})))
    assert (messages[0].kind, messages[0].text) == (Kind.BOT, "Build\npassed")
    assert (messages[1].kind, messages[1].author) == (Kind.MESSAGE, "7:mira_")


def test_a_reversed_export_is_turned_round(load):
    reply = entry(1, kind="Reply", reference={"messageId": snowflake(0)})
    assert [message.reply_to for message in load(channel(reply, entry(0)))] == [None, snowflake(0)]


AUTHOR = "<span class=chatlog__author title=mira_ data-user-id=7>Mira</span>"
REPLY = f"""<div class=chatlog__reply><span class=chatlog__reply-link
    onclick="scrollToMessage(event,'{snowflake(0)}')">quoted</span></div>"""


def container(second, inside):
    return (
        f"<div class=chatlog__message-container data-message-id={snowflake(second)}>{inside}</div>"
    )


def content(words, name="content"):
    return f'<div class="chatlog__{name} chatlog__markdown">{words}</div>'


def page(*groups):
    chat = "".join(f"<div class=chatlog__message-group>{group}</div>" for group in groups)
    heading = "<div class=preamble__entry>Makers</div><div class=preamble__entry>help</div>"
    return f"<!DOCTYPE html><html><body>{heading}<div class=chatlog>{chat}</div></body></html>"


def test_a_minified_page(load):
    words = (
        'a &lt;b&gt; <img alt="👍"><img alt=wave> <span class=chatlog__edited-timestamp>(x)</span>'
    )
    notice = "<span class=chatlog__system-notification-content>\n pinned  a message.</span>"
    messages = load(
        page(
            container(0, AUTHOR + content(words)),
            container(1, REPLY + AUTHOR + content("yes")) + container(2, content("more")),
            container(3, AUTHOR + content("news", "forwarded-content")),
            container(4, AUTHOR + notice),
        )
    )
    assert messages[0] == Message(snowflake(0), TIME, "7", "Mira", "a <b> 👍:wave:")
    assert [(m.author, m.text, m.reply_to) for m in messages[1:]] == [
        ("7", "yes", snowflake(0)),
        ("7", "more", None),
        ("7", "news", None),
        ("7", "Mira pinned a message.", None),
    ]
    assert (messages[4].kind, load.origin.title) == (Kind.SYSTEM, "Makers / help")


def test_an_old_page_names_author_and_parent_above_the_message(load):
    reference = REPLY.replace("reply", "reference")
    second = reference + AUTHOR + container(1, content("b")) + container(2, content("c"))
    messages = load(page(AUTHOR + container(0, content("a")), second))
    assert [(m.name, m.reply_to) for m in messages[1:]] == [("Mira", snowflake(0)), ("Mira", None)]


def test_components_hold_text(load):
    shown = [{"type": "TextDisplay", "content": words} for words in ("Build", "passed")]
    section = {"type": "Section", "components": shown[1:], "accessory": {"label": "Open"}}
    layout = [{"type": "Container", "components": [shown[0], section]}]
    assert load(channel(entry(0, "", components=layout)))[0].text == "Build\npassed"


@pytest.mark.parametrize("words", ["yes", ""])
def test_a_proxy_bots_embed_is_a_reply(load, words):
    link = f"**[Reply to:](https://discord.com/channels/1/3/{snowflake(0)})** quoted"
    proxied = entry(1, words, author=MIRA | {"isBot": True}, embeds=[{"description": link}])
    reply = load(channel(entry(0), proxied))[1]
    assert (reply.reply_to, reply.text, reply.kind) == (snowflake(0), words, Kind.MESSAGE)


def test_a_table_tells_bots_and_notices(load):
    rows = ["7,mira,{},Pinned a message.", "8,Dyno#3861,{},hi", "7,mira,{},Pinned a message. Why?"]
    table = "\n".join(["AuthorID,Author,Date,Content,Attachments", *rows]).replace("{}", str(TIME))
    kinds = [(message.name, message.kind) for message in load(table)]
    assert kinds == [("mira", Kind.SYSTEM), ("Dyno", Kind.BOT), ("mira", Kind.MESSAGE)]
