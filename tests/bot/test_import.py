"""`unbraid import` and `unbraid report --room`, beside a bot that runs on the same database."""

import asyncio
import json
from datetime import timedelta

import pytest

from adapters.clock import machine_time
from bot.cli.importing import import_history
from bot.cli.report import report
from bot.importing.loading import Loader
from engine.errors import UserError
from engine.events import Deleted, JoinsMissed
from engine.messages import Message, Source
from tests.bot.rig import Bot, quoted, text

ROOM = "telegram:-1001234567890"
MIRA, KOFI, ITSELF = "7", "8", "99"
DAWN = machine_time().replace(microsecond=0) - timedelta(hours=3)


@pytest.fixture
async def bot(tmp_path, model, monkeypatch):
    bot = Bot(tmp_path, model)
    bot.platform.name, bot.clock.now = "telegram", machine_time()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UNBRAID_DATA_DIR", str(bot.data_dir))
    monkeypatch.setenv("UNBRAID_KEY_FILE", str(bot.key_file))
    monkeypatch.setenv("UNBRAID_DATABASE_URL", bot.server.url if bot.server else "")
    monkeypatch.setenv("UNBRAID_TELEGRAM__TOKEN", f"{ITSELF}:secret")
    monkeypatch.setattr("engine.links.model.load_model", lambda *_: model)
    monkeypatch.setattr("bot.importing.loading.PAUSE_SECONDS", 0)
    await bot.start()
    await bot.join(ROOM)
    yield bot
    await bot.stop()


def said(number, author, words, reply_to=None, minute=None):
    time = DAWN + timedelta(minutes=number if minute is None else minute)
    return Message(str(number), time, author, f"Member {author}", words, reply_to, ROOM)


@pytest.fixture
def load(tmp_path, capsys):
    async def load(*messages, force=False, room=ROOM, notices=(), **chat):
        entries = [
            {"id": int(m.id), "date_unixtime": int(m.time.timestamp()), "text": m.text}
            | {"from": m.name, "from_id": m.author and f"user{m.author}"}
            | {"reply_to_message_id": m.reply_to}
            for m in messages
        ]
        for minute, fields in notices:
            time = int((DAWN + timedelta(minutes=minute)).timestamp())
            entries.append({"id": 900 + minute, "date_unixtime": time, "type": "service", **fields})
        export = {"type": "private_supergroup", "id": 1234567890, **chat, "messages": entries}
        (path := tmp_path / "result.json").write_text(json.dumps(export))
        await asyncio.to_thread(import_history, path, room, force)
        return capsys.readouterr().out

    return load


TALK = [
    said(1, MIRA, "how do I mount my usb disk?"),
    said(2, KOFI, "run sudo mount on the usb disk"),
    said(3, MIRA, "thanks", "2"),
    said(4, KOFI, "lunch, anyone?", minute=60),
]


async def test_nothing_doubles_and_nothing_is_posted(bot, load):
    await bot.submit(TALK[3])
    posts = len(await bot.rows("posts"))
    assert await load(*TALK) == f"Imported 3 messages into {ROOM}.\nLeft out 1 already there.\n"
    assert "Imported 0 messages" in await load(*TALK)
    stored = await bot.stored(ROOM)
    assert [each.message for each in stored] == TALK
    assert [each.link.source for each in stored[1:3]] == [Source.INFERRED, Source.NATIVE]
    assert len(await bot.rows("posts")) == posts


async def test_history_stays_in_the_past(bot, load):
    await bot.submit(TALK[3])
    await load(*TALK)
    assert await bot.service.latest_ids(ROOM) == {"": "4"}
    assert "lunch" in text(await bot.ask(KOFI, "/thread", room=ROOM))
    assert "Nothing new" in text(await bot.ask(KOFI, "/catchup", room=ROOM))
    assert "lunch" in text(await bot.ask(MIRA, "/catchup", room=ROOM))
    assert "sudo mount" in text(await bot.ask(MIRA, "/thread", "3", room=ROOM))


async def test_an_interrupted_import_ends_as_an_unbroken_one_would(bot, load, monkeypatch):
    monkeypatch.setattr("bot.importing.loading.BATCH", 1)
    take = Loader._take

    async def fail_at_the_second(self, session, batch):
        await take(self, session, batch)
        if batch[0].id == "2":
            raise MemoryError

    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(Loader, "_take", fail_at_the_second)
        await load(*TALK)
    assert await bot.texts(ROOM) == [TALK[0].text]
    await load(*TALK)
    assert [each.link.parent for each in await bot.stored(ROOM)][:3] == [None, "1", "2"]


