"""The outbox's sender: one entry at a time in each queue, and queues side by side."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from weakref import WeakValueDictionary

from adapters.catalog import traits_of
from adapters.platform import NoPrivateChannel, Platform, Refused, RetryLater, SendError
from bot.core.pacing import Pace
from bot.core.platforms import Platforms
from bot.core.schedule import Clock, at_latest
from engine.backoff import Backoff
from engine.tasks import Tasks
from engine.views import Post, PostKind
from storage import delivery, outbox, sent_posts, subscriptions
from storage.database import Database, StorageUnavailable
from storage.delivery import LONGEST_BACKOFF, Failure, Queue
from storage.outbox import Action, Entry
from storage.session import Session

log = logging.getLogger(__name__)

FIRST_PAUSE = 1.0
LONGEST_PAUSE = 60.0  # during an outage; after a refusal the backoff grows further
PRIVATE_PAUSE = 3.0
LAST_POST_SECONDS = 2.0
_RECENT = timedelta(days=1)
_RIGHT_HOLDS = timedelta(seconds=30)  # after a call, which shows that its caller may read the room
_FOR_THE_WHOLE_ROOM = (PostKind.DIGEST, PostKind.NOTICE)
UPDATE_ATTEMPTS = 5  # after which a post that refuses to change is withdrawn


class _NoLongerAReader(Refused):
    pass


class Courier:
    def __init__(self, database: Database, platforms: Platforms[Platform], clock: Clock) -> None:
        self._database = database
        self._platforms = platforms
        self._clock = clock
        self.tasks = Tasks()
        self._look_again: dict[Queue, bool] = {}  # the queues being served
        self._paces: dict[str, Pace] = {}  # by platform
        # A press on a subscriber's post moves it to the other queue, perhaps during a redaction.
        self._under_way: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._finishing = False
        self._actions = {
            Action.SEND: self._send,
            Action.UPDATE: self._update,
            Action.WITHDRAW: self._withdraw,
        }

    def wake(self, room_id: str) -> None:
        """Call after the commit that gave this room work."""
        self._wake(Queue(room_id))

    async def resume(self) -> None:
        """Call at start-up when there is no other sender: the last run may have died mid-send."""
        async with self._database.write() as session:
            await delivery.mark_unsent_unconfirmed(session)

    async def wake_all(self) -> None:
        async with self._database.read() as session:
            waiting = await delivery.rooms_with_work(session)
        for room_id in waiting:
            if room_id in self._platforms:
                self.wake(room_id)

    async def finish(self) -> None:
        """Start no more posts, and let those under way finish so that the next run repeats none."""
        self._finishing = True
        await self.tasks.drain_for(LAST_POST_SECONDS)

    def _wake(self, queue: Queue) -> None:
        if queue not in self._look_again:
            self.tasks.start(self._serve(queue))
        self._look_again[queue] = True

    async def _serve(self, queue: Queue) -> None:
        backoff = Backoff(FIRST_PAUSE, LONGEST_PAUSE)
        step = self._step_at_pace if queue.to_subscribers else self._step
        try:
            while self._look_again[queue] and not self._finishing:
                self._look_again[queue] = False
                try:
                    if await step(queue):
                        self._look_again[queue] = True
                    else:
                        await self._plan_ahead(queue)
                    backoff.reset()
                except (RetryLater, StorageUnavailable) as error:
                    log.info("Posts to %s must wait: %s", queue.room_id, error)
                    pause = backoff.next_pause()
                    await asyncio.sleep(getattr(error, "seconds", None) or pause)
                    self._look_again[queue] = True
        finally:
            del self._look_again[queue]

    async def _step(self, queue: Queue) -> bool:
        """Attempt the next entry. False if there is none."""
        if entry := await self._next(queue):
            async with self._under_way.setdefault(entry.serial, asyncio.Lock()):
                await self._attempt(entry)
        return entry is not None

    async def _step_at_pace(self, queue: Queue) -> bool:
        if queue.room_id not in self._platforms or not await self._has_work(queue):
            return False
        name = self._platforms[queue.room_id].name
        # The entry is read only after the wait, during which it may be redacted or withdrawn.
        async with self._paces.setdefault(name, Pace(traits_of(name).subscriber_pause)).turn():
            return not self._finishing and await self._step(queue)

    async def _has_work(self, queue: Queue) -> bool:
        async with self._database.read() as session:
            return await delivery.has_work(session, queue, self._clock())

    async def _next(self, queue: Queue) -> Entry | None:
        async with self._database.read() as session:
            return await delivery.next_for(session, queue, self._clock())

    async def _plan_ahead(self, queue: Queue) -> None:
        """Once a room's own posts are out, turn to its subscribers. Set a timer for any retry."""
        room_id = queue.room_id
        async with self._database.read() as session:
            due, to_subscribers = await delivery.left_in(session, room_id)
        if to_subscribers and not queue.to_subscribers:
            self._wake(Queue(room_id, to_subscribers=True))
        if due is not None and room_id in self._platforms:
            seconds = max(FIRST_PAUSE, (due - self._clock()).total_seconds())
            self.tasks.call_later(room_id, seconds, partial(self.wake, room_id))

    async def _attempt(self, entry: Entry) -> None:
        assert entry.action
        try:
            parts = await self._actions[entry.action](entry)
        except StorageUnavailable:
            raise
        except Exception as error:
            if not isinstance(error, SendError):
                log.exception("A post in %s failed", entry.content.post.room)
            # Only a rate limit, which names its wait, proves that nothing was posted.
            unclear = isinstance(error, RetryLater) and not error.seconds
            if unclear and entry.action is not Action.WITHDRAW and not entry.unconfirmed:
                await self._record(partial(delivery.mark_unconfirmed, entry=entry))
            await (self._not_sent if entry.action is Action.SEND else self._retry)(entry, error)
        else:
            await self._finish(entry, parts)

    async def _send(self, entry: Entry) -> Sequence[str]:
        post = entry.content.post
        late = self._clock() > entry.expires
        # Sends are idempotent by key, so a repeat would return the earlier message with its old
        # text.
        if (late or post.redacted) and (parts := await self._all_parts(entry)):
            return await self._platforms[post.room].edit(parts, post) if post.redacted else parts
        if late:
            await self._give_up(entry, "it waited too long")
            return ()
        if at_latest(self._clock) > entry.expires:
            raise RetryLater("no platform has confirmed the time yet", FIRST_PAUSE)
        waited = self._clock() - (entry.content.queued or self._clock())
        if entry.feed or (post.private_to and post.view.references() and waited > _RIGHT_HOLDS):
            await self._require_right_to_read(post)
        if (earlier := entry.content.points_to) and not await self._stands(earlier):
            return ()
        return await self._platforms[post.room].send(post)

    async def _stands(self, key: str) -> bool:
        async with self._database.read() as session:
            entry = await outbox.with_key(session, key)
        return entry is not None and bool(entry.parts) and entry.action is not Action.WITHDRAW

    async def _require_right_to_read(self, post: Post) -> None:
        """Not every platform tells the bot when a member leaves, or loses access to a room."""
        assert post.private_to
        if not await self._platforms[post.room].can_read(post.room, post.private_to):
            member = self._database.cipher.hash(post.private_to)
            await self._record(partial(subscriptions.end, room_id=post.room, member=member))
            raise _NoLongerAReader("its recipient may no longer read the room")

    async def _update(self, entry: Entry) -> Sequence[str]:
        post = entry.content.post
        return await self._platforms[post.room].edit(await self._all_parts(entry), post)

    async def _withdraw(self, entry: Entry) -> Sequence[str]:
        post = entry.content.post
        # Even without parts: the adapter may know of some from a send that broke off.
        await self._platforms[post.room].retract(await self._all_parts(entry), post)
        return ()

    async def _all_parts(self, entry: Entry) -> Sequence[str]:
        """The ids of the post's messages, including any whose sending was never confirmed."""
        post, queued = entry.content.post, entry.content.queued
        if not entry.unconfirmed or queued is None:
            return entry.parts
        # The outbox knows every recent post, so none of those can be taken for a part of this one.
        since = max(queued, self._clock() - _RECENT) if entry.parts else queued
        found = await self._platforms[post.room].find_sent(post, since)
        async with self._database.read() as session:
            return [*entry.parts, *await outbox.unknown_among(session, found)]

    async def _not_sent(self, entry: Entry, error: Exception) -> None:
        post = entry.content.post
        if entry.content.hint and self._is_out_of_reach(entry, error):
            return await self._record(partial(delivery.give_hint, entry=entry))
        if isinstance(error, RetryLater):
            if post.private_to and not entry.feed:  # the room need not wait for one member's chat
                pause = timedelta(seconds=error.seconds or PRIVATE_PAUSE)
                until = self._clock() + min(pause, LONGEST_BACKOFF)
                return await self._record(partial(delivery.defer, entry=entry, until=until))
            if entry.feed:  # the trouble may lie with this one subscriber
                await self._record(partial(delivery.move_back, entry=entry))
            raise error  # the room's posts keep their order, so they all wait
        if isinstance(error, Refused) and post.lane and post.kind in _FOR_THE_WHOLE_ROOM:
            log.warning("A post in %s goes to the main chat instead: %s", post.room, error)
            await self._record(partial(delivery.leave_lane, entry=entry))
            return
        await self._give_up(entry, str(error) if isinstance(error, SendError) else "an error")
        lost = entry.unconfirmed or not isinstance(error, Refused)
        await self._finish(entry, (), lost)
        if lost and post.redacted:  # an earlier version may be out
            await self._record(partial(outbox.withdraw, serials=[entry.serial]))

    def _is_out_of_reach(self, entry: Entry, error: Exception) -> bool:
        """Whether a private post has certainly not arrived, and will not while it is of use."""
        if entry.unconfirmed or isinstance(error, _NoLongerAReader):
            return isinstance(error, NoPrivateChannel)
        if isinstance(error, RetryLater) and error.seconds:
            return self._clock() + timedelta(seconds=error.seconds) > entry.expires
        return isinstance(error, Refused)

    async def _give_up(self, entry: Entry, reason: str) -> None:
        post = entry.content.post
        log.warning("Gave up on a post in %s: %s", post.room, reason)
        if not post.private_to:  # the room's admins can do nothing about a member's direct chat
            failure = Failure(self._clock(), reason)
            await self._record(partial(delivery.mark_failed, entry=entry, failure=failure))

    async def _retry(self, entry: Entry, error: Exception) -> None:
        """Any refusal may be temporary: a right can be given back, and a bot added again."""
        away = isinstance(error, RetryLater)
        if not away and entry.action is Action.UPDATE and entry.attempts + 1 >= UPDATE_ATTEMPTS:
            await self._record(partial(outbox.withdraw, serials=[entry.serial]))
            return
        if isinstance(error, SendError):
            level = logging.INFO if away or entry.attempts else logging.WARNING
            log.log(
                level, "Will try again to change a post in %s: %s", entry.content.post.room, error
            )
        longest = LONGEST_PAUSE if away else LONGEST_BACKOFF.total_seconds()
        pause = Backoff(FIRST_PAUSE, longest).pause_after(entry.attempts)
        if isinstance(error, RetryLater) and error.seconds:
            pause = error.seconds
        now = self._clock()
        until = now + min(timedelta(seconds=pause), LONGEST_BACKOFF)
        await self._record(
            partial(delivery.postpone, entry=entry, now=now, until=until, whole_room=away)
        )

    async def _finish(self, entry: Entry, parts: Sequence[str], lost: bool = False) -> None:
        now = self._clock()
        await self._record(lambda session: sent_posts.finish(session, entry, parts, now, lost))

    async def _record(self, change: Callable[[Session], Awaitable[object]]) -> None:
        # The platform has already acted, so retry until that is stored, or the post is sent twice.
        while True:
            with suppress(StorageUnavailable):
                async with self._database.write() as session:
                    await change(session)
                return
            await asyncio.sleep(FIRST_PAUSE)
