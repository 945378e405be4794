"""The stand-in's REST routes, with Discord's limits and error codes."""

import re

from tests.adapters.discord import payloads
from tests.adapters.discord.payloads import EPHEMERAL, LOADING, SUPPRESS_EMBEDS

ROUTES = []
WEBHOOK = "/webhooks/{webhook_id}/{webhook_token}"
MESSAGES = "/channels/{channel_id}/messages"


class ApiError(Exception):
    def __init__(self, status, code):
        self.status, self.code = status, code


def require(condition, status, code):
    if not condition:
        raise ApiError(status, code)
    return condition


def route(method, path):
    def register(handler):
        ROUTES.append((method, path, handler))
        return handler

    return register


class Routes:
    def __init__(self, server):
        self.server = server
        self.nonces = {}

    @route("GET", "/users/@me")
    async def me(self):
        return self.server.bot | {"mfa_enabled": False, "locale": "en-US"}

    @route("GET", "/oauth2/applications/@me")
    async def application(self):
        server = self.server
        flags, endpoint = server.application_flags, server.interactions_endpoint
        return payloads.application(server.bot, server.users["ada"], flags, endpoint)

    @route("GET", "/gateway/bot")
    async def gateway(self):
        gateway = self.server.gateway
        limit = {"max_concurrency": 1, "total": 1000, "reset_after": 3_600_000}
        limit["remaining"] = gateway.sessions_left
        url = self.server.gateway_url
        return {"url": url, "shards": gateway.shards, "session_start_limit": limit}

    @route("GET", "/users/@me/guilds")
    async def guilds(self, limit, with_counts):
        server = self.server
        guild = {"id": server.guild, "name": "Makers", "owner": False, "features": []}
        guild["permissions"] = str(server.rights(server.bot["id"]).value)
        return [guild | payloads.nulls("icon banner")] if server.joined else []

    @route("PUT", "/applications/{application_id}/commands")
    async def set_commands(self, application_id, body):
        self.server.commands = []
        for command in body:
            for entry in [command, *command.get("options", ())] if command["type"] == 1 else ():
                require(re.fullmatch(r"[-_a-z0-9]{1,32}", entry["name"]), 400, 50035)
                descriptions = (entry["description"], *entry["description_localizations"].values())
                require(all(1 <= len(text) <= 100 for text in descriptions), 400, 50035)
            names = command.get("name_localizations", {}).values()
            require(all(1 <= len(name) <= 32 for name in names), 400, 50035)
            rights = command.get("default_member_permissions")
            added = {"id": self.server.new_id(), "application_id": application_id, "version": "1"}
            added["default_member_permissions"] = rights and str(rights)
            self.server.commands.append({"description": ""} | command | added)
        return self.server.commands

    @route("GET", "/guilds/{guild_id}/members/{user_id}")
    async def member(self, guild_id, user_id):
        return require(self.server.members.get(user_id), 404, 10007)

    @route("GET", "/guilds/{guild_id}/audit-logs")
    async def audit_log(self, guild_id, limit, after, action_type):
        require(self.server.rights(self.server.bot["id"]).view_audit_log, 403, 50013)
        entries = [
            entry
            for entry in self.server.audit_log
            if int(entry["id"]) > int(after) and entry["action_type"] == int(action_type)
        ]
        others = ("users", "integrations", "webhooks", "guild_scheduled_events", "threads")
        others += ("application_commands", "auto_moderation_rules")
        return {"audit_log_entries": entries[: int(limit)]} | {name: [] for name in others}

    @route("POST", "/users/@me/channels")
    async def open_direct_channel(self, body):
        return self.server.channels[self.server.direct_channel(body["recipient_id"])]

    @route("GET", "/channels/{channel_id}")
    async def channel(self, channel_id):
        channel = require(self.server.channels.get(channel_id), 404, 10003)
        require(self._rights(channel_id).view_channel, 403, 50001)
        return channel

    @route("PATCH", "/channels/{channel_id}")
    async def change_thread(self, channel_id, body):
        await self.server.archive(channel_id, body["archived"])
        if "name" in body:
            require(1 <= len(body["name"]) <= 100, 400, 50035)
            await self.server.rename(channel_id, body["name"])
        return await self.channel(channel_id)

    @route("POST", MESSAGES + "/{message_id}/threads")
    async def start_thread(self, channel_id, message_id, body):
        server = self.server
        await self._message_in(channel_id, message_id)
        require(self._rights(channel_id).create_public_threads, 403, 50013)
        require(message_id not in server.channels, 400, 160004)
        await server.add_thread(
            channel_id, on=message_id, name=body["name"], owner=server.bot["id"]
        )
        notice = {"type": 18, "content": body["name"]}
        notice["message_reference"] = {"type": 0, "channel_id": message_id}
        await server.create(self._blank(channel_id, 0) | notice)
        return server.channels[message_id]

    @route("GET", "/channels/{channel_id}/thread-members/{user_id}")
    async def thread_member(self, channel_id, user_id):
        require(user_id in self.server.thread_members[channel_id], 404, 10007)
        return {"id": channel_id, "user_id": user_id, "join_timestamp": payloads.EPOCH, "flags": 0}

    @route("GET", "/channels/{channel_id}/threads/archived/public")
    async def archived_threads(self, channel_id, limit):
        threads = [
            each
            for each in self.server.channels.values()
            if each["type"] == payloads.PUBLIC_THREAD and each["parent_id"] == channel_id
            if each["thread_metadata"]["archived"]
        ]
        threads.sort(key=lambda each: each["thread_metadata"]["archive_timestamp"], reverse=True)
        return {"threads": threads, "members": [], "has_more": False}

    @route("GET", MESSAGES)
    async def history(self, channel_id, limit, after=None, before=None):
        require((await self.channel(channel_id))["type"] != payloads.FORUM, 400, 50024)
        require(1 <= int(limit) <= 100, 400, 50035)
        if not self._rights(channel_id).read_message_history:
            return []
        found = self.server.history(channel_id)
        found = [m for m in found if int(after or 0) < int(m["id"]) < int(before or 2**64)]
        return (found[: int(limit)] if after else found[-int(limit) :])[::-1]

    @route("GET", MESSAGES + "/{message_id}")
    async def message(self, channel_id, message_id):
        require(self._rights(channel_id).read_message_history, 403, 50001)
        return await self._message_in(channel_id, message_id)

    @route("POST", MESSAGES)
    async def send(self, channel_id, body):
        channel, rights = await self.channel(channel_id), self._rights(channel_id)
        if channel["type"] == payloads.DIRECT:
            recipient = channel["recipients"][0]["id"]
            require(recipient not in self.server.closed_to_direct_messages, 403, 50007)
        require(rights.send_messages, 403, 50013)
        if body.get("enforce_nonce") and body["nonce"] in self.nonces:
            return self.nonces[body["nonce"]]
        require(len(body.get("nonce", "")) <= 25, 400, 50035)
        message = self._blank(channel_id, body["flags"] & SUPPRESS_EMBEDS)
        if reference := body.get("message_reference"):
            require(rights.read_message_history, 400, 160002)
            if reference["message_id"] in self.server.messages:
                message["message_reference"] = self.server.reference(reference["message_id"])
                message["type"] = 19
            else:
                require(reference.get("fail_if_not_exists") is False, 400, 50035)
        self._write(message, body)
        self.nonces[body.get("nonce")] = message
        return await self.server.create(message)

    @route("PATCH", MESSAGES + "/{message_id}")
    async def edit(self, channel_id, message_id, body):
        message = await self._message_in(channel_id, message_id)
        metadata = self.server.channels[channel_id].get("thread_metadata", {})
        require(not metadata.get("archived"), 400, 50083)
        require(message["author"] is self.server.bot, 403, 50005)
        return await self._rewrite(message, body)

    @route("DELETE", MESSAGES + "/{message_id}")
    async def delete(self, channel_id, message_id):
        await self._message_in(channel_id, message_id)
        await self.server.delete(message_id)

    @route("POST", "/interactions/{interaction_id}/{interaction_token}/callback")
    async def acknowledge(self, interaction_id, interaction_token, body, with_response):
        call = self.server.interactions[interaction_token]
        require(not call.expired, 404, 10062)
        require(call.callback is None, 400, 40060)
        if body["type"] == 5:
            message = self._blank_answer(call, LOADING | body.get("data", {}).get("flags", 0))
            call.original = (await self.server.create(message))["id"]
        elif body["type"] == 6:
            call.original = call.payload["message"]["id"]
        call.callback = body
        return {"interaction": {"id": interaction_id, "type": call.payload["type"]}}

    @route("POST", WEBHOOK)
    async def follow_up(self, webhook_id, webhook_token, body):
        call = self._call(webhook_token)
        if self.server.messages.get(call.original, {}).get("flags", 0) & LOADING:
            # As on Discord, this fills the deferred message and keeps that one's audience.
            return await self.edit_answer(webhook_id, webhook_token, "@original", body)
        message = self._blank_answer(call, body["flags"])
        self._write(message, body)
        return self._answered(call, await self.server.create(message))

    @route("GET", WEBHOOK + "/messages/{message_id}")
    async def answer(self, webhook_id, webhook_token, message_id):
        call = self._call(webhook_token)
        own = [call.original, *(each["id"] for each in call.answers)]
        message_id = call.original if message_id == "@original" else message_id
        return require(message_id in own and self.server.messages.get(message_id), 404, 10008)

    @route("PATCH", WEBHOOK + "/messages/{message_id}")
    async def edit_answer(self, webhook_id, webhook_token, message_id, body):
        message = await self.answer(webhook_id, webhook_token, message_id)
        return self._answered(self._call(webhook_token), await self._rewrite(message, body))

    @route("DELETE", WEBHOOK + "/messages/{message_id}")
    async def delete_answer(self, webhook_id, webhook_token, message_id):
        await self.server.delete((await self.answer(webhook_id, webhook_token, message_id))["id"])

    def _rights(self, channel):
        return self.server.rights(self.server.bot["id"], channel)

    def _call(self, token):
        call = self.server.interactions[token]
        require(call.callback, 404, 10015)
        require(not call.expired, 401, 50027)
        return call

    def _answered(self, call, message):
        # A lone ellipsis is the bot withdrawing its placeholder.
        if message["content"] != "…":
            call.answers.append(message)
            call.answered.set()
        return message

    async def _message_in(self, channel, message_id):
        await self.channel(channel)
        found = [each for each in self.server.history(channel) if each["id"] == message_id]
        return require(found, 404, 10008)[0]

    def _blank(self, channel, flags):
        message = payloads.message(self.server.new_id(), channel, self.server.bot, "")
        return message | {"flags": flags}

    def _blank_answer(self, call, flags):
        caller = call.payload.get("member", call.payload)["user"]
        metadata = {"id": call.id, "type": 2, "user": caller, "authorizing_integration_owners": {}}
        hook = {"webhook_id": self.server.bot["id"], "interaction_metadata": metadata}
        return self._blank(call.payload["channel"]["id"], flags) | hook

    async def _rewrite(self, message, body):
        self._write(message, body)
        message["flags"] = message["flags"] & EPHEMERAL | body.get("flags", 0) & SUPPRESS_EMBEDS
        await self.server.edit(message["id"], message["content"])
        return message

    def _write(self, message, body):
        content, rows = body["content"].strip(), body.get("components", message["components"])
        buttons = [button for row in rows for button in row["components"]]
        require(content or body.get("attachments"), 400, 50006)
        require(len(content.encode("utf-16-le")) <= 4000, 400, 50035)
        require(len(rows) <= 5 and all(len(row["components"]) <= 5 for row in rows), 400, 50035)
        require(len({button["custom_id"] for button in buttons}) == len(buttons), 400, 50035)
        for button in buttons:
            require(len(button["custom_id"]) <= 100 and len(button["label"]) <= 80, 400, 50035)
        for number, component in enumerate([*rows, *buttons], 1):
            component["id"] = number
        message.update(content=content, components=rows)
        if "attachments" in body:
            message["attachments"] = [
                payloads.attachment(self.server.new_id(), each["filename"], each["size"])
                for each in body["attachments"]
            ]
        in_server = "guild_id" in self.server.channels[message["channel_id"]]
        if in_server and not message["flags"] & EPHEMERAL:
            self.server.ever_public.append(content)
