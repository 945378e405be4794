"""A room on a real Synapse, whose members use unmodified nio clients."""

import asyncio
import itertools
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager

import nio
from nio.store import SqliteMemoryStore

from tests.adapters.matrix.synapse import homeserver

PASSWORD = "correct horse battery"
ENCRYPTION = {"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}
PATIENCE = 60  # seconds; only keeps a failure from hanging
_worlds = itertools.count()


def ok(response):
    assert not isinstance(response, nio.ErrorResponse), response
    return response


@asynccontextmanager
async def open_client(url, user=""):
    config = nio.AsyncClientConfig(store=SqliteMemoryStore, max_timeouts=2)
    client = nio.AsyncClient(url, user, config=config)
    try:
        yield client
    finally:
        await client.close()


@asynccontextmanager
async def open_world(tmp_path, encrypted=False):
    """New accounts and a new room. `tmp_path` is unused, as all worlds share one server."""
    url, number = await asyncio.to_thread(homeserver), next(_worlds)
    async with AsyncExitStack() as stack:
        # Registered without a device, so that the account has only those that the bot makes.
        async with open_client(url) as registrar:
            account = {"username": f"unbraid{number}", "password": PASSWORD, "inhibit_login": True}
            body = nio.Api.to_json({**account, "auth": {"type": "m.login.dummy"}})
            answer = await registrar.send("POST", "/_matrix/client/v3/register", body)
            bot = (await answer.json())["user_id"]
        clients = {}
        for name in ("ada", "ben", "cy"):
            clients[name] = client = await stack.enter_async_context(open_client(url))
            ok(await client.register(f"{name}{number}", PASSWORD))
            ok(await client.set_displayname(name))
        created = await clients["ada"].room_create(
            name="Workshop",
            preset=nio.RoomPreset.public_chat,
            initial_state=[ENCRYPTION] if encrypted else [],
        )
        for name in ("ben", "cy"):
            ok(await clients[name].join(ok(created).room_id))
        world = MatrixWorld(url, bot, clients, created.room_id, encrypted)
        await world.publish_keys()
        yield world


def _related(event, kind):
    relation = event.source["content"].get("m.relates_to", {})
    return relation["event_id"] if relation.get("rel_type") == kind else None


class MatrixWorld:
    def __init__(self, url, bot, clients, room_id, encrypted):
        self.bot = bot
        self.clients = clients
        self.room_id = room_id
        self.room = f"matrix:{room_id}"
        self.encrypted = encrypted
        self.environment = {
            "UNBRAID_MATRIX__HOMESERVER": url,
            "UNBRAID_MATRIX__USER": bot,
            "UNBRAID_MATRIX__PASSWORD": PASSWORD,
        }
        self._current = set()  # the members whose clients know the room as it is
        self._syncing = defaultdict(asyncio.Lock)
        self._answers = defaultdict(dict)
        self._filters = {}
        self._direct = {}  # each member's latest direct room
        self._private = defaultdict(dict)  # by member: the bot's texts there, by event id

    def id_of(self, member):
        return self.clients[member].user_id

    async def add_bot(self):
        ada = self.clients["ada"]
        ok(await ada.room_invite(self.room_id, self.bot))
        async with asyncio.timeout(PATIENCE):
            while await self.membership(self.room_id) != "join":  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        self.devices_changed()

    async def say(self, member, text, reply_to=None):
        content = {"msgtype": "m.text", "body": text}
        if reply_to:
            content["m.relates_to"] = {"m.in_reply_to": {"event_id": reply_to}}
        return await self.send(member, content)

    async def edit(self, member, message, text):
        """Returns the id of the edit itself."""
        content = {
            "msgtype": "m.text",
            "body": f"* {text}",
            "m.new_content": {"msgtype": "m.text", "body": text},
            "m.relates_to": {"rel_type": "m.replace", "event_id": message},
        }
        return await self.send(member, content)

    async def delete(self, member, message):
        ok(await self.clients[member].room_redact(self.room_id, message))

    async def ask(self, member, command, target=None):
        earlier = set(self._private[member])
        call = await self.say(member, f"!{command}", reply_to=target)
        return await self._answer(member, call, earlier)

    async def ask_directly(self, member, command):
        client, earlier = self.clients[member], set(self._private[member])
        if member not in self._direct:
            await self.open_direct_room(member)
        await self.catch_up(member)
        content = {"msgtype": "m.text", "body": f"!{command}"}
        ok(
            await client.room_send(
                self._direct[member], "m.room.message", content, ignore_unverified_devices=True
            )
        )
        return await self._answer(member, None, earlier)

    async def open_direct_room(self, member, encrypted=True):
        created = await self.clients[member].room_create(
            is_direct=True,
            invite=[self.bot],
            preset=nio.RoomPreset.trusted_private_chat,
            initial_state=[ENCRYPTION] if encrypted else [],
        )
        self._direct[member] = ok(created).room_id
        await self.catch_up(member)
        return created.room_id

    async def remove(self, member):
        ok(await self.clients[member].room_leave(self.room_id))

    async def private_posts(self, member):
        await self.catch_up(member)  # which accepts any invitation
        await self.catch_up(member)
        return list(self._private[member].values())

    async def _answer(self, member, call, earlier):
        """The reply to the call, or else a private post that is not among the earlier ones."""
        if member not in self._filters:
            only_the_bot = {"timeline": {"senders": [self.bot], "limit": 100}}
            uploaded = await self.clients[member].upload_filter(room=only_the_bot)
            self._filters[member] = ok(uploaded).filter_id
        async with asyncio.timeout(PATIENCE):
            while True:
                async with self._syncing[member]:
                    if call and call in self._answers[member]:
                        return self._answers[member][call]
                    for event_id, text in self._private[member].items():
                        if event_id not in earlier:
                            return text
                    await self._sync(member, timeout=5000, sync_filter=self._filters[member])

    async def posts(self):
        return list((await self._shown()).values())

    async def allow_threads(self):
        """Whoever may post may start one."""

    async def threads(self):
        roots = {_related(event, "m.replace") for event in await self.bot_events()}
        return {root: name for root, name in (await self._shown()).items() if root in roots}

    async def posts_in(self, lane):
        return [each.body for each in await self.bot_events() if _related(each, "m.thread") == lane]

    async def say_in(self, lane, member, text):
        relation = {"rel_type": "m.thread", "event_id": lane}
        return await self.send(
            member, {"msgtype": "m.text", "body": text, "m.relates_to": relation}
        )

    async def _shown(self):
        shown = {}
        for event in await self.bot_events():
            content = event.source["content"]
            if "m.new_content" in content:
                if (original := content["m.relates_to"]["event_id"]) in shown:
                    shown[original] = content["m.new_content"]["body"]
            elif isinstance(event, nio.MegolmEvent):
                shown[event.event_id] = "(unable to decrypt)"
            elif "body" in content:
                shown[event.event_id] = content["body"]
        return shown

    async def bot_events(self, member="ada"):
        """All that the bot has sent, oldest first, decrypted as far as the member can."""
        await self.catch_up(member)
        events, start = [], None
        while True:
            page = await self.clients[member].room_messages(
                self.room_id, start, limit=100, message_filter={"senders": [self.bot]}
            )
            events += ok(page).chunk
            if not (start := page.end):
                return events[::-1]

    async def send(self, member, content, event_type="m.room.message"):
        if member not in self._current:
            await self.catch_up(member)
        sent = await self.clients[member].room_send(
            self.room_id, event_type, content, ignore_unverified_devices=True
        )
        return ok(sent).event_id

    async def set_state(self, event_type, content):
        return ok(await self.clients["ada"].room_put_state(self.room_id, event_type, content))

    async def membership(self, room_id):
        state = await self.clients["ada"].room_get_state_event(room_id, "m.room.member", self.bot)
        return ok(state).content["membership"]

    async def publish_keys(self):
        for client in self.clients.values():
            if client.should_upload_keys:
                ok(await client.keys_upload())

    def devices_changed(self):
        """Makes each member's client look at the room again before it next sends."""
        self._current.clear()

    async def catch_up(self, member):
        async with self._syncing[member]:
            await self._sync(member)
            self._current.add(member)

    async def _follow_direct_rooms(self, member, rooms):
        for room_id, invitation in rooms.invite.items():
            if any(event.sender == self.bot for event in invitation.invite_state):
                ok(await self.clients[member].join(room_id))
                self._direct[member] = room_id
        update = rooms.join.get(self._direct.get(member))
        for event in update.timeline.events if update else ():
            if isinstance(event, nio.RedactionEvent):
                self._private[member].pop(event.redacts, None)
            elif isinstance(event, nio.RoomMessage | nio.MegolmEvent) and event.sender == self.bot:
                self._private[member][event.event_id] = getattr(
                    event, "body", "(unable to decrypt)"
                )

    async def _sync(self, member, **options):
        client = self.clients[member]
        rooms = ok(await client.sync(**options)).rooms
        if client.should_query_keys:
            ok(await client.keys_query())
        await self._follow_direct_rooms(member, rooms)
        update = rooms.join.get(self.room_id)
        for event in update.timeline.events if update else ():
            if isinstance(event, nio.RoomMessageNotice) and event.sender == self.bot:
                relation = event.source["content"].get("m.relates_to", {})
                call = relation.get("m.in_reply_to", {}).get("event_id")
                self._answers[member].setdefault(call, event.body)
