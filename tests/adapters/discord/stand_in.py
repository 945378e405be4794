"""One Discord server, with the things that its members and moderators can do to it."""

import asyncio
import re
from dataclasses import dataclass, field

import discord

from tests.adapters.discord import payloads
from tests.adapters.discord.payloads import EPHEMERAL, bits
from tests.adapters.discord.stand_in_gateway import StandInGateway

EVERYONE_MAY = bits(
    "view_channel",
    "read_message_history",
    "send_messages",
    "send_messages_in_threads",
    "attach_files",
    "embed_links",
)


@dataclass
class Interaction:
    payload: dict
    callback: dict | None = None
    original: str | None = None  # the id of the message that "@original" stands for
    expired: bool = False
    answers: list = field(default_factory=list)
    answered: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def id(self):
        return self.payload["id"]

    @property
    def caller(self):
        return self.payload.get("member", self.payload)["user"]["id"]


class StandIn:
    token = "stand-in.bot-token"

    def __init__(self):
        self._last_id = 0
        self.gateway = StandInGateway(self)
        self.url = self.gateway_url = ""
        self.application_flags = payloads.MESSAGE_CONTENT_ALLOWED
        self.interactions_endpoint = None
        self.joined = False
        self.guild = self.new_id()
        self.bot = payloads.user(self.new_id(), "unbraid", bot=True)
        self.moderators = self.new_id()
        self.bot_role = self.new_id()
        self.roles = {
            self.bot_role: payloads.role(self.bot_role, "unbraid", bits("view_audit_log")),
            self.guild: payloads.role(self.guild, "@everyone", EVERYONE_MAY),
            self.moderators: payloads.role(self.moderators, "mods", bits("manage_guild")),
        }
        self.users = {name: payloads.user(self.new_id(), name) for name in ("ada", "ben", "cy")}
        self.members = {u["id"]: payloads.member(u) for u in [*self.users.values(), self.bot]}
        self.members[self.id_of("ada")]["roles"] = [self.moderators]
        self.members[self.bot["id"]]["roles"] = [self.bot_role]
        self.audit_log = []
        self.general = self.new_id()
        self.channels = {self.general: payloads.channel(self.general, self.guild, "general")}
        self.thread_members = {}
        self.messages = {}  # in every channel, oldest first
        self.ever_public = []  # each text that the bot has shown to a channel, even for a moment
        self.commands = []
        self.locales = {}  # of members by name, and of the "server"
        self.interactions = {}  # by token
        self.closed_to_direct_messages = set()

    def new_id(self):
        now = discord.utils.time_snowflake(discord.utils.utcnow())
        self._last_id = max(now, self._last_id + 1)
        return str(self._last_id)

    def id_of(self, name):
        return self.users[name]["id"]

    def room_of(self, channel):
        return f"discord:{self.guild}/{channel}"

    def rights(self, user, channel=None):
        holders = [self.guild, *self.members[user]["roles"]]
        value = 0
        for role in holders:
            value |= int(self.roles[role]["permissions"])
        place = self.channels.get(channel, {})
        overwrites = self.channels.get(place.get("parent_id"), place).get("permission_overwrites")
        for holder in [*holders, user]:
            for rule in overwrites or ():
                if rule["id"] == holder:
                    value = value & ~int(rule["deny"]) | int(rule["allow"])
        return discord.Permissions(value)

    def guild_payload(self):
        places = [each for each in self.channels.values() if "guild_id" in each]
        return {
            "id": self.guild,
            "name": "Makers",
            "owner_id": "1",
            "preferred_locale": self.locales.get("server", "en-US"),
            "roles": list(self.roles.values()),
            "members": [self.members[self.bot["id"]]],
            "channels": [each for each in places if "thread_metadata" not in each],
            "threads": [
                each for each in places if each.get("thread_metadata", {}).get("archived") is False
            ],
        }

    def bot_posts(self, channel=None):
        """What everyone in the channel sees of the bot."""
        return [
            message
            for message in self.history(channel or self.general)
            if message["author"] is self.bot
        ]

    def history(self, channel):
        messages = self.messages.values()
        return [m for m in messages if m["channel_id"] == channel and not m["flags"] & EPHEMERAL]

    def direct_channel(self, user):
        for channel in self.channels.values():
            if channel["type"] == payloads.DIRECT and channel["recipients"][0]["id"] == user:
                return channel["id"]
        new, recipients = self.new_id(), [u for u in self.users.values() if u["id"] == user]
        self.channels[new] = {"id": new, "type": 1, "flags": 0, "recipients": recipients}
        return new

    async def announce(self, name, channel, data):
        """Tell the bot of an event in a channel, if it may see that channel."""
        where = {"channel_id": channel}
        if "guild_id" in self.channels[channel]:
            where["guild_id"] = self.guild
        visible = self.rights(self.bot["id"], channel).view_channel
        if visible and not data.get("flags", 0) & EPHEMERAL:
            await self.gateway.dispatch(name, data | where)

    # The server

    async def add_bot(self):
        self.joined = True
        await self.gateway.dispatch("GUILD_CREATE", self.guild_payload())

    async def remove_bot(self):
        self.joined = False
        await self.gateway.dispatch("GUILD_DELETE", {"id": self.guild})

    async def ban(self, name):
        banned = {"guild_id": self.guild, "user": self.users[name]}
        entry = {"id": self.new_id(), "action_type": discord.AuditLogAction.ban.value}
        self.audit_log.append(entry | {"user_id": self.id_of("ada"), "target_id": self.id_of(name)})
        rights = self.rights(self.bot["id"])
        if rights.view_audit_log or rights.ban_members:
            await self.gateway.dispatch("GUILD_BAN_ADD", banned)

    async def grant_bot(self, rights):
        """Set the permissions of the role that the invitation made."""
        role = self.roles[self.bot_role]
        role["permissions"] = str(rights)
        await self.gateway.dispatch("GUILD_ROLE_UPDATE", {"guild_id": self.guild, "role": role})

    async def add_channel(self, name, kind=payloads.TEXT, overwrites=()):
        new = self.new_id()
        self.channels[new] = payloads.channel(new, self.guild, name, kind, overwrites)
        await self.gateway.dispatch("CHANNEL_CREATE", self.channels[new])
        return new

    async def change_channel(self, channel, **fields):
        self.channels[channel].update(fields)
        await self.gateway.dispatch("CHANNEL_UPDATE", self.channels[channel])

    async def add_thread(self, parent=None, private_to=None, on=None, name="aside", owner=None):
        """A thread that is started `on` a message gets that message's id."""
        new = on or self.new_id()
        kind = payloads.PRIVATE_THREAD if private_to else payloads.PUBLIC_THREAD
        parent = self.channels[parent or self.general]
        self.channels[new] = payloads.thread(new, parent, name, kind, owner or self.id_of("ada"))
        self.thread_members[new] = [self.id_of(name) for name in private_to or ()]
        await self.gateway.dispatch("THREAD_CREATE", self.channels[new] | {"newly_created": True})
        return new

    async def add_post(self, name, forum, title, text):
        """A forum post: a thread, whose id its first message shares."""
        post = await self.add_thread(forum, name=title)
        await self.create(payloads.message(post, post, self.users[name], text))
        return post

    async def rename(self, thread, name):
        self.channels[thread]["name"] = name
        await self.gateway.dispatch("THREAD_UPDATE", self.channels[thread])

    async def archive(self, thread, archived=True):
        now = discord.utils.snowflake_time(int(self.new_id())).isoformat()
        self.channels[thread]["thread_metadata"].update(archived=archived, archive_timestamp=now)
        await self.gateway.dispatch("THREAD_UPDATE", self.channels[thread])

    async def delete_channel(self, channel):
        gone = self.channels.pop(channel)
        name = "THREAD_DELETE" if "thread_metadata" in gone else "CHANNEL_DELETE"
        await self.gateway.dispatch(name, gone)

    # Messages

    async def say(self, name, text, channel=None, reply_to=None, **fields):
        channel = channel or self.general
        message = payloads.message(self.new_id(), channel, self.users.get(name), text)
        named = set(re.findall(r"<@(\d+)>", text))
        if reply_to:
            named.add(self.messages[reply_to]["author"]["id"])
            message |= {"type": 19, "message_reference": self.reference(reply_to)}
        message["mentions"] = [user for user in self.users.values() if user["id"] in named]
        return (await self.create(message | fields))["id"]

    def reference(self, message, kind=0):
        channel = self.messages[message]["channel_id"]
        return {"type": kind, "channel_id": channel, "message_id": message}

    async def create(self, message):
        self.messages[message["id"]] = message
        self.channels[message["channel_id"]]["last_message_id"] = message["id"]
        await self.announce("MESSAGE_CREATE", message["channel_id"], message)
        return message

    async def update(self, message_id, **fields):
        message = self.messages[message_id]
        message.update(fields)
        await self.announce("MESSAGE_UPDATE", message["channel_id"], message)

    async def edit(self, message, text):
        now = discord.utils.utcnow().isoformat()
        await self.update(message, content=text, edited_timestamp=now)

    async def delete(self, *messages):
        channel = [self.messages.pop(each) for each in messages][0]["channel_id"]  # noqa: RUF015
        if len(messages) == 1:
            await self.announce("MESSAGE_DELETE", channel, {"id": messages[0]})
        else:
            await self.announce("MESSAGE_DELETE_BULK", channel, {"ids": messages})

    async def react(self, user, message, emoji, added=True):
        reaction = {"user_id": user, "message_id": message, "type": 0, "burst": False}
        name = "MESSAGE_REACTION_ADD" if added else "MESSAGE_REACTION_REMOVE"
        reaction["emoji"] = {"id": None, "name": emoji}
        await self.announce(name, self.messages[message]["channel_id"], reaction)

    # Interactions

    async def call(self, name, command, channel=None, typing=False):
        """Use a slash command, or with `typing` ask for its completions."""
        command, _, argument = command.partition(" ")
        entry = next(each for each in self.commands if each["name"] == command)
        data = {"id": entry["id"], "name": command, "type": 1}
        if argument:
            data["options"] = [{"name": entry["options"][0]["name"], "type": 3, "value": argument}]
            named = {user["id"]: user for user in self.users.values() if user["id"] in argument}
            data["resolved"] = {"users": named}
        return await self._interact(name, 4 if typing else 2, data, channel or self.general)

    async def open_menu(self, name, message):
        entry = next(each for each in self.commands if each["type"] == 3)
        data = {"id": entry["id"], "name": entry["name"], "type": 3, "target_id": message}
        return await self._interact(name, 2, data, self.messages[message]["channel_id"])

    async def press(self, name, message, label):
        buttons = [button for row in message["components"] for button in row["components"]]
        custom_id = next(button["custom_id"] for button in buttons if button["label"] == label)
        data = {"custom_id": custom_id, "component_type": 2}
        return await self._interact(name, 3, data, message["channel_id"], message=message)

    async def _interact(self, name, kind, data, channel, **fields):
        user, new = self.id_of(name), self.new_id()
        payload = fields | {
            "id": new,
            "application_id": self.bot["id"],
            "type": kind,
            "data": data,
            "token": f"interaction-token-{new}",
            "version": 1,
            "locale": self.locales.get(name, "en-US"),
            "channel": self.channels[channel],
            "attachment_size_limit": 10 * 2**20,
        }
        if "guild_id" in self.channels[channel]:
            member = self.members[user] | {"permissions": str(self.rights(user, channel).value)}
            payload |= {"guild_id": self.guild, "member": member}
        else:
            payload["user"] = self.users[name]
        self.interactions[payload["token"]] = interaction = Interaction(payload)
        await self.gateway.dispatch("INTERACTION_CREATE", payload)
        return interaction
