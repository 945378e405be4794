import json

import pytest

from engine.errors import UserError
from tests.adapters.exports import test_discord as discord
from tests.adapters.exports import test_element as element
from tests.adapters.exports import test_telegram as telegram

HEADER = "AuthorID,Author,Date,Content,Attachments,Reactions\n"


@pytest.fixture
def folder(tmp_path):
    def folder(files):
        for name, content in files.items():
            (path := tmp_path / "exports" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / "exports"

    return folder


def test_parts_and_overlaps_are_one_chat_with_the_latest_edits(load, folder):
    reply = discord.entry(2, "c", "Reply", reference={"messageId": discord.snowflake(0)})
    files = {
        "a [part 10].json": discord.channel(discord.entry(1, "b, edited"), reply),
        "a [part 2].json": discord.channel(discord.entry(0, "a"), discord.entry(1, "b")),
        "empty.json": discord.channel(),
        "notes.txt": "exported on Monday",
    }
    messages = load(folder(files))
    assert [message.text for message in messages] == ["a", "b, edited", "c"]
    assert (messages[2].reply_to, load.origin.room) == (messages[0].id, "discord:1/3")
    assert load.notes[0].endswith(
        "Discord JSON in 2 files, read 3 messages, skipped 1 other file, 1 repeated message"
    )


@pytest.mark.parametrize("starter", [[], [discord.entry(0, "why?")]])
def test_a_threads_export_joins_its_channels(load, folder, starter):
    root = discord.snowflake(0)
    thread = discord.channel(*starter, discord.entry(5, "because"), kind="GuildPublicThread")
    thread["channel"] |= {"id": root, "categoryId": "3", "name": "A thread"}
    main = discord.channel(discord.entry(0, "why?"), discord.entry(1, "lunch"))
    messages = load(folder({"a.json": thread, "b.json": main}))
    assert [(m.text, m.lane, m.reply_to) for m in messages] == [
        ("why?", "", None),
        ("lunch", "", None),
        ("because", root, root),
    ]
    assert load.origin.title == "Makers #help"


def test_tables_are_matched_by_time_and_author(load, folder):
    rows = [f"7,mira,2026-03-01T15:58:0{n // 2}Z,{text},,\n" for n, text in enumerate("aabcd")]
    files = {"1.csv": HEADER + "".join(rows[:4]), "2.csv": HEADER + "".join(rows[2:])}
    assert [m.id + m.text for m in load(folder(files))] == ["1a", "2a", "3b", "4c", "5d"]


def test_a_topic_goes_on_in_the_next_export(load, folder):
    first = [telegram.notice(1, "topic_created"), telegram.entry(9, reply_to_message_id=1)]
    files = {
        "ChatExport_b/result.json": telegram.chat(*first),
        "ChatExport_a/result.json": telegram.chat(telegram.entry(10, reply_to_message_id=9)),
    }
    assert [(m.lane, m.reply_to) for m in load(folder(files))][1:] == [("1", None), ("1", "9")]


def test_what_one_export_shows_as_deleted_is_left_out_of_all(load, folder):
    secret, kept = element.said("$1", "secret"), element.said("$2", "kept")
    files = {
        "a.json": element.room(secret, kept),
        "b.json": element.room(kept, element.redaction("$1")),
    }
    assert [message.text for message in load(folder(files))] == ["kept"]


def test_different_chats_are_never_mixed(load, folder):
    other = discord.channel(discord.entry(1, "other"))
    other["channel"] |= {"id": "4", "name": "staff"}
    path = folder({"a.json": discord.channel(discord.entry(0)), "b.json": other})
    with pytest.raises(UserError, match=r"holds 2 chats; choose one with --chat.*#staff"):
        load(path)
    assert [message.text for message in load(path, chat="4")] == ["other"]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (json.dumps(discord.channel(discord.entry(1)))[:-9], "b: the JSON is damaged"),
        (HEADER + "7,mira,2026-03-01T15:58:00Z,hi,,", "give exports of one format"),
        ("[09:05] <mira> hi", "b: only exports of .* are read together"),
    ],
)
def test_a_file_that_does_not_fit_is_named(load, folder, second, cause):
    path = folder({"a": discord.channel(discord.entry(0)), "b": second})
    with pytest.raises(UserError, match=cause):
        load(path / "a", further_files=(path / "b",))


def test_a_thread_without_a_root_does_not_answer_its_notice(load, folder):
    thread = discord.channel(discord.entry(5), kind="GuildPublicThread")
    thread["channel"] |= {"id": discord.snowflake(0), "categoryId": "3"}
    main = discord.channel(discord.entry(0, "Started a thread.", "ThreadCreated"))
    assert load(folder({"a.json": thread, "b.json": main}))[1].reply_to is None
