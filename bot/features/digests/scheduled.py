"""Posts each room's digest when it falls due: once, whatever restarts come between."""

import logging
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from adapters.catalog import traits_of
from adapters.clock import CheckedClock
from bot.core.commands.call import Call
from bot.core.core import STALE_AFTER, Core
from bot.core.feature import Component, SettingChange
from bot.core.linking.review import Reviews
from bot.core.publish import Draft, publish
from bot.core.views.reader import open_reader
from bot.core.views.text import code, line
from bot.features.digests.composing import compose_scheduled
from bot.settings.calendar import Calendar
from engine.i18n import speaking, styled
from engine.views import Paragraph, Post, PostKind
from storage import digests, rooms
from storage.database import StorageUnavailable
from storage.digests import Progress
from storage.messages import Arrival
from storage.rooms import FOREVER, Room
from storage.session import Session

log = logging.getLogger(__name__)

LEAST_MESSAGES = 5  # a period with fewer is quiet
MOST_MISSED = 7  # periods that are made up for after downtime
# After a start, the platforms first deliver what was said while the bot was down.
CATCH_UP = timedelta(seconds=15)
RETRY = timedelta(minutes=5)


class _Plan(NamedTuple):
    calendar: Calendar
    zone: ZoneInfo

    def __str__(self) -> str:
        return f"{self.calendar} {self.zone.key}"


class _Due(NamedTuple):
    room_key: int
    room_id: str
    plan: _Plan
    time: datetime


async def send_here(call: Call) -> None:
    """Digests go to the lane of the first `/start`."""
    if (await digests.progress_of(call.session, call.room)).lane is None:
        await digests.send_to(call.session, call.room, call.command.lane)
        call.core.get(DigestScheduler).wake()


async def follow_digest(call: Call, change: SettingChange) -> list[Paragraph]:
    call.core.get(DigestScheduler).wake()
    if change.server_wide:
        start = code(f"{call.prefix}start")
        return [
            line(
                styled(
                    "It applies in the channels where an admin has sent {command}.", command=start
                )
            )
        ]
    await digests.send_to(call.session, call.room, call.command.lane)
    return []


async def follow_timezone(call: Call, change: SettingChange) -> list[Paragraph]:
    call.core.get(DigestScheduler).wake()
    return []


