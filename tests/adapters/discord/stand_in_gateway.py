"""The stand-in's gateway: sessions, heartbeats, and the replay of events on resuming."""

import json
from dataclasses import dataclass, field

import discord
from aiohttp import web

from tests.adapters.discord import payloads

NEEDS_INTENT = {
    "MESSAGE_REACTION": "guild_reactions",
    "MESSAGE": "guild_messages",
    "GUILD_BAN": "moderation",
}


@dataclass
class Session:
    shard: list
    intents: discord.Intents
    socket: web.WebSocketResponse | None
    sent: list = field(default_factory=list)

    def serves(self, guild):
        return (int(guild or 0) >> 22) % self.shard[1] == self.shard[0]

    async def dispatch(self, name, data):
        needed = next((v for prefix, v in NEEDS_INTENT.items() if name.startswith(prefix)), None)
        if needed == "guild_messages" and "guild_id" not in data:
            needed = "dm_messages"
        if needed and not getattr(self.intents, needed):
            return
        if "content" in data and not self.intents.message_content:
            data = data | {"content": ""}
        self.sent.append(json.dumps({"op": 0, "t": name, "s": len(self.sent) + 1, "d": data}))
        if self.socket is not None and not self.socket.closed:
            await self.socket.send_str(self.sent[-1])


class StandInGateway:
    def __init__(self, server):
        self.server = server
        self.sessions = {}
        self.identified = 0
        self.resumed = 0
        self.shards = 1
        self.sessions_left = 1000
        self.sockets = set()

    @property
    def connected(self):
        live = [each for each in self.sessions.values() if each.socket is not None]
        return len(live) >= self.shards

    async def dispatch(self, name, data):
        guild = data.get("guild_id", data.get("id") if name.startswith("GUILD") else None)
        if guild and not self.server.joined and name != "GUILD_DELETE":
            return
        for session in list(self.sessions.values()):
            if session.serves(guild):
                await session.dispatch(name, data)

    async def hang_up(self, code=4000, forget=False):
        """Cut the connection. A forgotten session cannot be resumed, so its events are lost."""
        for session in self.sessions.values():
            session.socket = None
        if forget:
            self.sessions.clear()
        for socket in list(self.sockets):
            await socket.close(code=code)

    async def serve(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self.sockets.add(socket)
        try:
            await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
            async for frame in socket:
                await self._receive(socket, **frame.json())
        except ConnectionError:
            pass
        finally:
            self.sockets.discard(socket)
            for session in self.sessions.values():
                if session.socket is socket:
                    session.socket = None
        return socket

    async def _receive(self, socket, op, d):
        if op == 1:
            await socket.send_json({"op": 11})
        elif d["token"] != self.server.token:
            await socket.close(code=4004)
        elif op == 2:
            await self._identify(socket, d)
        elif op == 6:
            await self._resume(socket, d)

    async def _identify(self, socket, request):
        server = self.server
        intents = discord.Intents._from_value(request["intents"])
        allowed = server.application_flags & payloads.MESSAGE_CONTENT_ALLOWED
        if intents.members or intents.presences or (intents.message_content and not allowed):
            await socket.close(code=4014)
            return
        self.identified += 1
        session = Session(request["shard"], intents, socket)
        self.sessions[str(self.identified)] = session
        here = server.joined and session.serves(server.guild)
        ready = {
            "user": server.bot,
            "guilds": [{"id": server.guild, "unavailable": True}] if here else [],
            "session_id": str(self.identified),
            "resume_gateway_url": server.gateway_url,
            "shard": session.shard,
        }
        await session.dispatch("READY", ready)
        if here:
            await session.dispatch("GUILD_CREATE", server.guild_payload() | {"unavailable": False})

    async def _resume(self, socket, request):
        session = self.sessions.get(request["session_id"])
        if session is None:
            await socket.send_json({"op": 9, "d": False})
            return
        self.resumed += 1
        for frame in session.sent[request["seq"] :]:
            await socket.send_str(frame)
        session.socket = socket
        await session.dispatch("RESUMED", {})
