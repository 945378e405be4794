"""Sends and removes the bot's posts."""

import asyncio
import hashlib
import io
import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

import nio

from adapters.matrix.client import Client, Rejected
from adapters.matrix.encryption import share_room_key
from adapters.matrix.rendering import blanking, notices, picture, placement
from adapters.matrix.rooms import mark_encrypted
from adapters.matrix.settings import server_of
from adapters.matrix.translation import matrix_id_of
from adapters.platform import NoPrivateChannel, Refused, RetryLater, SendError
from engine.views import Image, Post

log = logging.getLogger(__name__)


class Poster:
    """Every write has a transaction id that is the same on a retry, so the server drops repeats."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def send(self, post: Post, replacing: Sequence[str] = ()) -> list[str]:
        if post.private_to:
            raise NoPrivateChannel("Matrix has no messages that only one member of a room sees")
        room = await self._room(matrix_id_of(post.room))
        contents = notices(post.view, via=server_of(self.client.user_id))
        if post.view.image:
            contents.append(await self._upload(post.view.image, room))
        parts: list[str] = []
        try:
            for index, content in enumerate(contents):
                content |= placement(post, first=index == 0)
                transaction = _transaction(post.room, post.key, *replacing, str(index))
                parts.append(await self._put(room, content, transaction))
        except Refused:
            # The caller never learns these ids, and so could not erase what they quote.
            with suppress(SendError):
                await self.retract(parts, post)
            raise
        return parts

    async def retract(self, parts: Sequence[str], post: Post) -> None:
        room_id = matrix_id_of(post.room)
        for part in parts:
            try:
                # Edits first: a server no longer lists them once their message is redacted.
                for edit in await self.client.replacements(room_id, part):
                    if edit["sender"] == self.client.user_id:
                        await self._redact(room_id, edit["event_id"])
                await self._redact(room_id, part)
            except Rejected as error:
                if error.status == 404:
                    continue
                room = await self._room(room_id)
                await self._put(room, blanking(part), _transaction("blank", part))
                log.warning("May not redact in %s: a post's text stays in its history", room_id)

    async def _room(self, room_id: str) -> nio.MatrixRoom:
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


def _transaction(*names: str) -> str:
    return hashlib.sha256("\n".join(names).encode()).hexdigest()
