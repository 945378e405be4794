"""Sends and removes the bot's posts."""

import asyncio
import hashlib
import io
import secrets
import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any
from weakref import WeakValueDictionary

import nio
import orjson

from adapters.matrix.client import Client, Rejected
from adapters.matrix.encryption import share_room_key
from adapters.matrix.rendering import blanking, editing, notices, picture, placement
from adapters.matrix.rooms import mark_encrypted
from adapters.matrix.settings import server_of
from adapters.matrix.translation import matrix_id_of, text_at
from adapters.platform import MaybeSent, Refused, RetryLater, SendError
from engine.views import Image, Post, PostKind

# Posted anew after this long, an answer would only puzzle the room.
WORTH_REPEATING = timedelta(hours=1)
_PAGE, _MOST_PAGES = 100, 20  # of the bot's own events, searched for a lost post
_CLOCK_ERROR = timedelta(minutes=5)


class Poster:
    """Every write is idempotent: its transaction id is the same on a retry."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def send(self, post: Post, replacing: Sequence[str] = ()) -> list[str]:
        """To `post.room`, which for a private post `DirectPoster` has made the direct room."""
        room = await self.room(matrix_id_of(post.room))
        contents = notices(post.view, via=server_of(self.client.user_id))
        if post.view.image:
            contents.append(await self._upload(post.view.image, room))
        parts: list[str] = []
        try:
            for index, content in enumerate(contents):
                content |= placement(post, first=index == 0)
                if index == 0 and _should_notify(post):
                    content["msgtype"] = "m.text"  # clients do not notify of a notice
                transaction = _prefix(post) + _transaction(*replacing, str(index))[:32]
                parts.append(await self._put(room, content, transaction))
        except Refused:
            # The caller never learns these ids, and so could not erase what they quote.
            try:
                await self.retract(parts, post)
            except SendError as error:
                raise MaybeSent(f"a part of the post remains: {error}") from None
            raise
        return parts

    async def edit(self, parts: Sequence[str], post: Post) -> list[str]:
        """A Matrix edit leaves the first text for anyone to read, so the post is made anew."""
        again = not post.redacted or await self._may_repeat(parts[0], post)
        await self.retract(parts, post)
        return await self.send(post, replacing=parts) if again else []

    async def find_sent(self, post: Post, since: datetime) -> list[str]:
        """The server shows each event's transaction id to the device that sent it."""
        own = orjson.dumps({"senders": [self.client.user_id]}).decode()
        query: dict[str, Any] = {"dir": "b", "limit": _PAGE, "filter": own}
        path, oldest = ("rooms", matrix_id_of(post.room), "messages"), since - _CLOCK_ERROR
        found = []
        for _ in range(_MOST_PAGES):
            page = await self.client.request("GET", *path, query=query)
            for event in page["chunk"]:
                transaction = text_at(event.get("unsigned"), "transaction_id")
                if event["content"] and transaction.startswith(_prefix(post)):
                    found.append(event["event_id"])
            if not page["chunk"] or "end" not in page or _seconds(event) < oldest.timestamp():
                break
            query["from"] = page["end"]
        return found[::-1]

    async def retract(self, parts: Sequence[str], post: Post) -> None:
        room_id = matrix_id_of(post.room)
        refusal = None
        for part in parts:
            edits = []
            try:
                # Edits first: a server no longer lists them once their message is redacted.
                replacements = await self.client.replacements(room_id, part)
                edits = [each for each in replacements if each["sender"] == self.client.user_id]
                for edit in edits:
                    await self._redact(room_id, edit["event_id"])
                await self._redact(room_id, part)
            except Rejected as error:
                if error.status == 404 and room_id in self.client.rooms:
                    continue
                refusal = error
                if not edits:  # an earlier attempt has not blanked it already
                    room = await self.room(room_id)
                    blank = blanking(part, post.view.language)
                    await self._put(room, blank, _transaction("blank", part))
        if refusal:
            raise Refused(f"a post is blanked, but its text stays in the edit history: {refusal}")

    async def overwrite(self, part: str, post: Post, since: datetime) -> None:
        """Show a short view as an edit of `part`, and redact the edits made since that time."""
        room = await self.room(matrix_id_of(post.room))
        # A server no longer lists the edits of a message that a moderator has redacted.
        earlier = set(await self.find_sent(post, since))
        listed = await self.client.replacements(room.room_id, part)
        earlier |= {each["event_id"] for each in listed if each["sender"] == self.client.user_id}
        [content] = notices(post.view, via=server_of(self.client.user_id))
        await self._put(room, editing(part, content), _prefix(post) + secrets.token_hex(16))
        for edit in sorted(earlier):
            await self._redact(room.room_id, edit)

    async def _may_repeat(self, part: str, post: Post) -> bool:
        """False if a newcomer, who could not read the first post, would read a second one."""
        room_id = matrix_id_of(post.room)
        first = await self.client.request("GET", "rooms", room_id, "event", part)
        old = time.time() - _seconds(first) > WORTH_REPEATING.total_seconds()
        if old and post.kind is not PostKind.DIGEST:
            return False
        if not first["content"] and _redactor(first) != self.client.user_id:
            return False  # a moderator removed it
        if post.private_to:
            return True  # its direct room has no newcomers
        state = await self.client.request("GET", "rooms", room_id, "state")
        settings = {event["type"]: event for event in state if event["state_key"] == ""}
        rule = settings.get("m.room.history_visibility")
        shared = text_at(rule, "content", "history_visibility") in ("shared", "world_readable")
        if shared and _seconds(rule) < _seconds(first) and "m.room.encryption" not in settings:
            return True
        return not any(
            event["type"] == "m.room.member"
            and text_at(event["content"], "membership") in ("join", "invite")
            and _seconds(event) > _seconds(first)
            for event in state
        )

    async def room(self, room_id: str) -> nio.MatrixRoom:
        room = self.client.rooms.get(room_id)
        if room is None:
            raise Refused("the bot is not in this Matrix room")
        # The sync may lag behind a room that has just turned encryption on.
        if not room.encrypted:
            encryption = await self.client.state_content(room_id, "m.room.encryption")
            if encryption is not None:
                mark_encrypted(self.client, room)
        return room

    async def _put(self, room: nio.MatrixRoom, content: dict[str, Any], transaction: str) -> str:
        async with self._turns.setdefault(room.room_id, asyncio.Lock()):
            if room.encrypted:
                if self.client.olm is None:  # nio would send plaintext without a word
                    raise Refused("the room is encrypted and the bot's keys are not loaded")
                await share_room_key(self.client, room)
            try:
                sent = await self.client.room_send(
                    room.room_id, "m.room.message", content, transaction
                )
            except nio.LocalProtocolError:
                raise RetryLater("the Matrix room changed during the send") from None
        return str(sent.event_id)

    async def _upload(self, image: Image, room: nio.MatrixRoom) -> dict[str, Any]:
        uploaded, keys = await self.client.upload(
            io.BytesIO(image.png), "image/png", encrypt=room.encrypted, filesize=len(image.png)
        )
        return picture(image, uploaded.content_uri, keys)

    async def _redact(self, room_id: str, event_id: str) -> None:
        await self.client.room_redact(room_id, event_id, tx_id=_transaction("redact", event_id))


def _should_notify(post: Post) -> bool:
    """A subscriber does not know that a post is coming."""
    return post.private_to is not None and post.kind is not PostKind.REPLY and not post.redacted


def _seconds(event: Any) -> float:
    return float(event["origin_server_ts"] / 1000)


def _redactor(event: Any) -> str:
    return text_at(event.get("unsigned", {}).get("redacted_because"), "sender")


def _prefix(post: Post) -> str:
    """How the transaction ids of all the post's parts and versions begin."""
    return _transaction(post.room, post.key)[:32]


def _transaction(*names: str) -> str:
    return hashlib.sha256("\n".join(names).encode()).hexdigest()
