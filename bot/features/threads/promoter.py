"""Brings each promoted thread's lane in line with its row: opens, names and outlines it.

Every step is recorded after it is done and may be repeated, so a crash or a lost answer only
delays it. A step that fails is retried with backoff.
"""

import logging
from datetime import timedelta

from sqlalchemy import ColumnElement

from adapters.platform import RetryLater
from adapters.threads import LaneName, NewLane, Obstacle
from bot.core.commands.answering import ANSWER_LIFE, call_key
from bot.core.core import Core
from bot.core.feature import Component
from bot.core.publish import Draft, erase_gone, publish, queue
from bot.core.views.reader import open_reader
from bot.core.views.text import reference
from bot.features.threads import promotion_view
from engine.backoff import Backoff
from engine.i18n import speaking
from engine.tasks import log_failure
from engine.views import Post
from storage import messages, promotions, rooms, threads
from storage.delivery import LONGEST_BACKOFF
from storage.erasure_log import Promoted
from storage.promotions import Promotion
from storage.rooms import Room
from storage.session import Session

log = logging.getLogger(__name__)

PATIENCE = 3  # attempts, for which a lane that was not confirmed may still be announced
_BACKOFF = Backoff(1.0, LONGEST_BACKOFF.total_seconds())
_OUTLINE_LIFE = timedelta(days=1)


