"""One Telegram supergroup on the stand-in, seen from its members' side."""

import time
from contextlib import asynccontextmanager
from itertools import count

from adapters.telegram.ephemeral import PROBE
from tests.adapters.telegram.chats import BOT, GROUP, USERS, Chats, chat_member
from tests.adapters.telegram.forum import Forum
from tests.adapters.telegram.server import TOKEN, Server


@asynccontextmanager
async def open_world(tmp_path):
    server = Server()
    chats = Chats(server)
    async with server.serving():
        yield TelegramWorld(server, chats)


class TelegramWorld:
    room = f"telegram:{GROUP['id']}"

    def __init__(self, server, chats):
        self.server = server
        self.chats = chats
        self.forum = Forum(server, chats)
        self.environment = {
            "UNBRAID_TELEGRAM__TOKEN": TOKEN,
            "UNBRAID_TELEGRAM__API_URL": server.url,
            # Stories delete a message just after it was shown. A benchmark leaves this out.
            "UNBRAID_TELEGRAM__CHECK_MEMORY": "0",
            "UNBRAID_TELEGRAM__POSTS_PER_MINUTE": "10000",
        }
        self._presses = count(1)
        # The members have greeted the bot before, so it may write to them.
        for member in USERS:
            chats.chats[USERS[member]["id"]] = self.direct_chat(member)

    async def add_bot(self):
        self.change_status(BOT, "left", "administrator")
        await self.settled()

    async def say(self, member, text, reply_to=None):
        return self.emit(member, reply_to, text=text)

    async def edit(self, member, message, text):
        stored = self.chats.messages[GROUP["id"], int(message)]
        stored |= {"text": text, "edit_date": int(time.time())}
        self.server.push("edited_message", dict(stored))

    async def delete(self, member, message):
        self.chats.delete(GROUP["id"], int(message))

    async def ask(self, member, command, target=None):
        earlier = self._private(member)
        entity = {"type": "bot_command", "offset": 0, "length": 1 + len(command.split()[0])}
        call = int(self.emit(member, target, text=f"/{command}", entities=[entity]))

        def answers():
            return self._private(member, without=earlier) or [
                post
                for post in self.chats.posts_in(GROUP["id"])
                if post.message.get("reply_to_message", {}).get("message_id") == call
            ]

        return (await self.server.wait_for(answers))[0].text

    async def posts(self):
        return [post.text for post in self.chats.posts_in(GROUP["id"])]

    async def allow_threads(self):
        self.forum.is_on = self.forum.bot_may_manage = self.forum.members_may_create = True

    async def threads(self):
        return {str(topic): name for topic, name in self.forum.names.items()}

    async def posts_in(self, lane):
        posts = self.chats.posts_in(GROUP["id"])
        return [post.text for post in posts if post.message.get("message_thread_id") == int(lane)]

    async def say_in(self, lane, member, text):
        return self.emit(member, lane, text=text, is_topic_message=True)

    async def ask_directly(self, member, command):
        earlier = self._private(member)
        self.emit(member, chat=self.direct_chat(member), text=f"/{command}")
        return (await self.server.wait_for(lambda: self._private(member, without=earlier)))[0].text

    async def private_posts(self, member):
        return [post.text for post in self._private(member)]

    async def remove(self, member):
        self.change_status(USERS[member], "member", "left")

    def _private(self, member, without=()):
        own = USERS[member]["id"]
        posts = (*self.chats.posts_in(own), *self.chats.shown_only_to(own))
        new = (post for post in posts if not any(post is old for old in without))
        return [post for post in new if post.text != PROBE.html]

    # What follows is Telegram's alone.

    async def settled(self):
        """Return once the bot has confirmed every update."""
        await self.server.wait_for(lambda: not self.server.pending)

    def emit(self, member, reply_to=None, chat=GROUP, valid=True, **fields):
        """Any message. The sender is a member's name or a whole user."""
        sender = USERS[member] if isinstance(member, str) else member
        message = self.chats.add(chat, sender, reply_to and int(reply_to), **fields)
        self.server.push("message", dict(message), valid)
        return str(message["message_id"])

    def publish(self, text):
        """The linked channel posts, and Telegram copies that into this discussion group."""
        channel = {"id": -1009876543210, "type": "channel", "title": "Makers' news"}
        origin = {"type": "channel", "chat": channel, "message_id": 1, "date": int(time.time())}
        copy = {"sender_chat": channel, "forward_origin": origin, "is_automatic_forward": True}
        return self.emit(
            {"id": 777000, "is_bot": False, "first_name": "Telegram"}, text=text, **copy
        )

    def direct_chat(self, member):
        return {"id": USERS[member]["id"], "type": "private", "first_name": member.title()}

    def change_status(self, user, old, new):
        self.chats.statuses[user["id"]] = new
        change = {"chat": GROUP, "from": USERS["ada"], "date": int(time.time())}
        change["old_chat_member"] = chat_member(user, old)
        change["new_chat_member"] = chat_member(user, new)
        self.server.push("my_chat_member" if user is BOT else "chat_member", change)

    def press(self, member, post, data=None):
        """Press a post's first button, or forge a press, and return the press's id."""
        press = str(next(self._presses))
        query = {"id": press, "from": USERS[member], "chat_instance": "1", "message": post.message}
        query["data"] = data or post.keyboard[0]["callback_data"]
        self.server.push("callback_query", query)
        return press
