"""The stand-in's general channel as a `World`."""

import re
from contextlib import asynccontextmanager

from discord.gateway import DiscordWebSocket
from discord.http import Route

from tests.adapters.discord.payloads import EPHEMERAL, LOADING, bits, overwrite
from tests.adapters.discord.stand_in import StandIn
from tests.adapters.discord.stand_in_http import Api
from tests.adapters.recording_host import until

_MARKUP = re.compile(
    r"\\(?P<escaped>\W|_)"
    r"|``(?P<fenced>.+?)``|`(?P<code>[^`]+)`"
    r"|\[(?P<label>[^]]+)\]\(<[^>]+>\)|<(?P<address>https?://[^>]+)>"
    r"|\*|^> ",
    re.M,
)


def plain(content):
    """A message as a member reads it."""

    def shown(markup):
        return plain(markup["label"]) if markup["label"] else "".join(markup.groups(""))

    return _MARKUP.sub(shown, content).replace("\N{ZERO WIDTH SPACE}", "")


class DiscordWorld:
    def __init__(self, server, api):
        self.server = server
        self.api = api
        self.room = server.room_of(server.general)
        self.environment = {
            "UNBRAID_DISCORD__TOKEN": server.token,
            "UNBRAID_DISCORD__API_URL": server.url,
        }

    async def add_bot(self):
        await self._connected()
        await self.server.add_bot()

    async def say(self, member, text, reply_to=None):
        return await self.server.say(member, text, reply_to=reply_to)

    async def edit(self, member, message, text):
        await self.server.edit(message, text)

    async def delete(self, member, message):
        await self.server.delete(message)

    async def ask(self, member, command, target=None):
        await self._connected()
        direct = self.server.direct_channel(self.server.id_of(member))
        earlier = len(self.server.bot_posts(direct))
        if target is None:
            call = await self.server.call(member, command)
        elif command == "thread":
            call = await self.server.open_menu(member, target)
        else:
            return await self._ask_by_reply(member, command, target)

        def answers():
            return (
                call.answers if call.answered.is_set() else self.server.bot_posts(direct)[earlier:]
            )

        return "\n".join(plain(answer["content"]) for answer in await until(answers, 60))

    async def ask_directly(self, member, command):
        await self._connected()
        direct = self.server.direct_channel(self.server.id_of(member))
        earlier = len(self.server.bot_posts(direct))
        await self.server.call(member, command, channel=direct)
        return plain(
            (await until(lambda: self.server.bot_posts(direct)[earlier:], 60))[0]["content"]
        )

    async def remove(self, member):
        del self.server.members[self.server.id_of(member)]

    async def private_posts(self, member):
        server, own = self.server, self.server.id_of(member)
        calls = (call for call in server.interactions.values() if call.caller == own)
        answers = (answer for call in calls for answer in call.answers)
        ephemeral = [m for m in answers if m["flags"] & EPHEMERAL and m["id"] in server.messages]
        posts = (*ephemeral, *server.bot_posts(server.direct_channel(own)))
        return [plain(post["content"]) for post in posts]

    async def posts(self):
        posts = self.server.bot_posts()
        return [plain(post["content"]) for post in posts if not post["flags"] & LOADING]

    async def allow_threads(self):
        rule = overwrite(self.server.guild, allow=bits("create_public_threads"))
        await self.server.change_channel(self.server.general, permission_overwrites=[rule])

    async def threads(self):
        places, bot = self.server.channels.values(), self.server.bot["id"]
        return {each["id"]: each["name"] for each in places if each.get("owner_id") == bot}

    async def posts_in(self, lane):
        return [plain(post["content"]) for post in self.server.bot_posts(lane)]

    async def say_in(self, lane, member, text):
        return await self.server.say(member, text, lane)

    async def _connected(self):
        await until(lambda: self.server.gateway.connected, 120)

    async def _ask_by_reply(self, member, command, target):
        """A slash command cannot reply to a message, so members type it as text."""
        server = self.server
        direct = server.direct_channel(server.id_of(member))
        call = await server.say(member, f"/{command}", reply_to=target)

        def answers():
            public = server.bot_posts()
            replies = [m for m in public if m.get("message_reference") == server.reference(call)]
            return replies or [m for m in server.bot_posts(direct) if int(m["id"]) > int(call)]

        return plain((await until(answers))[0]["content"])


@asynccontextmanager
async def open_world(tmp_path):
    server = StandIn()
    api = Api(server)
    addresses = Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY
    try:
        async with api.serving():
            yield DiscordWorld(server, api)
    finally:
        # A bot that ran in this process has pointed the whole library here.
        Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY = addresses
