import json
from itertools import count

from adapters.exports.chat import Origin
from bot.cli.reading import open_chat

MIRA, KOFI = "@mira:example.org", "@kofi:example.org"
_clock = count(1772380685000, 1000)


def event(name, content, sender=MIRA, kind="m.room.message", **fields):
    base = {"event_id": name, "sender": sender, "type": kind, "room_id": "!r:example.org"}
    return base | {"origin_server_ts": next(_clock), "content": content} | fields


def said(name, body, relation=None, **fields):
    related = {"m.relates_to": relation} if relation else {}
    return event(name, {"msgtype": "m.text", "body": body, **related}, **fields)


def edit(name, target, body, sender=MIRA):
    change = said(name, f"* {body}", {"rel_type": "m.replace", "event_id": target}, sender=sender)
    change["content"]["m.new_content"] = {"msgtype": "m.text", "body": body}
    return change


def redaction(target):
    return event(f"{target}-gone", {"redacts": target}, kind="m.room.redaction")


def room(*events):
    return {"room_name": "Makers", "exported_by": "Mira", "messages": list(events)}


def test_replies_threads_and_names(load):
    parent = {"m.in_reply_to": {"event_id": "$1"}}
    thread = {"rel_type": "m.thread", "event_id": "$1", **parent}
    messages = load(
        room(
            said("$1", "!help is talk in a file"),
            said("$2", f"> <{MIRA}> quoted\n\nanswer", parent, sender=KOFI),
            said("$3", "in the thread", thread | {"is_falling_back": True}),
            said("$4", "chosen", thread),
            event("$5", {"displayname": "Mira L"}, kind="m.room.member", state_key=MIRA),
        )
    )
    assert [(m.name, m.text, m.reply_to, m.lane) for m in messages] == [
        ("Mira L", "!help is talk in a file", None, ""),
        ("kofi", "answer", "$1", ""),
        ("Mira L", "in the thread", "$1", "$1"),
        ("Mira L", "chosen", "$1", "$1"),
    ]
    assert (load.origin.room, load.origin.title) == ("matrix:!r:example.org", "Makers")


def test_the_authors_latest_surviving_edit_wins(load):
    bundled = {"m.relations": {"m.replace": edit("$e0", "$2", "bundled")}}
    messages = load(
        room(
            said("$1", "first"),
            said("$2", "old", unsigned=bundled),
            edit("$e1", "$1", "second"),
            edit("$e2", "$1", "withdrawn"),
            edit("$e3", "$1", "forged", KOFI),
            redaction("$e2"),
        )
    )
    assert [message.text for message in messages] == ["second", "bundled"]


def test_what_is_skipped_is_counted(load):
    messages = load(
        room(
            said("$1", "secret"),
            event("$2", {}, unsigned={"redacted_because": redaction("$2")}),
            event("$3", {"msgtype": "m.bad.encrypted", "body": "** Unable to decrypt **"}),
            event(
                "$4", {"org.matrix.msc1767.text": "lunch?"}, kind="org.matrix.msc3381.poll.start"
            ),
            event("$5", "no object", kind=["no string"]),
            redaction("$1"),
        )
    )
    assert [message.text for message in messages] == ["lunch?"]
    assert "skipped 2 deleted messages, 1 undecrypted message, 1 wordless event" in load.notes[0]


def test_comings_and_goings_are_noted(tmp_path):
    changes = [
        event(f"${n}", {"membership": now}, kind="m.room.member", state_key=KOFI)
        | {"unsigned": {"prev_content": {"membership": before}}}
        for n, (before, now) in enumerate([("join", "leave"), ("invite", "join"), ("join", "join")])
    ]
    (path := tmp_path / "room.json").write_text(json.dumps(room(said("$a", "hello"), *changes)))
    with open_chat(path, origin := Origin("room")) as chat:
        list(chat)
    assert [(each.member, each.joined) for each in origin.member_notices] == [
        (KOFI, False),
        (KOFI, True),
    ]
