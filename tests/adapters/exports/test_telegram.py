import json
from datetime import UTC, datetime

import pytest

from engine.errors import UserError
from engine.messages import Kind, Message

TIME = datetime(2026, 3, 1, 15, 58, 5, tzinfo=UTC)


def entry(number, text="hi", **fields):
    when = {"date": "2026-03-01T18:58:05", "date_unixtime": "1772380685"}
    who = {"from": "Mira", "from_id": "user7"}
    return {"id": number, "type": "message", **when, **who, "text": text, **fields}


def notice(number, action, **fields):
    return entry(
        number, "", type="service", actor="Kofi", actor_id="user8", action=action, **fields
    )


def chat(*entries, name="Makers", number=123, kind="private_supergroup"):
    return {"name": name, "type": kind, "id": number, "messages": list(entries)}


def test_ids_and_room_are_the_live_adapters(load):
    parts = ["ask ", {"type": "mention_name", "text": "Kofi", "user_id": 8}, ""]
    messages = load(chat(entry(1, from_id="channel123"), entry(2, parts, reply_to_message_id=1)))
    assert (messages[0].author, messages[0].admin) == ("channel123:", True)
    assert messages[1] == Message("2", TIME, "7", "Mira", "ask Kofi", "1", mentions=("8",))
    assert (load.origin.room, load.origin.title) == ("telegram:-1000000000123", "Makers")
    assert load.notes[0].endswith("Telegram JSON, read 2 messages, skipped nothing")


def test_a_basic_group_numbers_its_messages_for_each_account(load):
    load(chat(entry(1), kind="private_group"))
    assert (load.origin.room, load.origin.shared_ids) == ("telegram:-123", False)


@pytest.mark.parametrize(
    ("sender", "author"), [(7, "7"), (2**32 + 7, "7"), (2**33 + 7, "channel7")]
)
def test_old_exports_have_numeric_senders_and_local_times(load, sender, author):
    old = entry(1, from_id=sender)
    del old["date_unixtime"]
    (message,) = load(chat(old))
    assert (message.author, message.time.hour) == (author, 18)
    assert "without a zone" in load.notes[1]


def test_every_kind_of_entry_is_kept_with_its_words(load):
    blocks = [
        {"text": {"text": [{"text": "one "}, {"text": "line"}]}},
        {"items": [{"text": "two"}]},
    ]
    messages = load(
        chat(
            entry(1, "", photo="photo.jpg", icon_emoji_id=2**64 - 1),
            entry(2, "", poll={"question": "lunch?"}),
            entry(3, "from the future", type="hologram", **{"from": None}),
            entry(4, None, rich_message={"blocks": blocks}),
            notice(5, "pin_message", message_id=1),
            {"id": 6, "type": "unsupported"},
        )
    )
    texts = ["", "lunch?", "from the future", "one line\ntwo", "Kofi: pin message"]
    assert [message.text for message in messages] == texts
    assert (messages[2].name, messages[4].kind) == ("Deleted Account", Kind.SYSTEM)
    assert "read 4 messages and 1 system line, skipped 1 unsupported message" in load.notes[0]


def test_a_reply_to_a_topics_notice_is_a_lane(load):
    messages = load(
        chat(
            notice(1, "topic_created", title="Printers"),
            entry(2, reply_to_message_id=1),
            entry(3, reply_to_message_id=2),
            entry(4),
            entry(5, reply_to_message_id=4, reply_to_peer_id="channel999"),
        )
    )
    places = [(message.lane, message.reply_to) for message in messages]
    assert places == [("1", None), ("1", None), ("1", "2"), ("", None), ("", None)]


ACCOUNT = {
    "about": "Here is the data you requested.",
    "chats": {
        "list": [chat(entry(1, "a"), entry(2, "b")), chat(entry(1, "c"), name="Choir", number=5)]
    },
    "left_chats": {"list": [chat(entry(1, "d"), name="Old", number=6)]},
}


@pytest.mark.parametrize(
    ("wanted", "texts"), [("makers", "ab"), ("5", "c"), ("-1000000000005", "c"), ("Old", "d")]
)
def test_one_chat_of_an_account(load, wanted, texts):
    assert "".join(message.text for message in load(ACCOUNT, chat=wanted)) == texts
    assert "skipped 2 other chats" in load.notes[0]


@pytest.mark.parametrize("wanted", [None, "absent"])
def test_an_account_lists_its_chats(load, wanted):
    with pytest.raises(UserError, match="--chat ID-OR-NAME: 123 'Makers', 5 'Choir', 6 'Old'"):
        load(ACCOUNT, chat=wanted)


def test_escapes_that_are_not_json(load):
    text = json.dumps(chat(entry(1, "A \\x1F \udc00 \U0001f600"))).replace("A ", "\\x1F")
    assert load(text)[0].text == "\x1f\\x1F ? \U0001f600"


def page(*blocks, title="Makers"):
    return f"""<!DOCTYPE html><html><body><div class="page_wrap"><div class="page_header">
        <div class="text bold">\n{title}\n</div></div><div class="page_body chat_page">
        <div class="message service" id="message-1"><div class="body ">1 March</div></div>
        {"".join(blocks)}</div></div></body></html>"""


