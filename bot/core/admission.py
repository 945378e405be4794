"""Tells a room, once, that it is being read, and the operator how to admit the next."""

import logging
from datetime import timedelta

from bot.core import codes
from bot.core.core import Core
from bot.core.feature import Component
from bot.core.views.notice import notice
from engine.i18n import speaking
from engine.views import Post, PostKind
from storage import outbox, rooms
from storage.outbox import Content
from storage.rooms import Room
from storage.session import Session

log = logging.getLogger(__name__)

# Unlike an answer, the notice is still wanted after a long outage.
_NOTICE_LIFE = timedelta(days=7)


async def announce(core: Core, session: Session, room: Room, lane: str = "") -> None:
    with speaking(core.policy.language(room)):
        view = notice(core.policy.settings(room), core.platforms[room.id].prefix)
    now = core.clock()
    # Platforms deduplicate by a post's key. With the time in it, a later notice is not dropped.
    post = Post(f"notice {room.id} {now.isoformat()}", room.id, view, lane, kind=PostKind.NOTICE)
    await outbox.add(session, Content(post, queued=now), now + _NOTICE_LIFE)
    await rooms.mark_announced(session, room)


async def announce_groups(core: Core, session: Session) -> list[str]:
    """Post the notice in the first room of each newly admitted group, and return those rooms."""
    found = await _unannounced(core, session)
    while await session.claim(room.id for room in found):
        found = await _unannounced(core, session)
    first = {room.group: room for room in reversed(found)}
    for room in first.values():
        await announce(core, session, room)
    return [room.id for room in first.values()]


class Approvals(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._code: str | None = None  # the last that the operator was shown
        self._waiting: set[str] = set()

    async def poll(self) -> None:
        await self._announce_approved()
        if not self.core.policy.open:
            await self._log_the_code()

    async def _log_the_code(self) -> None:
        """When one was used, or another group has begun to wait."""
        async with self.core.database.read() as session:
            code, waiting = await codes.unused_code(session), await rooms.waiting_groups(session)
        new = sorted(filter(self.core.node.owns, waiting - self._waiting))
        if code is None or self._code not in (None, code) or new:
            async with self.core.database.write() as session:
                code = await codes.current_code(session)
            for group in new:
                log.info("%s is waiting to be admitted", group)
            log.info("%s", codes.instruction(code))
        self._code, self._waiting = code, waiting

    async def _announce_approved(self) -> None:
        """`unbraid rooms approve` runs in another process, so only the database tells of it."""
        async with self.core.database.read() as session:
            found = await _unannounced(self.core, session)
        if found:
            async with self.core.database.write() as session:
                await announce_groups(self.core, session)
            await self.core.courier.wake_all()


async def _unannounced(core: Core, session: Session) -> list[Room]:
    found = await rooms.in_unannounced_groups(session)
    served = (room for room in found if room.id in core.platforms and not room.moved)
    return [room for room in served if core.node.owns(room.id)]
