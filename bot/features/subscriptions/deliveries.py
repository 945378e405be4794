"""Decides when to look at each room that has subscribers.

What was sent is in the database, so after a restart or a failover one look finds what is due.
"""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from bot.core.commands.call import Call
from bot.core.core import Core
from bot.core.feature import Component, SettingChange
from bot.core.schedule import NEVER
from bot.features.digests.scheduled import CATCH_UP, RETRY
from bot.features.subscriptions.alerts import send_alerts, with_grace
from bot.features.subscriptions.digests import send_digests
from engine.tasks import log_failure
from engine.views import Paragraph
from storage import rooms, subscriptions
from storage.messages import Arrival
from storage.session import Session
from storage.subscriptions import Feed


async def follow_schedule(call: Call, change: SettingChange) -> list[Paragraph]:
    policy = call.core.policy
    for before, after in change.rooms:
        old, new = policy.settings(before), policy.settings(after)
        if (old.digest, old.timezone) != (new.digest, new.timezone):
            await subscriptions.restart_digests(call.session, after.key, call.core.clock())
            call.core.get(Deliveries).look_after_commit(call.session, after.key)
    return []


class Deliveries(Component):
    """One room at a time, so that the commands keep a core."""

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._started = core.clock()
        self._looks: dict[int, datetime] = {}  # when to look next, by room key
        self._waits: dict[int, timedelta] = {}  # the shortest among each room's helpers
        self._heard: set[int] = set()  # the rooms whose messages have come here
        self._listed = False  # whether `_looks` has every room with subscribers
        self._working = False

    def look_after_commit(self, session: Session, room_key: int) -> None:
        async def look() -> None:
            self._look_by(room_key, self.core.clock())

        session.after_commit.append(look)

    def on_messages(self, arrivals: Sequence[Arrival]) -> None:
        for arrival in arrivals:
            key = arrival.room.key
            if key not in self._heard:  # it may have inherited subscribers from a moved room
                self._heard.add(key)
                self._listed = False
                self.wake()
            if key in self._waits:  # it may be a question, or may reopen one
                time = min(arrival.message.time, self.core.clock())
                self._look_by(key, with_grace(time, self._waits[key]))

    def release(self, room_keys: Collection[int]) -> None:
        for key in room_keys:
            self._looks.pop(key, None)
            self._waits.pop(key, None)

    def take_over(self) -> None:
        self._started, self._listed = self.core.clock(), False
        self.wake()

    async def on_clock_change(self) -> None:
        self._looks.clear()
        self.take_over()

    async def run_job(self, now: datetime) -> datetime:
        # An answer may be among the messages that were sent while the bot was down.
        if self._started <= now < self._started + CATCH_UP:
            return self._started + CATCH_UP
        if not self._listed:
            await self._list_rooms(now)
        if not self._working and any(time <= now for time in self._looks.values()):
            self._working = True
            self.tasks.start(self._work())
        # A replay reports messages late, in batches. None of them can be due sooner than this.
        unheard = (now + wait for wait in self._waits.values())
        return min((NEVER, *unheard, *(time for time in self._looks.values() if time > now)))

    def _look_by(self, room_key: int, time: datetime) -> None:
        if time < self._looks.get(room_key, NEVER):
            self._looks[room_key] = time
            self.wake(max(timedelta(), time - self.core.clock()))

    async def _list_rooms(self, now: datetime) -> None:
        self._listed = True  # first, since a new room may be heard during the query
        try:
            async with self.core.database.read() as session:
                subscribed = await subscriptions.rooms_with_any(session)
        except Exception:
            self._listed = False
            raise
        for key, room_id in subscribed.items():
            if self.core.node.owns(room_id):
                self._looks.setdefault(key, now)

    async def _work(self) -> None:
        while due := [key for key, time in self._looks.items() if time <= self.core.clock()]:
            for key in due:
                self._looks[key] = NEVER
                try:
                    again = await self._look(key)
                except Exception as error:
                    log_failure("A delivery to subscribers", error)
                    again = self.core.clock() + RETRY
                self._look_by(key, again)
        self._working = False

    async def _look(self, room_key: int) -> datetime:
        """Send what is due, and return when to look again."""
        core = self.core
        async with core.database.read() as session:
            room = await rooms.by_key(session, room_key)
            subscribed = await subscriptions.in_room(session, room_key)
        if not (room and subscribed and room.id in core.platforms and core.node.owns(room.id)):
            self.release([room_key])
            return NEVER
        readers = [each for each in subscribed if each.feed is Feed.DIGEST]
        helpers = [each for each in subscribed if each.feed is Feed.QUESTIONS]
        again = NEVER
        self._waits.pop(room_key, None)
        if helpers:
            self._waits[room_key] = min(each.wait for each in helpers)
            self.wake(self._waits[room_key])
            again = await send_alerts(core, room, helpers)
        return min(again, await send_digests(core, room, readers)) if readers else again
