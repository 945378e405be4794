import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.matrix.power import Powers
from adapters.matrix.settings import MatrixSettings
from adapters.matrix.translation import translate
from engine.events import PIN, Command, Deleted, Reacted
from engine.messages import Kind, Message

REPLY = {"m.relates_to": {"m.in_reply_to": {"event_id": "$parent"}}}


def read(content, kind="m.room.message", **fields):
    event = {"type": kind, "event_id": "$1", "sender": "@ben:x", "origin_server_ts": 1}
    return translate({**event, "content": content, **fields}, "matrix:!r", lambda _: None)


def text(body, **more):
    return read({"msgtype": "m.text", "body": body, **more})


def test_a_quotation_is_dropped_only_where_a_client_added_it():
    command = text("> <@ada:x> secret\n>\n> more\n\n!thread", **REPLY)
    assert (command.name, command.target) == ("thread", "$parent")
    assert text("> typed\n\nyes").text == "> typed\n\nyes"
    typed = text("> typed\n\nyes", formatted_body="<blockquote>typed</blockquote>yes", **REPLY)
    assert typed.text == "> typed\n\nyes"


@pytest.mark.parametrize(("falling_back", "parent"), [(True, None), (False, "$latest")])
def test_a_threads_fallback_is_no_reply(falling_back, parent):
    relation = {"rel_type": "m.thread", "event_id": "$root", "is_falling_back": falling_back}
    message = text("hi", **{"m.relates_to": {**relation, "m.in_reply_to": {"event_id": "$latest"}}})
    assert (message.lane, message.reply_to) == ("$root", parent)


def test_mentions_old_and_new():
    link = '<a href="https://matrix.to/#/{}">name</a>'.format
    html = f"<mx-reply>{link('@quoted:x')}</mx-reply>{link('%40ada%3Ax')}"
    assert text("hi", formatted_body=html).mentions == ("@ada:x",)
    listed = {"m.mentions": {"user_ids": ["@cy:x", 7, "@cy:x"]}}
    assert text("hi", formatted_body=html, **listed).mentions == ("@cy:x",)


def test_only_a_members_text_is_a_command():
    assert isinstance(text("/Thread 3"), Command)
    assert read({"msgtype": "m.notice", "body": "!thread"}).kind is Kind.BOT
    assert isinstance(read({"msgtype": "m.emote", "body": "!thread"}), Message)


def test_a_file_name_is_not_a_caption():
    assert read({"msgtype": "m.image", "body": "a.png"}).text == ""
    assert read({"msgtype": "m.image", "body": "a.png", "filename": "a.png"}).text == ""
    assert read({"msgtype": "m.image", "body": "look", "filename": "a.png"}).text == "look"
    assert read({"body": "a waving cat"}, "m.sticker").text == ""


def test_redactions():
    assert read({}) is None  # a message that was redacted before it was seen
    assert read({"redacts": "$new"}, "m.room.redaction") == Deleted("matrix:!r", ("$new",))
    assert read({"redacts": "$unchecked"}, "m.room.redaction", redacts="$old").ids == ("$old",)


def test_a_new_name_is_no_join():
    renamed = {"state_key": "@ben:x", "unsigned": {"prev_content": {"membership": "join"}}}
    assert read({"membership": "join"}, "m.room.member", **renamed) is None
    assert read({"membership": "ban"}, "m.room.member") is None  # not a state event


KEYS = st.sampled_from(
    ["body", "msgtype", "m.relates_to", "m.in_reply_to", "event_id", "rel_type", "m.new_content"]
) | st.sampled_from(["m.mentions", "user_ids", "key", "filename", "formatted_body"])
LEAVES = st.sampled_from([None, 1, True, "x", "\ud800", "m.text", "m.replace", "m.thread"])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.dictionaries(KEYS, VALUES, max_size=4), st.integers())
def test_any_content_gives_a_storable_message_or_nothing(content, stamp):
    message = read({"body": "half a pair \ud800", **content}, origin_server_ts=stamp)
    if isinstance(message, Message):
        "".join([message.text, message.lane, message.reply_to or "", *message.mentions]).encode()


def test_translation_and_settings_do_not_load_the_client():
    modules = "sys, adapters.matrix.translation, adapters.matrix.settings"
    subprocess.run(
        [sys.executable, "-c", f"import {modules}; exit('nio' in sys.modules)"], check=True
    )


@pytest.mark.parametrize(
    ("creation", "levels", "admins"),
    [
        ({"room_version": "12", "additional_creators": ["@b:x"]}, {}, "ab"),
        ({"room_version": "11", "additional_creators": ["@b:x"]}, {}, ""),
        ({}, None, "a"),
        ({}, {"users": {"@a:x": 0, "@b:x": "50"}, "users_default": 50}, "bc"),
    ],
)
def test_power_levels(creation, levels, admins):
    state = [{"type": "m.room.create", "state_key": "", "sender": "@a:x", "content": creation}]
    if levels is not None:
        state.append({"type": "m.room.power_levels", "state_key": "", "content": levels})
    assert "".join(name for name in "abc" if Powers(state).level(f"@{name}:x") >= 50) == admins


@pytest.mark.parametrize(
    ("policy", "accepted"),
    [
        ({}, ["@a:home"]),
        ({"invites_from": ["*"]}, ["@a:home", "@b:home.evil", "@c:local"]),
        ({"invites_from": ["home.evil", "@c:local"]}, ["@b:home.evil", "@c:local"]),
    ],
)
def test_invitation_policy(policy, accepted):
    accepts = MatrixSettings(**policy).accepts_invite
    inviters = ("@a:home", "@b:home.evil", "@c:local")
    assert [inviter for inviter in inviters if accepts(inviter, "@bot:home")] == accepted


def test_a_relayed_member_cannot_opt_out_for_everyone_on_the_relay():
    profile = {"com.beeper.per_message_profile": {"id": "7", "displayname": "Cy"}}
    assert isinstance(text("!optout", **profile), Message)
    assert isinstance(text("!optout"), Command)


def test_only_a_newly_pinned_message_is_marked():
    def change(before, now):
        earlier = {"prev_content": {"pinned": before}}
        return read({"pinned": now}, "m.room.pinned_events", state_key="", unsigned=earlier)

    assert change(["$a"], ["$a", "$b"]) == Reacted("matrix:!r", "$b", "@ben:x", PIN)
    assert change(["$a", "$b"], ["$a"]) is change([], [7]) is change([], "$a") is None