def block(number, body='<div class="text">hi</div>', name="Mira", parent=None):
    link = f'<a href="messages.html#go_to_message{parent}">this message</a>'
    return f"""<div class="message default clearfix" id="message{number}"><div class="body">
        <div class="pull_right date details" title="01.03.2026 18:58:05 UTC+03:00">18:58</div>
        {f'<div class="from_name">{name} </div>' if name else ""}
        {f'<div class="reply_to details">In reply to {link}</div>' if parent else ""}
        {body}</div></div>"""


def test_a_page(load):
    forward = '<div class="from_name">Someone</div><div class="text">news</div>'
    messages = load(
        page(
            block(1, '<div class="text">\na &lt;b&gt;<br><b>c</b> \n</div>', "Mira via @gif"),
            block(2, f'<div class="forwarded body">{forward}</div>', name=""),
            block(
                3, '<div class="media_poll"><div class="question bold">lunch?</div></div>', "Kofi"
            ),
            block(4, "", parent=1),
        )
    )
    assert messages[0] == Message("1", TIME, "Mira", "Mira", "a <b>\nc")
    rest = [(message.name, message.text, message.reply_to) for message in messages[1:]]
    assert rest == [("Mira", "news", None), ("Kofi", "lunch?", None), ("Mira", "", "1")]
    assert load.origin.title == "Makers"


def test_a_forum_page(load):
    opened = '<div class="message service" id="message1">Kofi created topic &laquo;A&raquo;</div>'
    messages = load(page(opened, block(2, parent=1), block(3, parent=2)))
    assert [(message.lane, message.reply_to) for message in messages] == [("1", None), ("1", "2")]
    assert "skipped 1 notice" in load.notes[0]


def test_a_folder_is_read_in_page_order(load, tmp_path):
    for number, name in [(1, "messages"), (2, "messages2"), (10, "messages10")]:
        (tmp_path / f"{name}.html").write_text(page(block(number, parent=1)))
    assert [(m.id, m.reply_to) for m in load(tmp_path)] == [("1", None), ("2", "1"), ("10", "1")]
    assert len(load(tmp_path / "messages.html")) == 1
    assert "skipped 2 neighbouring pages" in load.notes[0]


def test_an_accounts_folder(load, tmp_path):
    for number, title in enumerate(["Makers", "Choir"], 1):
        (folder := tmp_path / "chats" / f"chat_0{number}").mkdir(parents=True)
        (folder / "messages.html").write_text(page(block(number), title=title))
    assert [message.id for message in load(tmp_path, chat="choir")] == ["2"]
    (tmp_path / "result.json").write_text(json.dumps(ACCOUNT))
    assert [message.text for message in load(tmp_path, chat="choir")] == ["c"]


def test_anonymous_admins_are_told_apart_by_their_signatures(load):
    signed = [entry(n, from_id="channel123", author=name) for n, name in enumerate(("Al", "Bo"), 1)]
    assert [each.author for each in load(chat(*signed))] == ["channel123:Al", "channel123:Bo"]


def places(messages):
    return [(message.lane, message.reply_to) for message in messages]


def test_comments_are_a_lane_of_their_post(load):
    post = {"from": "News", "from_id": "channel5", "forwarded_from": "News", "saved_from": "News"}
    messages = load(
        chat(
            entry(11, **post),
            entry(12, reply_to_message_id=11),
            entry(13, reply_to_message_id=12),
            entry(14, forwarded_from="News", saved_from="News"),
            entry(15, reply_to_message_id=14),
            entry(16, reply_to_message_id=3),
        )
    )
    assert places(messages[:3]) == [("post:11", None), ("post:11", None), ("post:11", "12")]
    assert places(messages[3:]) == [("", None), ("", "14"), ("post:3", None)]


def test_one_new_topic_shows_that_absent_parents_are_topics(load):
    later = [entry(51, reply_to_message_id=7), entry(52, reply_to_message_id=51), entry(53)]
    messages = load(chat(notice(50, "topic_created"), *later))
    assert places(messages[1:]) == [("7", None), ("7", "51"), ("", None)]


def test_a_group_from_a_date_has_no_topics(load):
    late = [entry(50 + n, reply_to_message_id=parent) for n, parent in enumerate([49, 49, 12])]
    assert places(load(chat(*late, entry(53)))) == [("", None)] * 4


def test_a_rich_message_keeps_captions_and_formulas(load):
    sum_ = {"type": "concat", "text": [{"text": "so "}, {"type": "math", "source": "x^2"}]}
    blocks = [
        {"type": "quote", "text": sum_, "caption": {"text": "Euler"}},
        {"type": "photo", "caption": {"text": {"text": "a leek"}, "credit": {"text": "Mira"}}},
        {"type": "table", "title": {"text": "Sizes"}, "rows": [{"cells": [{"text": "S"}]}]},
        {"type": "cover", "block": {"type": "video", "caption": {"text": {"text": "film"}}}},
    ]
    (message,) = load(chat(entry(1, "", rich_message={"blocks": blocks})))
    assert message.text.split("\n") == ["so x^2", "Euler", "a leek", "Mira", "Sizes", "S", "film"]
