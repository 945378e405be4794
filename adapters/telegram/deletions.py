"""Finds out whether messages were deleted, which Telegram announces to no bot."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from time import monotonic

from cachetools import FIFOCache
from telegram import ChatMember

from adapters.telegram.connection import Connection
from adapters.telegram.ids import chat_of, is_number
from adapters.telegram.probe import Probe
from adapters.telegram.seen import SeenMessages
from engine.events import Deleted, Event
from engine.tasks import Tasks
from engine.views import MessageRef

log = logging.getLogger(__name__)

MAX_PENDING = 200  # in a room
CONTROLS = 2  # how many messages known to exist are probed as a control
# A post may have quoted what Telegram did not answer for. It is asked again, for about four hours.
FIRST_RECHECK, RECHECKS = 15.0, 10

Check = asyncio.Task[set[int]]  # its result is the deleted messages


class DeletionCheck:
    def __init__(
        self,
        connection: Connection,
        seen: SeenMessages,
        tasks: Tasks,
        report: Callable[[Event], None],
        memory_seconds: float,
    ) -> None:
        self._connection = connection
        self._probe = Probe(connection)
        self._seen = seen
        self._tasks = tasks
        self._report = report
        self._memory_seconds = memory_seconds
        self._exists_until: FIFOCache[tuple[str, int], float] = FIFOCache(100_000)
        self._pending: dict[str, dict[int, Check]] = {}

    async def gone(self, messages: Sequence[MessageRef], seconds: float) -> set[str]:
        """What is known after `seconds`. Slower checks go on, and report what they find."""
        rooms = defaultdict(list)
        for message in messages:
            if is_number(message.id) and not self._is_remembered(message.room, int(message.id)):
                rooms[message.room].append(int(message.id))
        checks = {check for room, ids in rooms.items() for check in self.start(room, ids)}
        if not checks:
            return set()
        done, _ = await asyncio.wait(checks, timeout=seconds)
        finished = (check for check in done if not check.cancelled() and not check.exception())
        deleted = {str(number) for check in finished for number in check.result()}
        return deleted & {message.id for message in messages}

    def start(self, room: str, messages: Sequence[int], failures: int = 0) -> set[Check]:
        """The checks that cover these messages, some of which may be under way already."""
        pending = self._pending.setdefault(room, {})
        if new := [each for each in messages if each not in pending][: MAX_PENDING - len(pending)]:
            check = self._tasks.start(self._check(room, new, failures))
            check.add_done_callback(lambda _: [pending.pop(each, None) for each in new])
            pending |= dict.fromkeys(new, check)
        return {pending[each] for each in messages if each in pending}

    def _is_remembered(self, room: str, message: int) -> bool:
        return monotonic() < self._exists_until.get((room, message), 0)

    async def _check(self, room: str, messages: list[int], failures: int) -> set[int]:
        first = await self._seen.first(room)
        if first is None:
            return set()
        asked = [each for each in messages if each >= first]
        found, missing = await self._sort(room, asked)
        self._recheck(room, set(asked).difference(found, missing), failures)
        if not missing:
            return set()
        # "Not found" also stands for a look-up that failed, and for a message that the bot may
        # not see. Erasure is final, so ask again, and then for a message that should be there.
        _, missing = await self._sort(room, missing)
        if not missing:
            return set()
        others = [each for each in (*self._seen.latest(room), first) if each not in missing]
        if not await self._finds_any(room, found[:CONTROLS]) and not (
            await self._finds_any(room, others) and await self._reads_everything(room)
        ):
            log.warning("Erased nothing in %s, where messages may be hidden from the bot", room)
            return set()
        self._report(Deleted(room, tuple(map(str, missing))))
        return set(missing)

    def _recheck(self, room: str, unanswered: set[int], failures: int) -> None:
        if unanswered and failures < RECHECKS:
            again = partial(self.start, room, sorted(unanswered), failures + 1)
            name = f"check {room} {sorted(unanswered)}"
            self._tasks.call_later(name, FIRST_RECHECK * 2**failures, again)

    async def _sort(self, room: str, messages: Iterable[int]) -> tuple[list[int], list[int]]:
        """Split the messages into those that Telegram finds and those that it reports missing."""
        asked = list(messages)
        answers = await asyncio.gather(*(self._probe.finds(room, each) for each in asked))
        found = [each for each, answer in zip(asked, answers, strict=True) if answer]
        for each in found:
            self._exists_until[(room, each)] = monotonic() + self._memory_seconds
        return found, [each for each, answer in zip(asked, answers, strict=True) if answer is False]

    async def _finds_any(self, room: str, messages: Iterable[int]) -> bool:
        for message in dict.fromkeys(messages):
            if await self._probe.finds(room, message):
                return True
        return False

    async def _reads_everything(self, room: str) -> bool:
        """In privacy mode the bot still sees commands, so finding one would prove nothing."""
        me = await self._connection.call(lambda bot: bot.get_me())
        if me.can_read_all_group_messages is not False:
            return True
        own = await self._connection.call(lambda bot: bot.get_chat_member(chat_of(room), me.id))
        return own.status == ChatMember.ADMINISTRATOR
