"""Runs commands in fair turns, checks the caller's rights, and queues the answers.

Quick commands and those that need a model wait in separate queues. Each queue serves rooms in
turn, and a room can fill only a part of it, so no room can keep another waiting.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from adapters.platform import SendError
from bot.core.commands import answering
from bot.core.commands.answering import ANSWER_LIFE, Request, open_call, refusal
from bot.core.commands.call import Effect, NeedsRights, Who
from bot.core.commands.recent_views import RecentViews
from bot.core.commands.turns import Turns
from bot.core.compute import NeedsModel, without_model_work
from bot.core.core import Core
from bot.core.platforms import RIGHTS_SECONDS
from bot.core.publish import Draft, publish, queue
from engine.backoff import retry
from engine.errors import UserError
from engine.i18n import _, speaking
from engine.tasks import Tasks
from storage import calls, rooms
from storage.database import StorageUnavailable
from storage.outbox import NOTHING
from storage.session import Session

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, core: Core, tasks: Tasks) -> None:
        self._core, self._tasks = core, tasks
        # Together they stay below the database's number of readers.
        self._quick, self._slow = Turns(slots=8, per_room=2), Turns(slots=2, per_room=1)
        # The requests under way, each with the latest repeat that came too late to share it.
        self._repeats: dict[Hashable, Request | None] = {}

    def show(self, request: Request) -> None:
        """Answer in the background. A caller's repeats of one request are merged."""
        if (key := _merge_key(request)) in self._repeats:
            self._repeats[key] = request
        else:
            self._repeats[key] = None
            self._tasks.start(self._show_with_repeats(request))

    async def change(self, request: Request, silent: bool) -> None:
        """Return once the change is committed, with its answer unless it is `silent`."""
        try:
            await self._with_rights(request, partial(self._commit, silent=silent))
        except Exception as error:
            # An erasure that fails is not given up: see `FailedErasures`.
            insists = request.spec.effect is Effect.ERASES and not isinstance(error, UserError)
            if insists or isinstance(error, StorageUnavailable):
                raise
            cause = _explain(error, request)
            if not silent:
                await self.refuse(request, cause)
        await self._core.courier.wake_all()

    async def refuse(self, request: Request, text: str) -> None:
        with speaking(request.language):
            draft = answering.draft(self._core, request, refusal(text))
        async with self._core.database.write(request.command.room) as session:
            if await self._claim(request, session, draft):
                await queue(self._core, session, draft)
        self._core.courier.wake(request.command.room)

    async def _with_rights(
        self, request: Request, run: Callable[[Request], Awaitable[None]]
    ) -> None:
        """The platform is asked only if the outcome depends on it, and never under a lock."""
        if request.spec.who is not Who.ADMIN or request.admin:
            try:
                return await run(request)
            except NeedsRights:
                pass
        command, platform = request.command, self._core.platforms[request.command.room]
        try:
            async with asyncio.timeout(RIGHTS_SECONDS):
                admin = await platform.is_admin(command.room, command.author)
        except (SendError, TimeoutError) as error:
            log.warning("Could not check a member's rights in %s: %s", command.room, error)
            cause = _("I could not check whether you are an admin; please try again.")
            raise UserError(cause) from None
        if request.spec.who is Who.ADMIN and not admin:
            typed = platform.prefix + command.name
            raise UserError(_("Only an admin can use {command}.", command=typed))
        await run(replace(request, admin=admin))

    async def _commit(self, request: Request, silent: bool) -> None:
        core, prepared = self._core, await self._prepare(request)

        async def transaction() -> None:
            async with core.database.write(request.command.room) as session:
                room = await rooms.find(session, request.command.room)
                if room is None or not await calls.claim(session, request.key, core.clock()):
                    return
                call = open_call(core, session, room, request, request.is_private)
                call.prepared = prepared
                with without_model_work():
                    answer = await answering.run(call)
                if not silent and answer.view is not NOTHING:  # or its feature answers later
                    await queue(core, session, answering.draft(core, request, answer))

        await core.eraser.around(transaction)
        core.get(RecentViews).changed(request.command.room)

    async def _prepare(self, request: Request) -> Any:
        if request.spec.prepare is None:
            return None
        async with self._turn(request, slow=True), self._core.database.read() as session:
            room = await rooms.find(session, request.command.room)
            return room and await request.spec.prepare(
                open_call(self._core, session, room, request, request.is_private)
            )

    async def _show_with_repeats(self, first: Request) -> None:
        key, waiting = _merge_key(first), [first]
        try:
            for request in waiting:
                with speaking(request.language):
                    try:
                        await self._with_rights(request, self._show_patiently)
                    except Exception as error:
                        await self.refuse(request, _explain(error, request))
                if repeat := self._repeats[key]:
                    self._repeats[key] = None
                    waiting.append(repeat)
        finally:
            del self._repeats[key]

    async def _show_patiently(self, request: Request) -> None:
        """The call is acknowledged by now, so nobody else would repeat it after an outage."""

        async def attempt() -> None:
            try:
                await self._publish(request, slow=False)
            except NeedsModel:
                await self._publish(request, slow=True)

        async with asyncio.timeout(ANSWER_LIFE.total_seconds()):
            await retry("An answer", attempt, on=StorageUnavailable)

    async def _publish(self, request: Request, slow: bool) -> None:
        core, recent = self._core, self._core.get(RecentViews)

        async def build(session: Session) -> Draft | None:
            room = await rooms.find(session, request.command.room)
            if room is None:
                return None
            answer = await answering.show(core, session, room, request)
            return answering.draft(core, request, answer)

        async def claim(session: Session, draft: Draft) -> bool:
            if not await self._claim(request, session, draft):
                return False
            if other := await recent.instead_of(session, request, draft):
                await queue(core, session, other)
            return other is None

        await recent.check(request.command)
        if not await publish(core, build, claim, partial(self._turn, request, slow)):
            raise UserError(_("Messages here are being changed or deleted; please try again."))

    @asynccontextmanager
    async def _turn(self, request: Request, slow: bool) -> AsyncIterator[None]:
        command = request.command
        async with (self._slow if slow else self._quick).take(command.room, command.author):
            if (key := _merge_key(request)) in self._repeats:
                self._repeats[key] = None  # this answer will show all that those would have
            with nullcontext() if slow else without_model_work():
                yield

    async def _claim(self, request: Request, session: Session, draft: Draft) -> bool:
        if not await calls.claim(session, request.key, self._core.clock()):
            return False
        if draft.echo is None or request.erased_before:
            return True
        # The caller may have opted out while the answer was being made.
        room = await rooms.find(session, request.command.room)
        return room is not None and not await answering.is_erased(session, room, request.command)


def _merge_key(request: Request) -> Hashable:
    command, pressed = request.command, request.pressed and request.pressed.serial
    words = (command.name, command.argument, command.spoilers, command.private, command.direct)
    return (command.room, command.lane, command.author, command.target, pressed, *words)


def _explain(error: Exception, request: Request) -> str:
    if isinstance(error, UserError):
        return str(error)
    log.error("The command %s failed", request.spec.name, exc_info=error)
    return _("That failed, and nothing was changed; please tell whoever runs the bot.")
