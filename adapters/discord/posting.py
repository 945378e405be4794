"""Sends, edits and removes the bot's posts, by whichever route suits their audience.

Sending and editing use discord.py's undocumented `client.http`. Its public `send` and `create_dm`
write ids as numbers, against Discord's schema, and its public `edit` cannot turn off link previews.
"""

import hashlib
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, cast

import discord
from cachetools import FIFOCache

from adapters.discord import ids
from adapters.discord.calls import Call, Calls
from adapters.discord.rendering import Part, render
from adapters.discord.transport import (
    INVALID_WEBHOOK_TOKEN,
    REPLY_NEEDS_HISTORY,
    THREAD_ARCHIVED,
    UNKNOWN_CHANNEL,
    UNKNOWN_MESSAGE,
    UNKNOWN_WEBHOOK,
    Rejected,
    Rest,
)
from adapters.platform import MaybeSent, NoPrivateChannel, Refused, SendError
from engine.views import Post

_CALL_IS_OVER = (UNKNOWN_WEBHOOK, INVALID_WEBHOOK_TOKEN)
_SEARCHED = 1000  # messages of a channel's history, for a lost post
_CLOCK_ERROR = timedelta(seconds=5)


@dataclass
class _Progress:
    """The new messages that a post has made so far, so that a retry goes on after them."""

    seed: str
    posted: list[str] = field(default_factory=list)

    def next_nonce(self) -> str:
        """The idempotency key: for a few minutes, a repeat returns the earlier message."""
        return hashlib.sha256(f"{self.seed}/{len(self.posted)}".encode()).hexdigest()[:25]


