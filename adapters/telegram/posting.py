"""Delivers a post, which may take several messages, so that a retry repeats none of them."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto

from telegram import InlineKeyboardMarkup

from adapters.platform import MaybeSent, NoPrivateChannel, Refused
from adapters.telegram.buttons import Buttons
from adapters.telegram.connection import Migrated, Rejected
from adapters.telegram.discoveries import Discoveries
from adapters.telegram.ephemeral import Ephemeral, Ephemerals
from adapters.telegram.ids import chat_of, is_number, locate, part_id, post_of, room_of
from adapters.telegram.membership import BOT_REMOVED
from adapters.telegram.messenger import IS_PICTURE, MISSING, Address, Messenger
from adapters.telegram.notes import Notes, hash_of
from adapters.telegram.rendering import Part, render
from adapters.telegram.rooms import Rooms
from engine.events import LaneRemoved, RoomMoved
from engine.views import MessageRef, Post

log = logging.getLogger(__name__)

Content = tuple[Part, InlineKeyboardMarkup | None]

_UNREACHABLE = ("can't initiate", "blocked", "deactivated", "chat not found", "to bots")
_TOPIC_DELETED = ("message thread not found", "topic_deleted")
_REASONS = {
    "the topic was deleted": _TOPIC_DELETED,
    "the topic is closed": ("topic_closed",),
    "the bot lacks the right to post it": ("not enough rights", "no rights", "_forbidden"),
}


class _Outcome(Enum):
    REWRITTEN = auto()
    UNFIT = auto()  # it cannot show the new content, as a picture cannot become text
    MISSING = auto()


class Poster:
    def __init__(
        self,
        messenger: Messenger,
        ephemerals: Ephemerals,
        buttons: Buttons,
        rooms: Rooms,
        notes: Notes,
        discoveries: Discoveries,
    ) -> None:
        self._messenger = messenger
        self._ephemerals = ephemerals
        self._buttons = buttons
        self._rooms = rooms
        self._notes = notes
        self._discoveries = discoveries

    async def send(self, post: Post) -> list[str]:
        contents = self._contents(post)
        # An attempt that failed midway left a note of its parts.
        note = self._notes.read(_note_name(post)) or {"parts": [], "shows": ""}
        if note["parts"] and note["shows"] != _fingerprint(contents):
            # Something was erased since, so what is already out must change too.
            return await self.edit([], post)
        return await self._append(post, contents, note["parts"])

    async def edit(self, parts: Sequence[str], post: Post) -> list[str]:
        finished, parts = bool(parts), self._with_unfinished(parts, post)
        if not parts:  # it was a pop-up
            return []
        post = _where_it_is(post, parts[0])
        contents = self._contents(post)
        kept: list[str] = []
        missing = 0
        for part in parts:
            wanted = contents[len(kept)] if len(kept) < len(contents) else None
            outcome = await self._rewrite(post, part, wanted) if wanted else _Outcome.UNFIT
            if outcome is _Outcome.REWRITTEN:
                kept.append(part)
            elif outcome is _Outcome.UNFIT:
                await self._remove(post, part)
            else:
                missing += 1
        if post.redacted and finished:
            # A new message would show old talk to newcomers, and bring back a deleted post.
            self._notes.remove(_note_name(post))
            return kept
        if missing == len(parts):
            raise Refused("the post was deleted")
        return await self._append(post, contents, kept)

    async def retract(self, parts: Sequence[str], post: Post) -> None:
        for part in self._with_unfinished(parts, post):
            await self._remove(post, part)
        self._notes.remove(_note_name(post))

    async def _rewrite(self, post: Post, part: str, content: Content) -> _Outcome:
        if ephemeral := Ephemeral.parse(part):
            is_picture = content[0].png is not None
            # A redaction keeps a picture or drops it. Any other edit may bring another one.
            if is_picture != ephemeral.is_picture or (is_picture and not post.redacted):
                return _Outcome.UNFIT
            found = await self._ephemerals.rewrite(ephemeral, *content)
            return _Outcome.REWRITTEN if found else _Outcome.MISSING
        try:
            await self._messenger.rewrite(*locate(post.room, part), *content)
        except Rejected as refusal:
            if refusal.says(IS_PICTURE):
                return _Outcome.UNFIT
            if refusal.says(*MISSING):
                return _Outcome.MISSING
            raise
        return _Outcome.REWRITTEN

    async def _remove(self, post: Post, part: str) -> None:
        if ephemeral := Ephemeral.parse(part):
            await self._ephemerals.remove(ephemeral)
        else:
            await self._messenger.remove(*locate(post.room, part))

    def _contents(self, post: Post) -> list[Content]:
        *first, last = render(post.view, self._rooms.usernames)
        return [*((part, None) for part in first), (last, self._buttons.keyboard(post))]

    def _with_unfinished(self, parts: Sequence[str], post: Post) -> list[str]:
        note = self._notes.read(_note_name(post)) or {"parts": []}
        return [part for part in dict.fromkeys([*parts, *note["parts"]]) if part]

    async def _append(self, post: Post, contents: list[Content], parts: list[str]) -> list[str]:
        """Send the contents that have no part yet.

        Once a part is out, only `RetryLater` is raised: after any other error the bot would
        never learn that part's id, and could not erase what it quotes.
        """
        for content in contents[len(parts) :]:
            if len(contents) > 1:
                note = {"parts": parts, "shows": _fingerprint(contents)}
                self._notes.write(_note_name(post), note)
            try:
                placed = _where_it_is(post, parts[0]) if parts else post
                parts.append(await self._send_part(placed, content, first=not parts))
            except (MaybeSent, Refused) as failure:
                if not parts:
                    raise
                log.warning("A post in %s may lack a part: %s", post.room, failure)
                parts.append("")
        self._notes.remove(_note_name(post))
        return [part for part in parts if part]

    async def _send_part(self, post: Post, content: Content, *, first: bool) -> str:
        address = _address(post if first else replace(post, in_reply_to=None))
        if post.private_to is not None:
            if not is_number(post.private_to):
                raise NoPrivateChannel("an anonymous sender has no direct chat")
            member = int(post.private_to)
            if not post.in_direct_chat:
                ephemeral = replace(address, receiver=member)
                if part := await self._ephemerals.send(ephemeral, *content):
                    return part
            address = Address(member)
        return await self._send_to(address, post, content)

    async def _send_to(self, address: Address, post: Post, content: Content) -> str:
        try:
            sent = await self._messenger.send(address, *content)
        except Migrated as moved:
            self._discoveries.report(RoomMoved(post.room, room_of(moved.chat)))
            address = Address(moved.chat)
            sent = await self._messenger.send(address, *content)
        except Rejected as refusal:
            if post.private_to and refusal.says(*_UNREACHABLE):
                raise NoPrivateChannel("the member has no open chat with the bot") from None
            if address.topic and refusal.says(*_TOPIC_DELETED):
                self._discoveries.report(LaneRemoved(post.room, post.lane))
            if refusal.says(*BOT_REMOVED):
                self._discoveries.doubt_membership(post.room)
            for reason, phrases in _REASONS.items():
                if refusal.says(*phrases):
                    raise Refused(reason) from None
            raise
        answered = sent.reply_to_message.id if sent.reply_to_message else None
        if address.reply_to and address.reply_to != answered:
            self._discoveries.doubt_message(MessageRef(post.room, str(address.reply_to)))
        return part_id(post.room, address.chat, sent.id)


def _where_it_is(post: Post, part: str) -> Post:
    """A private post stays private, with any parts it gains, whatever the edit says."""
    if ephemeral := Ephemeral.parse(part):
        return replace(post, private_to=str(ephemeral.receiver))
    chat, _ = locate(post.room, part)
    return replace(post, private_to=str(chat), direct=True) if chat > 0 else post


def _address(post: Post) -> Address:
    """The post's place in its group."""
    # Only a reply lands among the comments of a channel's post.
    reply_to = post.in_reply_to or post_of(post.lane)
    return Address(chat_of(post.room), _number(post.lane), _number(reply_to))


def _number(text: str) -> int | None:
    return int(text) if is_number(text) else None


def _note_name(post: Post) -> str:
    return f"parts {post.room} {post.key}"


def _fingerprint(contents: list[Content]) -> str:
    return hash_of([(part.html, len(part.png or b"")) for part, _ in contents])