async def test_what_must_stay_out_is_counted(bot, load):
    await bot.ask(MIRA, "/optout", room=ROOM)
    await bot.submit(Deleted(ROOM, ("4",)))
    out = await load(
        said(0, KOFI, "long ago", minute=-200_000),
        *TALK,
        said(5, KOFI, "/threads", minute=61),
        said(6, ITSELF, "a digest that quotes Mira", minute=62),
        said(7, KOFI, "next year", minute=600_000),
    )
    assert await bot.texts(ROOM) == [TALK[1].text]
    for line in ("2 by members who opted out", "1 erased", "1 older than", "1 dated", "2 that are"):
        assert f"Left out {line}" in out


async def test_forget_reaches_history_and_outlasts_another_import(bot, load):
    await load(*TALK)
    await bot.ask(KOFI, "/forget", room=ROOM)
    assert "2 erased before" in await load(*TALK)
    assert await bot.texts(ROOM) == [TALK[0].text, TALK[2].text]


async def test_an_opt_in_room_takes_nothing_until_it_changes(bot, load):
    await bot.ask("ada", "/config consent opt-in", room=ROOM)
    assert "4 by members who had not opted in" in await load(*TALK)
    await bot.ask("ada", "/config consent notice", room=ROOM)
    assert "Imported 4 messages" in await load(*TALK)


async def test_a_basic_groups_own_numbers_neither_double_nor_collide(bot, load, monkeypatch):
    monkeypatch.setattr("bot.importing.loading.BATCH", 2)
    room = "telegram:-55"
    await bot.join(room)
    await bot.submit(Message("900", TALK[1].time, KOFI, "Kofi", TALK[1].text, room=room))
    album = [said(number, MIRA, "", minute=70) for number in (5, 6, 7)]
    for count in (6, 0):
        out = await load(*TALK, *album, room=room, type="private_group", id=55)
        assert f"Imported {count} messages" in out
    await bot.submit(Message("1", bot.clock.now, KOFI, "Kofi", "new", room=room))
    stored = await bot.stored(room)
    assert (len(stored), stored[2].link.parent, stored[-1].message.text) == (8, "900", "new")


async def test_another_chat_needs_force(bot, load):
    with pytest.raises(UserError, match=r"an export of telegram:-1000000000005.*--force"):
        await load(*TALK, id=5)
    await bot.submit(said(1, KOFI, "the live number 1", minute=90))
    assert "Imported 4 messages" in await load(*TALK, id=5, force=True)


async def test_names_without_ids_never_get_past_an_opt_out(bot, load):
    nameless = said(1, "", "hello")
    with pytest.raises(UserError, match="lacks its authors' Telegram ids"):
        await load(nameless)
    assert "Imported 1 message" in await load(nameless, force=True)
    await bot.ask(MIRA, "/optout", room=ROOM)
    with pytest.raises(UserError, match="has opted out"):
        await load(said(2, "", "more"), force=True)


async def test_an_unknown_room_or_a_bad_file_stores_nothing(bot, load, tmp_path):
    with pytest.raises(UserError, match="`unbraid rooms` lists"):
        await load(*TALK, room="telegram:-1")
    (cut := tmp_path / "cut.json").write_text((tmp_path / "result.json").read_text()[:-20])
    with pytest.raises(UserError, match="cut short"):
        await asyncio.to_thread(import_history, cut, ROOM)
    assert await bot.texts(ROOM) == []


