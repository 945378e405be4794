"""How fast each kind of chat file is read, and the memory that `unbraid threads` needs for it.

python benchmarks/exports.py [--chat CHAT] [--messages 50000]
python benchmarks/exports.py --format telegram-json --megabytes 1000 --link jsonl
"""

import argparse
import csv
import html
import io
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from adapters.exports.files import read_chat
from bot.cli.demo import SAMPLE_CHAT
from engine.messages import Message

SNOWFLAKE = 1 << 60


def repeated(chat: Sequence[Message]) -> Iterator[Message]:
    """The chat over and over, with numbers for ids and with times that run on."""
    places = {message.id: place for place, message in enumerate(chat)}
    span = chat[-1].time - chat[0].time + timedelta(hours=1)
    for lap in count():
        first = lap * len(chat) + 1
        for place, message in enumerate(chat):
            parent = str(first + places[message.reply_to]) if message.reply_to else None
            when = message.time + lap * span
            yield replace(message, id=str(first + place), time=when, reply_to=parent)


def jsonl(m: Message) -> str:
    fields = {"id": m.id, "time": m.time.isoformat(), "author": m.name, "text": m.text}
    return json.dumps(fields | {"reply_to": m.reply_to}, ensure_ascii=False)


def table_row(m: Message) -> str:
    row = io.StringIO()
    csv.writer(row).writerow([f"{m.time:%d.%m.%Y %H:%M:%S}", m.name, m.text])
    return row.getvalue()


def telegram_json(m: Message) -> str:
    entry = {"id": int(m.id), "type": "message", "date": f"{m.time:%Y-%m-%dT%H:%M:%S}"}
    entry |= {"date_unixtime": str(int(m.time.timestamp())), "from": m.name}
    entry |= {"from_id": f"user{m.author}"}
    entry |= {"reply_to_message_id": int(m.reply_to)} if m.reply_to else {}
    entry |= {"text": m.text, "text_entities": [{"type": "plain", "text": m.text}]}
    return json.dumps(entry, ensure_ascii=False, indent=1)


def discord_json(m: Message) -> str:
    roles = [{"id": str(SNOWFLAKE), "name": "Member", "color": None, "position": 1}] * 3
    author = {"id": m.author, "name": m.name, "nickname": m.name, "isBot": False, "roles": roles}
    entry = {"id": m.id, "type": "Reply" if m.reply_to else "Default", "content": m.text}
    entry |= {"timestamp": m.time.isoformat(), "author": author, "attachments": [], "embeds": []}
    return json.dumps(entry | {"mentions": [], "reference": {"messageId": m.reply_to}}, indent=2)


def element(m: Message) -> str:
    content = {"msgtype": "m.text", "body": m.text, "m.mentions": {}}
    if m.reply_to:
        content["m.relates_to"] = {"m.in_reply_to": {"event_id": f"${m.reply_to:>043}"}}
    event = {"type": "m.room.message", "event_id": f"${m.id:>043}", "room_id": "!r:example.org"}
    event |= {"sender": f"@{m.author}:example.org", "content": content, "unsigned": {"age": 1}}
    stamp = {"origin_server_ts": int(m.time.timestamp() * 1000)}
    return json.dumps(event | stamp, ensure_ascii=False, indent=2)


def telegram_html(m: Message) -> str:
    reply = f'<div class="reply_to"><a href="#go_to_message{m.reply_to}">this message</a></div>'
    return f"""<div class="message default clearfix" id="message{m.id}">
    <div class="pull_left userpic_wrap"><div class="userpic"><div class="initials">A</div></div>
    </div><div class="body"><div class="date" title="{m.time:%d.%m.%Y %H:%M:%S} UTC+00:00"></div>
    <div class="from_name">{html.escape(m.name)}</div>{reply if m.reply_to else ""}
    <div class="text">{html.escape(m.text)}</div></div></div>"""


def discord_html(m: Message) -> str:
    return f"""<div class=chatlog__message-group><div data-message-id={SNOWFLAKE + int(m.id)}>
    <div class=chatlog__message><div class=chatlog__message-aside><img src=a.png></div>
    <div class=chatlog__message-primary><div class=chatlog__header><span class=chatlog__author
    data-user-id=7>{html.escape(m.name)}</span><span class=chatlog__timestamp><a>{m.time}</a></span>
    </div><div class=chatlog__content><span>{html.escape(m.text)}</span></div></div></div></div>
    </div>"""


def concertchat(m: Message) -> str:
    said = f'genid="{m.id}" ref="{m.reply_to or 0}" time="{m.time:%Y-%m-%d %H:%M:%S}"'
    name, text = html.escape(m.name), html.escape(m.text)
    return f'<Turn nickname="{name}"><Utterance {said}>{text}</Utterance></Turn>'


class Layout(NamedTuple):
    entry: Callable[[Message], str]
    opening: str = ""
    separator: str = "\n"
    closing: str = ""


LAYOUTS = {
    "jsonl": Layout(jsonl),
    "csv": Layout(table_row, "time,author,text\n", ""),
    "telegram-json": Layout(telegram_json, '{"name": "A", "messages": [', ",\n", "]}"),
    "telegram-account": Layout(telegram_json, '{"chats": {"list": [{"messages": [', ",", "]}]}}"),
    "discord-json": Layout(discord_json, '{"guild": {"id": "1"}, "messages": [', ",\n", "]}"),
    "element": Layout(element, '{"room_name": "A", "messages": [', ",\n", "]}"),
    "telegram-html": Layout(telegram_html, '<div class="page_wrap"><div class="page_body">'),
    "discord-html": Layout(discord_html, "<div class=chatlog>"),
    "concertchat": Layout(concertchat, "<Dialog>", "\n", "</Dialog>"),
}


def write(path: Path, layout: Layout, chat: Sequence[Message], messages: int, size: int) -> None:
    with path.open("wb") as file:
        for number, message in enumerate(repeated(chat)):
            if file.tell() >= size and number >= messages:
                break
            before = layout.separator if number else layout.opening
            file.write((before + layout.entry(message)).encode())
        file.write(layout.closing.encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chat", type=Path, default=SAMPLE_CHAT, help="whose messages to repeat")
    parser.add_argument("--messages", type=int, default=50_000)
    parser.add_argument("--megabytes", type=int, default=0, help="go on until the file is this big")
    parser.add_argument("--format", choices=LAYOUTS, action="append")
    parser.add_argument("--link", choices=("jsonl", "text"), help="also run `unbraid threads`")
    options = parser.parse_args()
    chat = [message for message in read_chat(options.chat) if message.author]
    for name in options.format or LAYOUTS:
        with TemporaryDirectory() as folder:
            path = Path(folder, "chat")
            write(path, LAYOUTS[name], chat, options.messages, options.megabytes * 10**6)
            if options.link:
                command = [sys.executable, "-m", "bot", "threads", path, "--format", options.link]
                started = time.perf_counter()
                usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)[2]
                print(
                    f"{name:17} threads: {time.perf_counter() - started:.1f} s,"
                    f" {usage.ru_utime + usage.ru_stime:.1f} CPU s,"
                    f" peak {usage.ru_maxrss / 1024:,.0f} MiB"
                )
            started = time.process_time()
            total = sum(1 for _ in read_chat(path))
            rate = total / (time.process_time() - started)
            size = path.stat().st_size / 1e6
            print(f"{name:17} {total:,} messages, {size:,.0f} MB: {rate:,.0f} a CPU second")


if __name__ == "__main__":
    main()
