"""Finds the room that a call in a direct chat is about, and submits it there.

It runs where the platform's connection is, and writes nothing: a call becomes an event only once
the platform has said that its caller may read the room.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from aiolimiter import AsyncLimiter
from cachetools import FIFOCache

from adapters.catalog import platform_name
from adapters.platform import PlatformQueries
from bot.core.commands import direct_views
from bot.core.commands.call import Spec
from bot.core.commands.limits import Limits, Rate
from bot.core.commands.room_names import is_named, split_room
from bot.core.commands.turns import Turns
from bot.core.core import STALE_AFTER
from bot.core.platforms import Platforms, has_access
from bot.core.schedule import Clock, at_latest
from engine.events import Command, Event
from engine.i18n import speaking
from engine.views import Post, View
from storage import likely_rooms
from storage.database import Database
from storage.rooms import Room

MOST_ASKED = 50  # rooms, about each of which one call asks the platform
ASKED_PER_SECOND = 20  # for all callers, so that strangers cannot use up the bot's rate limit
_LONGEST_WAIT = 30.0  # seconds, behind other callers
_GREETING_PAUSE = timedelta(minutes=1)


class DirectCalls:
    def __init__(
        self,
        database: Database,
        commands: Mapping[str, Spec],
        platforms: Platforms[PlatformQueries],
        clock: Clock,
        submit: Callable[[Sequence[Event]], Awaitable[None]],
    ) -> None:
        self._database, self._commands, self._platforms = database, commands, platforms
        self._clock, self._submit = clock, submit
        self._limits = Limits()
        self._turns = Turns(slots=4, per_room=1)
        self._asking = AsyncLimiter(2 * MOST_ASKED, 2 * MOST_ASKED / ASKED_PER_SECOND)
        self._greeted: FIFOCache[str, datetime] = FIFOCache(10_000)

    async def take(self, call: Command) -> Post | None:
        """See `Host.take_direct`."""
        if at_latest(self._clock) - call.time > STALE_AFTER:
            return None
        rate = self._limits.judge(call.room, call.author, self._clock())
        if rate is Rate.IGNORED:
            return None
        # The id is stored in the clear, where it must not name the member or clash with the room's.
        call = replace(call, id=self._database.cipher.hash(f"{call.room} {call.id}"))
        with speaking(call.language):
            view = direct_views.too_many() if rate is Rate.WARNED else await self._answer(call)
        if view is None:
            return None
        return Post(
            call.id, call.room, view, private_to=call.author, handle=call.handle, direct=True
        )

    async def _answer(self, call: Command) -> View | None:
        prefix, spec = self._platforms[call.room].prefix, self._commands.get(call.name)
        if spec is None and not self._may_greet(call.author):
            return None
        # Telegram opens every direct chat with /start.
        if spec is None or spec.name == "help" or (spec.admits and not call.argument):
            return direct_views.welcome(self._commands.values(), prefix)
        if not spec.works_directly:
            return direct_views.only_in_groups(prefix + spec.name)
        name, argument = split_room(call.argument)
        try:
            # One turn at a time for a member, so that their calls keep their order.
            async with asyncio.timeout(_LONGEST_WAIT) as wait, self._turns.take(call.author, ""):
                readable = await self._readable(call, name)
                wait.reschedule(None)
                if len(readable) == 1:
                    await self._submit([replace(call, room=readable[0].id, argument=argument)])
                    return None
        except TimeoutError:
            return direct_views.too_many()
        if not readable:
            return direct_views.no_room(prefix + spec.name)
        return direct_views.choice(readable, spec.name, argument, prefix)

    def _may_greet(self, member: str) -> bool:
        """Seldom, since the other side may be a bot that answers everything too."""
        now, last = self._clock(), self._greeted.get(member)
        if last is not None and now - last < _GREETING_PAUSE:
            return False
        self._greeted[member] = now
        return True

    async def _readable(self, call: Command, name: str | None) -> list[Room]:
        async with self._database.read() as session:
            member = session.cipher.hash(call.author)
            rooms = await likely_rooms.of(session, platform_name(call.room), member)
        link = self._platforms[call.room].parse_link(call.argument)
        if name is not None:
            rooms = [room for room in rooms if is_named(room, name)]
        elif link is not None:
            rooms = [room for room in rooms if room.id == link.room]
        rooms = rooms[:MOST_ASKED]
        await self._asking.acquire(len(rooms))
        answers = await asyncio.gather(
            *(has_access(self._platforms, room.id, call.author) for room in rooms)
        )
        readable = [room for room, allowed in zip(rooms, answers, strict=True) if allowed]
        # On Discord, every unused channel would otherwise be offered.
        return [room for room in readable if room.last_number] or readable
