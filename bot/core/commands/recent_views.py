"""Remembers the public views that were just posted, so that a repeat only points to one."""

import re
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from bot.core.commands.answering import Request
from bot.core.core import Core
from bot.core.feature import Component
from bot.core.publish import Draft
from bot.core.views.text import say
from engine.events import Command, Deleted, Event, JoinsMissed, MemberJoined
from engine.i18n import _
from engine.views import MessageRef, Span, View
from storage import outbox, rooms
from storage.outbox import Action
from storage.sequences import scope_of
from storage.session import Session

JUST_NOW = timedelta(minutes=5)
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class _Shown:
    """It holds hashes, so no member's words."""

    post_key: str
    room_id: str
    room_key: int
    time: datetime
    last_number: int  # of the room's messages
    whole: int
    without_numbers: int

    def shows_the_same(self, other: "_Shown") -> bool:
        # While nobody speaks, a number that changes is only a time or an age.
        quiet = self.last_number == other.last_number
        return self.whole == other.whole or (
            quiet and self.without_numbers == other.without_numbers
        )


class RecentViews(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.period = JUST_NOW
        self._shown: dict[Hashable, _Shown] = {}

    async def instead_of(self, session: Session, request: Request, draft: Draft) -> Draft | None:
        """What to post instead, or None, and then this post is the one remembered.

        Call it in the transaction that queues the post, so that of several at once one is first.
        """
        post, view = draft.post, draft.shorter or draft.post.view
        if not draft.shorter and (post.private_to or request.pressed or _is_one_line(view)):
            return None
        if (room := await rooms.find(session, post.room)) is None:
            return None
        now = self.core.clock()
        self._drop(lambda shown: now - shown.time >= self.period)
        words = (view.plain_text(), view.image.description if view.image else "")
        shape = (*(_NUMBER.sub("", text) for text in words), *view.references())
        whole = (view.paragraphs, view.buttons, *words)
        new = _Shown(post.key, room.id, room.key, now, room.last_number, hash(whole), hash(shape))
        asked = _asked(request.command, shorter=draft.shorter is not None)
        if (old := self._shown.get(asked)) and old.shows_the_same(new):
            if draft.shorter:
                if await _may_be_public(session, old):
                    return replace(draft, shorter=None)
            elif (parts := await _standing(session, old)) is not None:
                link = MessageRef(post.room, parts[0], post.lane) if parts else None
                line = Span(_("I posted this a moment ago, and it has not changed."), link=link)
                return Draft(replace(post, view=say(line)), draft.life, points_to=old.post_key)
        self._shown[asked] = new
        return None

    async def check(self, command: Command) -> None:
        """Ask if the earlier post is still there: not every platform tells of a deletion."""
        old = self._shown.get(_asked(command))
        if old is None or self.core.clock() - old.time >= self.period:
            return
        async with self.core.database.read() as session:
            parts = await _standing(session, old)
        references = [MessageRef(command.room, part, command.lane) for part in parts or ()]
        if references and await self.core.platforms[command.room].gone(references):
            self._drop(lambda shown: shown is old)

    def hear(self, event: Event) -> None:
        """A deletion may be that of a post, and a newcomer may be unable to see an earlier one."""
        if isinstance(event, Deleted | MemberJoined | JoinsMissed):
            self.changed(event.room)

    def changed(self, room_id: str) -> None:
        self._drop(lambda shown: scope_of(shown.room_id) == scope_of(room_id))

    def forget(self, room_keys: Collection[int]) -> None:
        self._drop(lambda shown: shown.room_key in room_keys)

    def _drop(self, is_over: Callable[[_Shown], bool]) -> None:
        self._shown = {asked: shown for asked, shown in self._shown.items() if not is_over(shown)}


def _is_one_line(view: View) -> bool:
    return len(view.paragraphs) < 2 and view.image is None


def _asked(command: Command, shorter: bool = False) -> Hashable:
    return command.room, command.lane, command.name, command.target, hash(command.argument), shorter


async def _may_be_public(session: Session, shown: _Shown) -> bool:
    """Whether the room got the shorter form of a private answer, or may yet get it."""
    entry = await outbox.with_key(session, shown.post_key)
    return entry is not None and (entry.action is Action.SEND or not entry.content.post.private_to)


async def _standing(session: Session, shown: _Shown) -> list[str] | None:
    """The post's parts, of which it has none while it is sent. None if it failed or was changed."""
    entry = await outbox.with_key(session, shown.post_key)
    if entry is None or entry.revision or not (entry.parts or entry.action is Action.SEND):
        return None
    return list(entry.parts)