async def test_a_live_rooms_report_leaves_out_what_was_erased(bot, load, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.report.conversation.Conversation.topics", [None] * 2)
    await load(*TALK)
    await bot.ask(KOFI, "/forget", room=ROOM)
    await asyncio.to_thread(report, out=(out := tmp_path / "room.html"), room=ROOM)
    page = out.read_text()
    assert ("usb disk?" in page, "sudo" in page, f"Member {KOFI}" in page) == (True, False, False)
    assert out.stat().st_mode & 0o077 == 0


def disks(*minutes_and_authors):
    return [said(minute, author, "a disk") for minute, author in minutes_and_authors]


async def found_by(bot, member):
    post = await bot.ask(member, "/find disk*", room=ROOM)
    return sorted(map(int, quoted(post))), post.private_to


async def test_hidden_history_is_shown_only_to_those_known_to_have_been_there(bot, load):
    await bot.join(ROOM, hides_history=True)
    notices = [
        (15, {"action": "join_group_by_link", "actor_id": "user21"}),
        (16, {"action": "remove_members", "actor_id": "user7", "members": [f"Member {KOFI}"]}),
        (25, {"action": "invite_members", "actor_id": "user7", "members": [f"Member {KOFI}"]}),
    ]
    said_so = await load(*disks((1, MIRA), (10, KOFI), (20, MIRA), (30, KOFI)), notices=notices)
    assert "history shared" in said_so
    await bot.submit(*disks((40, MIRA)))
    assert await found_by(bot, MIRA) == ([1, 10, 20, 30, 40], MIRA)
    assert await found_by(bot, KOFI) == ([30, 40], KOFI)
    assert await found_by(bot, "21") == ([20, 30, 40], "21")
    assert await found_by(bot, "22") == ([40], None)  # came while the group awaited approval


async def test_an_import_leaves_members_what_the_bot_heard_but_not_an_outage(bot, load):
    await bot.join(ROOM, hides_history=True)
    chat = disks((1, MIRA), (10, MIRA), (20, MIRA), (30, MIRA), (40, MIRA))
    await bot.submit(*chat[1:3])
    await load(*chat[:3])
    assert await found_by(bot, "22") == ([10, 20], None)
    await bot.submit(JoinsMissed(ROOM), chat[4])
    await load(*chat)
    assert await found_by(bot, "22") == ([40], None)


async def test_a_report_holds_hidden_history_only_on_request(bot, load, tmp_path, capsys):
    await bot.join(ROOM, hides_history=True)
    await load(*TALK[:3])
    page = tmp_path / "page.html"
    with pytest.raises(UserError, match="--with-hidden"):
        await asyncio.to_thread(report, None, page, ROOM)
    await bot.submit(TALK[3])
    await asyncio.to_thread(report, None, page, ROOM)
    assert "Left out 3 messages that the room hides" in capsys.readouterr().out
    assert "usb disk" not in page.read_text()
    await asyncio.to_thread(report, None, page, ROOM, with_hidden=True)
    assert "usb disk" in page.read_text()


async def test_what_matrix_once_hid_stays_hidden_though_it_now_shares(bot, tmp_path):
    bot.platform.name, room, mira = "matrix", "matrix:!r:example.org", "@mira:example.org"
    await bot.start()
    await bot.join(room)
    setting = {"type": "m.room.history_visibility", "state_key": ""}
    events = [
        setting | {"content": {"history_visibility": "invited"}},
        {"type": "m.room.message", "content": {"msgtype": "m.text", "body": "the hidden disk"}},
        setting | {"content": {"history_visibility": "shared"}},
        {"type": "m.room.message", "content": {"msgtype": "m.text", "body": "the shared disk"}},
    ]
    for n, event in enumerate(events):
        event |= {"event_id": f"${n}", "sender": mira, "room_id": "!r:example.org"}
        event["origin_server_ts"] = int(DAWN.timestamp() + n) * 1000
    (path := tmp_path / "room.json").write_text(json.dumps({"room_name": "R", "messages": events}))
    await asyncio.to_thread(import_history, path, room, False)
    assert quoted(await bot.ask("@new:example.org", "/find disk*", room=room)) == ["$3"]


async def test_a_folder_of_discord_tables(bot, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("UNBRAID_DISCORD__TOKEN", "OTk.time.secret")  # Base64 of its id
    bot.platform.name = "discord"
    await bot.join("discord:1/3")
    talk = [*TALK, said(61, ITSELF, "a digest that quotes Mira")]
    rows = [f'{m.author},{m.name},{m.time.isoformat()},"{m.text}",,' for m in talk]
    (folder := tmp_path / "parts").mkdir()
    for name, part in {"a.csv": rows[:3], "b.csv": rows[1:]}.items():
        header = "AuthorID,Author,Date,Content,Attachments,Reactions"
        (folder / name).write_text("\n".join([header, *part]))
    for expected in ("Imported 4 messages", "Left out 4 already there"):
        await asyncio.to_thread(import_history, folder, "discord:1/3", False)
        assert expected in capsys.readouterr().out
