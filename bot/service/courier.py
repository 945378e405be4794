"""Delivers the outbox: one post at a time in each room, and rooms side by side."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress

from adapters.platform import NoPrivateChannel, Platform, RetryLater, SendError
from bot.service.platforms import Platforms
from bot.service.schedule import Clock, at_latest
from bot.service.tasks import Tasks
from storage import outbox
from storage.database import Database, StorageUnavailable
from storage.outbox import Entry, State

log = logging.getLogger(__name__)

FIRST_PAUSE = 1.0
LONGEST_PAUSE = 60.0
LAST_POST_SECONDS = 2.0


class Courier:
    def __init__(self, database: Database, platforms: Platforms[Platform], clock: Clock) -> None:
        self._database = database
        self._platforms = platforms
        self._clock = clock
        self.tasks = Tasks()
        self._look_again: dict[str, bool] = {}  # the rooms being served
        self._finishing = False

    def wake(self, room_id: str) -> None:
        """Call after the commit that gave this room work."""
        if room_id not in self._look_again:
            self.tasks.start(self._serve(room_id))
        self._look_again[room_id] = True

    async def wake_all(self) -> None:
        async with self._database.read() as session:
            waiting = await outbox.rooms_with_work(session)
        for room_id in waiting:
            if room_id in self._platforms:
                self.wake(room_id)

    async def finish(self) -> None:
        """Begin no more posts. The next run would repeat one that was cut off unrecorded."""
        self._finishing = True
        await self.tasks.drain_for(LAST_POST_SECONDS)

    async def _serve(self, room_id: str) -> None:
        pause = FIRST_PAUSE
        try:
            while self._look_again[room_id] and not self._finishing:
                self._look_again[room_id] = False
                try:
                    delivered = await self._deliver_next(room_id)
                    self._look_again[room_id] |= delivered
                    pause = FIRST_PAUSE
                except (RetryLater, StorageUnavailable) as error:
                    log.info("Posts to %s must wait: %s", room_id, error)
                    await asyncio.sleep(getattr(error, "seconds", None) or pause)
                    pause = min(pause * 2, LONGEST_PAUSE)
                    self._look_again[room_id] = True
        finally:
            del self._look_again[room_id]

    async def _next(self, room_id: str) -> Entry | None:
        async with self._database.read() as session:
            return await outbox.next_for(session, room_id)

    async def _deliver_next(self, room_id: str) -> bool:
        entry = await self._next(room_id)
        if entry is None:
            return False
        parts = entry.parts
        try:
            parts = await self._deliver(entry)
        except RetryLater:
            raise
        except SendError as error:
            if isinstance(error, NoPrivateChannel) and entry.letter.fallback:
                async with self._database.write() as session:
                    await outbox.make_public(session, entry)
                return True
            log.warning("Gave up on a post in %s: %s", room_id, error)
        except Exception:
            log.exception("Gave up on a post in %s", room_id)
        await self._record(entry, () if entry.state is State.WITHDRAWN else parts)
        return True

    async def _deliver(self, entry: Entry) -> Sequence[str]:
        post = entry.letter.post
        platform = self._platforms[post.room]
        if entry.state is State.WITHDRAWN:
            # Even without parts: the adapter may know of some from a send that broke off.
            await platform.retract(entry.parts, post)
            return ()
        if self._clock() > entry.expires:
            log.info("Dropped a post that waited too long for %s", post.room)
            return entry.parts
        if at_latest(self._clock) > entry.expires:
            raise RetryLater("no platform has confirmed the time yet", FIRST_PAUSE)
        if entry.parts:
            return await platform.edit(entry.parts, post)
        return await platform.send(post)

    async def _record(self, entry: Entry, parts: Sequence[str]) -> None:
        # The post is out. Giving up here would send it a second time.
        while True:
            with suppress(StorageUnavailable):
                async with self._database.write() as session:
                    await outbox.finish(session, entry, parts)
                return
            await asyncio.sleep(FIRST_PAUSE)