class DigestScheduler(Component):
    """One room at a time, so that a thousand due together leave a core to the commands."""

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._started = core.clock()
        self._known: set[int] = set()  # the rooms that the last look saw
        self._queue: dict[tuple[int, datetime], _Due] = {}

    def on_messages(self, arrivals: Sequence[Arrival]) -> None:
        """A room needs a plan from its first message on."""
        if any(arrival.room.key not in self._known for arrival in arrivals):
            self.wake()

    def take_over(self) -> None:
        """More rooms are this process's now. Their messages may still be on their way."""
        self._started = self.core.clock()
        self.wake()

    async def on_clock_change(self) -> None:
        self.take_over()  # as after downtime, messages may still be on their way
        clock = self.core.clock
        if isinstance(clock, CheckedClock) and clock.sources:
            async with self.core.database.write() as session:
                await digests.rewind(session, clock())

    async def run_job(self, now: datetime) -> datetime:
        # A write transaction waits for the commit of whatever change woke it.
        async with self.core.database.write() as session:
            every = [room for room in await rooms.every(session) if self.core.node.owns(room.id)]
            progress = await digests.progress(session)
            plans = {room.key: self._plan(room, progress.get(room.key)) for room in every}
            changed = {
                key: str(plan)
                for key, plan in plans.items()
                if str(plan) != progress.get(key, Progress()).plan
            }
            await digests.start_plans(session, changed, now)
        self._known = {room.key for room in every if room.admitted}
        ids, upcoming = {room.key: room.id for room in every}, [FOREVER]
        times: dict[tuple[_Plan, datetime], list[datetime]] = {}  # most rooms share theirs
        for key, plan in plans.items():
            if plan is not None:
                settled = now if key in changed else progress[key].settled or now
                if (plan, settled) not in times:
                    times[plan, settled] = list(_due_times(plan, settled, now))
                *passed, following = times[plan, settled]
                upcoming.append(following)
                if passed and self.is_fresh_backlog(passed[0], CATCH_UP):
                    upcoming.append(self._started + CATCH_UP)
                else:
                    self._enqueue([_Due(key, ids[key], plan, time) for time in passed])
        return min(upcoming)

    def is_fresh_backlog(self, due: datetime, grace: timedelta) -> bool:
        """Whether this fell due while the bot was down, and the bot is only just back."""
        return due < self._started <= self.core.clock() < self._started + grace

    def _plan(self, room: Room, progress: Progress | None) -> _Plan | None:
        settings = self.core.policy.settings(room)
        wanted = traits_of(room.id).digest_unasked or (progress and progress.lane is not None)
        live = room.admitted and not room.moved
        if not wanted or not live or settings.digest == "off":
            return None
        return _Plan(Calendar.parse(settings.digest), settings.zone)

    def _enqueue(self, found: Sequence[_Due]) -> None:
        if found and not self._queue:
            self.tasks.start(self._work())
        self._queue.update({(due.room_key, due.time): due for due in found})

    async def _work(self) -> None:
        failed = set()  # their later periods must wait, since posting one settles all before it
        while self._queue:
            key, due = next(iter(self._queue.items()))
            try:
                if due.room_key not in failed and not await self._publish(due):
                    failed.add(due.room_key)
            except StorageUnavailable as error:
                log.warning("A digest must wait: %s", error)
                failed.add(due.room_key)
            except Exception:
                log.exception("A digest failed, and will be tried again")
                failed.add(due.room_key)
            del self._queue[key]
        if failed:
            self.wake(RETRY)

    async def _publish(self, due: _Due) -> bool:
        """False if the period is to be looked at again."""
        core = self.core
        quiet: Room | None = None

        async def build(session: Session) -> Draft | None:
            nonlocal quiet
            room = await rooms.by_key(session, due.room_key)
            if room is None or room.id not in core.platforms or not core.node.owns(room.id):
                return None
            progress = await digests.progress_of(session, room)
            reader = await open_reader(session, room, core.policy, core.clock(), None)
            view = None
            if start := _start(due, progress.posted):
                with speaking(core.policy.language(room)):
                    view = await compose_scheduled(core, reader, start, due.time, LEAST_MESSAGES)
            if view is None:
                quiet = room
                return None
            key = f"digest {room.id} {due.time.isoformat()}"
            post = Post(key, room.id, view, progress.lane or "", kind=PostKind.DIGEST)
            return Draft(post, due.plan.calendar.length, [reader])

        async def claim(session: Session, draft: Draft | None) -> bool:
            return await digests.claim(session, due.room_key, str(due.plan), due.time, bool(draft))

        await core.get(Reviews).catch_up(due.room_id)
        done = await publish(core, build, claim)
        if quiet is not None:
            if self.is_fresh_backlog(due.time, STALE_AFTER):
                return False  # its messages may still be on their way
            async with core.database.write(quiet.id) as session:
                await claim(session, None)
        return done


def _due_times(plan: _Plan, settled: datetime, now: datetime) -> Iterator[datetime]:
    """Those that have passed, and then the next."""
    time = max(settled, now - MOST_MISSED * plan.calendar.length)
    while True:
        yield (time := plan.calendar.next_after(time, plan.zone))
        if time > now:
            return


def _start(due: _Due, posted: datetime | None) -> datetime | None:
    """Where the last digest ended, so a new hour or zone neither repeats nor skips a message."""
    length = due.plan.calendar.length
    if posted is None or due.time - posted > 1.5 * length:
        return due.plan.calendar.previous(due.time, due.plan.zone)
    return posted if due.time - posted >= length / 2 else None
