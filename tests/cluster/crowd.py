"""A dozen Telegram groups, which a cluster and a single process hear word for word alike."""

import asyncio
import random
import time
from collections import Counter
from itertools import count

from sqlalchemy import select

from adapters.telegram.ids import room_of
from bot.cluster.partitions import partition_of
from storage import messages, rooms, schema
from tests.adapters.telegram.chats import BOT, USERS, chat_member
from tests.bot.feeder import busy_chat

MEMBERS = [{"id": 500 + n, "is_bot": False, "first_name": f"Member{n}"} for n in range(8)]


class Crowd:
    def __init__(self, world, twin):
        """`twin` is the single process's world."""
        self.world, self._twin = world, twin
        self._chance = random.Random(0)
        self._lines = iter(busy_chat(10_000))
        self._numbers = count(1)
        self.chats = [self.new_chat(parity=n % 2) for n in range(12)]
        self.texts = {}  # what must be stored, by room and id
        self.calls = []  # the chat, the id and the text of each command

    def new_chat(self, parity):
        """The first of two workers prefers the even partitions."""
        while True:
            chat = {"id": -(10**12) - next(self._numbers), "type": "supergroup", "title": "Crowd"}
            if partition_of(room_of(chat["id"])) % 2 == parity:
                for world in (self.world, self._twin):
                    world.chats.chats[chat["id"]] = chat
                return chat

    async def talk(self, events):
        """Messages, replies, edits, erasures and commands, in a seeded mix."""
        for _ in range(events):
            chat, roll = self._chance.choice(self.chats), self._chance.random()
            known = [int(id_) for room, id_ in self.texts if room == room_of(chat["id"])]
            earlier = self._chance.choice(known[-10:]) if known else None
            if earlier is None or roll < 0.85:
                self.say(chat, reply_to=earlier if roll < 0.2 else None)
            elif roll < 0.9:
                self._edit(chat, earlier)
            elif roll < 0.95:
                self._command(chat, "/forget", earlier)
                del self.texts[room_of(chat["id"]), str(earlier)]
            else:
                self._command(chat, "/help", earlier)
            await asyncio.sleep(0.005)

    def say(self, chat, reply_to=None, **fields):
        text = next(self._lines).text
        member = self._chance.choice(MEMBERS)
        message = self.world.chats.add(chat, member, reply_to, text=text, **fields)
        self.texts[room_of(chat["id"]), str(message["message_id"])] = text
        self._push("message", message)

    def remove_bot(self, chat):
        change = {"chat": chat, "from": USERS["ada"], "date": int(time.time())}
        change["old_chat_member"] = chat_member(BOT, "administrator")
        self._push("my_chat_member", change | {"new_chat_member": chat_member(BOT, "left")})
        self.texts = {k: text for k, text in self.texts.items() if k[0] != room_of(chat["id"])}

    def answers(self):
        """How many each call has had, also if they were withdrawn since."""
        return Counter(
            (sent["chat_id"], sent["reply_parameters"]["message_id"])
            for sent in self.world.server.calls["sendMessage"]
            if "reply_parameters" in sent
        )

    def notices(self):
        sent = self.world.server.calls["sendMessage"]
        return Counter(each["chat_id"] for each in sent if "90 days" in each["text"])

    def _edit(self, chat, number):
        message = self.world.chats.messages[chat["id"], number]
        message |= {"text": next(self._lines).text, "edit_date": int(time.time())}
        self.texts[room_of(chat["id"]), str(number)] = message["text"]
        self._push("edited_message", message)

    def _command(self, chat, text, target):
        """By the target's author."""
        author = self.world.chats.messages[chat["id"], target]["from"]
        entity = {"type": "bot_command", "offset": 0, "length": len(text)}
        message = self.world.chats.add(chat, author, target, text=text, entities=[entity])
        self.calls.append((chat["id"], message["message_id"], text))
        self._push("message", message)

    def _push(self, kind, payload):
        for world in (self.world, self._twin):
            world.server.push(kind, dict(payload))


async def contents(database):
    """Each room's messages with their links, and its threads."""
    async with database.read() as session:
        found = {}
        for room in await rooms.every(session):
            threads = select(*schema.threads.c["number", "size"]).filter_by(room=room.key)
            stored = await messages.latest(session, room, 100_000)
            found[room.id] = stored, sorted(map(tuple, await session.rows(threads)))
        return found


def texts_in(found):
    return {(room, s.message.id): s.message.text for room in found for s in found[room][0]}