class Poster:
    def __init__(self, rest: Rest, calls: Calls) -> None:
        self._rest = rest
        self._calls = calls
        self._sends: FIFOCache[str, _Progress] = FIFOCache(5000)
        self._edits: FIFOCache[tuple[str, ...], _Progress] = FIFOCache(1000)
        self.deleted: FIFOCache[int, None] = FIFOCache(5000)  # messages that the bot itself removed

    async def send(self, post: Post) -> list[str]:
        progress = self._sends.setdefault(post.key, _Progress(post.key))
        try:
            for part in render(post)[len(progress.posted) :]:
                reply_to = None if progress.posted else post.in_reply_to
                nonce = progress.next_nonce()
                progress.posted.append(await self._add(part, post, nonce, reply_to))
        except Refused:
            # The bot never learns these ids, so it could not erase what they quote later.
            self._sends.pop(post.key, None)
            try:
                await self.retract(progress.posted, post)
            except SendError as error:
                raise MaybeSent(f"a part of the post remains: {error}") from None
            raise
        # A repeated nonce brings back the message of an earlier attempt, with the text it had then.
        return await self.edit(progress.posted, post) if post.redacted else list(progress.posted)

    async def edit(self, posted: Sequence[str], post: Post) -> list[str]:
        if post.private_to and any(each.isdecimal() for each in posted):
            raise Refused("a private view cannot replace a public post")
        # A fresh seed, as paging back and forth would repeat the nonce of a deleted part.
        progress = self._edits.setdefault(tuple(posted), _Progress(secrets.token_hex(8)))
        parts = render(post)
        kept: list[str] = []
        for each in [*posted, *progress.posted]:
            part = parts[len(kept)] if len(kept) < len(parts) else None
            if await self._change(each, part, post) and part:
                kept.append(each)
        if post.redacted:
            # A new message would show old talk to newcomers, and bring back a deleted post.
            self._edits.pop(tuple(posted), None)
            return kept
        if not kept:
            raise Refused("the post is gone, or can no longer be changed")
        for part in parts[len(kept) :]:
            kept.append(await self._extend(kept[-1], part, post, progress.next_nonce()))
            progress.posted.append(kept[-1])
        self._edits.pop(tuple(posted), None)
        return kept

    async def retract(self, posted: Sequence[str], post: Post) -> None:
        for each in posted:
            await self._change(each, None, post)

    async def find_sent(self, post: Post, since: datetime) -> list[str]:
        """History shows no nonces, so any message of the bot's that is no other reply may match."""
        progress = self._sends.get(post.key)
        found = list(progress.posted) if progress else []
        reader = post.private_to or _private_caller(post)
        if reader and not reader.isdecimal():
            return found
        # An ephemeral message is in no history, and a channel that is closed to the bot has none.
        with suppress(Rejected):
            async with self._rest.client() as client:
                direct, channel = None, ids.address(post.room, post.lane)[1]
                if reader:
                    direct = channel = int((await client.http.start_private_message(reader))["id"])
                history = client.get_partial_messageable(channel).history
                async for message in history(limit=_SEARCHED, after=since - _CLOCK_ERROR):
                    if _may_show(message, post, client.user):
                        found.append(ids.part_id(message.id, direct_channel=direct))
        return list(dict.fromkeys(found))

    async def _add(self, part: Part, post: Post, nonce: str, reply_to: str | None = None) -> str:
        call = _call(post)
        _, channel = ids.address(post.room, post.lane)
        if post.private_to and post.in_direct_chat and not (call and call.pressed):
            posted = await self._add_direct(part, post.private_to, nonce)
            if call:
                await self._calls.dismiss(call)
            return posted
        if call and post.private_to in (None, call.member):
            try:
                return await self._calls.answer(call, part, channel, private=bool(post.private_to))
            except Rejected as error:
                if error.code not in (*_CALL_IS_OVER, UNKNOWN_MESSAGE):
                    raise
        if reader := post.private_to or _private_caller(post):
            return await self._add_direct(part, reader, nonce)
        # What a post with a handle answers is an interaction, not a message.
        return await self._add_public(part, channel, nonce, None if post.handle else reply_to)

    async def _extend(self, last: str, part: Part, post: Post, nonce: str) -> str:
        """Add a part that has the same audience as the one before it."""
        if direct := ids.direct_channel_of(last):
            return ids.part_id(await self._create(part, direct, nonce), direct_channel=direct)
        if ids.is_ephemeral(last):
            call = self._calls.owner(last, _call(post))
            if call is None:
                raise Refused("the post can no longer be changed")
            _, channel = ids.address(post.room, post.lane)
            return await self._calls.answer(call, part, channel, private=True)
        public = replace(post, handle=None) if _private_caller(post) else post
        return await self._add(part, public, nonce)

    async def _add_direct(self, part: Part, member: str, nonce: str) -> str:
        if not member.isdecimal():
            raise NoPrivateChannel("a bridged author has no direct messages")
        try:
            async with self._rest.client() as client:
                direct = int((await client.http.start_private_message(member))["id"])
            return ids.part_id(await self._create(part, direct, nonce), direct_channel=direct)
        except Rejected as error:
            raise NoPrivateChannel(str(error)) from None

    async def _add_public(self, part: Part, channel: int, nonce: str, reply_to: str | None) -> str:
        if reply_to and ids.snowflake(reply_to, channel):
            reference = {"message_id": reply_to, "fail_if_not_exists": False}
            try:
                return str(await self._create(part, channel, nonce, message_reference=reference))
            except Rejected as error:
                if error.code != REPLY_NEEDS_HISTORY:
                    raise
        return str(await self._create(part, channel, nonce))

    async def _create(self, part: Part, channel: int, nonce: str, **extras: Any) -> int:
        async with self._rest.client() as client:
            body = part.body(nonce=nonce, **extras)
            return int((await client.http.send_message(channel, params=body))["id"])

    async def _change(self, posted: str, part: Part | None, post: Post) -> bool:
        """Replace or delete a part. False if it is gone, or is ephemeral and out of reach."""
        if part is None:
            self.deleted[ids.message_of(posted)] = None
        if call := self._calls.owner(posted, _call(post)):
            # If the interaction's token is refused, the bot's own rights may still be enough.
            with suppress(Rejected):
                await self._calls.change(call, posted, part)
                return True
        if ids.is_ephemeral(posted):
            return False
        channel = ids.direct_channel_of(posted) or ids.address(post.room, post.lane)[1]
        try:
            await self._change_in(channel, ids.message_of(posted), part)
        except Rejected as error:
            if error.code in (UNKNOWN_MESSAGE, UNKNOWN_CHANNEL):
                return False
            if error.code != THREAD_ARCHIVED:
                raise
            async with self._rest.client() as client:
                thread = await client.fetch_channel(channel)
                await cast(discord.Thread, thread).edit(archived=False)
            await self._change_in(channel, ids.message_of(posted), part)
        return True

    async def _change_in(self, channel: int, message: int, part: Part | None) -> None:
        async with self._rest.client() as client:
            if part is None:
                await client.get_partial_messageable(channel).get_partial_message(message).delete()
            else:
                await client.http.edit_message(channel, message, params=part.body())


def _may_show(message: discord.Message, post: Post, bot: discord.ClientUser | None) -> bool:
    if bot is None or message.author.id != bot.id:
        return False
    if interaction := message.interaction_metadata:
        call = Call.from_handle(post.handle) if post.handle else None
        return call is not None and interaction.id == call.id
    parent = message.reference.message_id if message.reference else None
    return parent is None or str(parent) == post.in_reply_to


def _call(post: Post) -> Call | None:
    """The interaction that the post answers, while it can still be used."""
    call = Call.from_handle(post.handle) if post.handle else None
    return call if call and not call.expired else None


def _private_caller(post: Post) -> str | None:
    """The answer to a private call stays private after the call has expired."""
    call = Call.from_handle(post.handle) if post.handle else None
    return call.member if call and call.private else None