class Promoter(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._look_again: dict[str, bool] = {}  # the rooms being served

    async def resume(self) -> None:
        """Call after the commit that gave a promotion work."""
        self.tasks.start(self.poll())

    async def poll(self) -> None:
        core = self.core
        async with core.database.read() as session:
            waiting = await promotions.rooms_with(session, self._due())
        for room_id in waiting:
            if room_id in core.platforms and core.node.owns(room_id):
                if room_id not in self._look_again:
                    self.tasks.start(self._serve(room_id))
                self._look_again[room_id] = True

    def _due(self) -> ColumnElement[bool]:
        now = self.core.clock()
        return promotions.due_by(now, now + LONGEST_BACKOFF)

    async def _serve(self, room_id: str) -> None:
        try:
            while self._look_again[room_id] and self.core.node.owns(room_id):
                self._look_again[room_id] = False
                async with self.core.database.read() as session:
                    if (room := await rooms.find(session, room_id)) is None:
                        continue
                    if (promotion := await promotions.next_due(session, room, self._due())) is None:
                        continue
                    root = await messages.place_of(session, room, promotion.root)
                with speaking(self.core.policy.language(room)):
                    await _Step(self.core, room, promotion, root.thread if root else 0).take()
                self._look_again[room_id] = True
        finally:
            del self._look_again[room_id]


class _Step:
    """The next thing to do for one promotion."""

    def __init__(self, core: Core, room: Room, promotion: Promotion, thread: int) -> None:
        self._core, self._room, self._promotion, self._thread = core, room, promotion, thread
        self._platform = core.platforms[room.id]

    async def take(self) -> None:
        promotion = self._promotion
        try:
            if promotion.lane is None:
                await self._open()
            elif promotion.named != promotion.revision:
                await self._rename(promotion.lane)
            elif not promotion.outlined:
                await self._outline(promotion.lane)
            else:
                async with self._core.database.write(self._room.id) as session:
                    await self._answer(session, promotion.lane)
                    await promotions.finish(session, self._room, promotion)
        except Exception as error:
            log_failure(f"Work on a promoted thread in {self._room.id}", error)
            await self._postpone(error.seconds if isinstance(error, RetryLater) else None)
        self._core.courier.wake(self._room.id)

    async def _open(self) -> None:
        room, promotion, request = self._room, self._promotion, self._promotion.request
        if await self._name_has_changed():
            return
        neutral = promotion_view.neutral_name(self._thread)
        member = request.author if request and not request.admin else None
        opened = await self._platform.open_lane(
            NewLane(
                room.id, promotion.key, promotion.root, promotion.name or neutral, neutral,
                member, promotion.time,
            )
        )  # fmt: skip
        if opened is Obstacle.UNCONFIRMED:
            await self._postpone(None, opened if promotion.attempts >= PATIENCE else None)
            return
        async with self._core.database.write(room.id) as session:
            if isinstance(opened, Obstacle):
                await self._answer(session, opened)
                await promotions.remove(session, room, promotion)
            # An earlier attempt may have made it, under the name that it had at first.
            elif await self._change(session, lane=opened, named=0, attempts=0):
                threshold = self._core.policy.settings(room).link_threshold
                await threads.join_lane(session, room, opened, promotion.root, threshold)
                self._core.forget({room.key})
                await self._log(session, opened)
                await self._answer(session, opened)

    async def _name_has_changed(self) -> bool:
        """Asks the platform first, which may have deleted the name's message unannounced."""
        core, room, promotion = self._core, self._room, self._promotion
        async with core.database.read() as session:
            source = await messages.numbered(session, room, [promotion.source or 0])
        await erase_gone(core, [reference(each.message) for each in source])
        async with core.database.read() as session:
            return await promotions.find(session, room, promotion.key) != promotion

    async def _rename(self, lane: str) -> None:
        room, promotion = self._room, self._promotion
        name = promotion.name or promotion_view.neutral_name(self._thread)
        exists = await self._platform.rename_lane(LaneName(room.id, lane, name, promotion.time))
        async with self._core.database.write(room.id) as session:
            if exists:
                await self._change(session, named=promotion.revision, attempts=0)
                await self._log(session, lane)
            elif promotion.request and promotion.request.key != promotion.key:
                # It was deleted, and is now asked for anew.
                await self._change(session, key=promotion.request.key, lane=None, outlined=False)
            else:
                await promotions.remove(session, room, promotion)

    async def _outline(self, lane: str) -> None:
        core, call = self._core, self._promotion.key

        async def build(session: Session) -> Draft | None:
            if (room := await rooms.by_key(session, self._room.key)) is None:
                return None
            reader = await open_reader(session, room, core.policy, core.clock(), None)
            if (view := await promotion_view.opening_view(core, reader, self._thread)) is None:
                return None
            cause = call.removeprefix(call_key(room.id, "", pressed=False))
            post = Post(f"outline {call}", room.id, view, lane, cause=cause)
            return Draft(post, _OUTLINE_LIFE, [reader])

        async def claim(session: Session, draft: Draft) -> bool:
            return await self._change(session, outlined=True)

        if not await publish(core, build, claim):
            raise RetryLater("the thread's messages keep changing")
        async with core.database.write(self._room.id) as session:
            await self._change(session, outlined=True)  # also if there was nothing to outline

    async def _postpone(self, seconds: float | None, obstacle: Obstacle | None = None) -> None:
        promotion = self._promotion
        pause = timedelta(seconds=seconds or _BACKOFF.pause_after(promotion.attempts))
        due = self._core.clock() + min(pause, LONGEST_BACKOFF)
        async with self._core.database.write(self._room.id) as session:
            await self._change(session, due=due, attempts=promotion.attempts + 1)
            if outcome := promotion.lane or obstacle:
                await self._answer(session, outcome)

    async def _answer(self, session: Session, outcome: str | Obstacle) -> None:
        """Say where the lane is, or why there is none, if someone waits for that."""
        room, request = self._room, self._promotion.request
        if request is None or not await self._change(session, request=None):
            return
        if isinstance(outcome, Obstacle):
            view = promotion_view.obstacle_view(outcome, self._thread, self._platform.prefix)
        else:
            view = promotion_view.promoted_view(room.id, outcome, self._thread)
        private = request.private or (request.pressed and isinstance(outcome, Obstacle))
        answer = Post(
            request.key,
            room.id,
            view,
            request.lane,
            in_reply_to=None if request.pressed else request.id,
            private_to=request.author if private else None,
            handle=request.handle,
        )
        hint = view if private and not request.pressed else None  # it holds no member's words
        await queue(self._core, session, Draft(answer, ANSWER_LIFE, hint=hint))

    async def _change(self, session: Session, **columns: object) -> bool:
        return await promotions.change(session, self._room, self._promotion, **columns)

    async def _log(self, session: Session, lane: str) -> None:
        """So that a restored backup knows of the lane, and can take members' words off its name."""
        promotion = self._promotion
        entry = Promoted(self._room.id, promotion.key, promotion.root, lane, promotion.time)
        await self._core.eraser.record(session, entry)
