"""Decides whether a call is answered, checks the caller's rights, and sees it through."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from adapters.platform import SendError
from bot.commands import answering
from bot.commands.about import START
from bot.commands.answering import Request, call_key, refusal
from bot.commands.call import Effect, Who
from bot.commands.catalog import COMMANDS
from bot.commands.limits import Limits, Verdict
from bot.service import changes
from bot.service.context import STALE_AFTER, Context
from bot.service.intake import storable
from bot.service.publish import Draft, publish, queue
from bot.service.schedule import at_latest
from bot.service.tasks import Tasks
from engine.errors import UserError
from engine.events import ButtonPressed, Command, Event
from storage import calls, outbox, rooms
from storage.database import StorageUnavailable
from storage.outbox import Action, Entry
from storage.rooms import Room
from storage.session import Session

log = logging.getLogger(__name__)

MAX_ARGUMENT = 4_096
RIGHTS_SECONDS = 10.0
SHOWING_AT_ONCE = 8
SLOW_AT_ONCE = 2
_RECORDING_SECONDS, _LOOKS = 2.0, 50
_OUTAGE_SECONDS = 60


def _name(call: Command | ButtonPressed) -> str:
    return call.name if isinstance(call, Command) else call.action.partition(" ")[0]


def erases(event: Event) -> bool:
    if isinstance(event, Command | ButtonPressed):
        return _name(event) in COMMANDS and COMMANDS[_name(event)].effect is Effect.ERASES
    return isinstance(event, changes.ERASING)


class Dispatcher:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.tasks = Tasks()
        self._typed = Limits()
        self._pressed = Limits()
        self._showing = asyncio.Semaphore(SHOWING_AT_ONCE)
        self._showing_slow = asyncio.Semaphore(SLOW_AT_ONCE)

    async def take(self, event: Command | ButtonPressed) -> None:
        """Return once any change is committed. Views are made in the background."""
        if _name(event) not in COMMANDS:
            return
        key = call_key(event.room, event.id, isinstance(event, ButtonPressed))
        async with self._context.database.read() as session:
            room, repeated = (
                await rooms.find(session, event.room),
                await calls.is_known(session, key),
            )
            erased = room is not None and await answering.is_erased(session, room, event)
        if room is None or repeated or (request := await self._request(event)) is None:
            return
        request = replace(request, erased_before=erased)
        verdict = Verdict.IGNORED
        if not request.stale:
            limits = self._pressed if request.pressed else self._typed
            verdict = limits.judge(event.room, event.author, self._context.clock())
        if request.spec.effect is Effect.ERASES and room.admitted:
            await self._change(request, silent=verdict is Verdict.IGNORED)
        elif verdict is Verdict.IGNORED:
            return
        elif obstacle := self._obstacle(room, request, verdict):
            self.tasks.start(self._refuse(request, obstacle))
        elif request.spec.effect is Effect.SHOWS:
            self.tasks.start(self._show(request))
        else:
            await self._change(request, silent=False)

    async def _request(self, event: Command | ButtonPressed) -> Request | None:
        stale = at_latest(self._context.clock) - event.time > STALE_AFTER
        if isinstance(event, Command):
            command = replace(event, argument=storable(event.argument, MAX_ARGUMENT).strip())
            return Request(command, COMMANDS[event.name].for_call(command), stale)
        post = await self._pressed_post(event)
        if post is None or post.action is Action.WITHDRAW:
            return None
        if event.outside and not await self._has_access(event):
            return None
        name, _, argument = event.action.partition(" ")
        # An action can be forged, which gains nothing: it runs as its presser's own command.
        command = Command(
            event.room, event.id, event.time, event.author, name, argument,
            lane=post.content.post.lane, admin=event.admin, handle=event.handle,
        )  # fmt: skip
        return Request(command, COMMANDS[name].for_call(command), stale, post)

    async def _pressed_post(self, press: ButtonPressed) -> Entry | None:
        # A quick press can beat the record of the post that it is on.
        for _ in range(_LOOKS):
            async with self._context.database.read() as session:
                post = await outbox.holding(session, press.room, press.post)
                if post or not await outbox.is_sending(session, press.room):
                    return post
            await asyncio.sleep(_RECORDING_SECONDS / _LOOKS)
        return None

    async def _has_access(self, press: ButtonPressed) -> bool:
        with suppress(SendError, TimeoutError):
            async with asyncio.timeout(RIGHTS_SECONDS):
                return await self._context.platforms[press.room].can_read(press.room, press.author)
        return False

    def _obstacle(self, room: Room, request: Request, verdict: Verdict) -> str | None:
        prefix, owner = self._context.platforms[room.id].prefix, None
        if request.pressed:
            owner = request.pressed.content.owner
        if verdict is Verdict.WARNED:
            return "That is a lot of commands; please wait a minute."
        if not room.admitted and request.spec is not START:
            return (
                "I read nothing here until my operator approves this group, or an admin sends"
                f" {prefix}start with the operator's code."
            )
        if owner not in (None, request.command.author):
            return f"That is someone else's view; send {prefix}{request.spec.name} for your own."
        return None

    async def _is_admin(self, request: Request) -> bool:
        """Raises `UserError` if the command is for admins and the caller is not known as one."""
        command, who = request.command, request.spec.who
        if command.admin or who is Who.ANYONE:
            return command.admin
        platform = self._context.platforms[command.room]
        cause = f"Only an admin can use {platform.prefix}{command.name}."
        try:
            async with asyncio.timeout(RIGHTS_SECONDS):
                if await platform.is_admin(command.room, command.author):
                    return True
        except (SendError, TimeoutError) as error:
            log.warning("Could not check a member's rights in %s: %s", command.room, error)
            cause = "I could not check whether you are an admin; please try again."
        if who is Who.ADMIN:
            raise UserError(cause)
        return False

    async def _change(self, request: Request, silent: bool) -> None:
        context = self._context

        async def transaction(admin: bool) -> None:
            async with context.database.write(request.command.room) as session:
                room = await rooms.find(session, request.command.room)
                if room is None or not await calls.claim(session, request.key, context.clock()):
                    return
                answer = await answering.run(context, session, room, request, admin, private=False)
                if not silent:
                    await queue(context, session, answering.draft(context, request, answer))

        try:
            await context.eraser.around(partial(transaction, await self._is_admin(request)))
        except StorageUnavailable:
            raise
        except Exception as error:
            cause = _explain(error, request)
            if not silent:
                await self._refuse(request, cause)
        await context.courier.wake_all()

    async def _show(self, request: Request) -> None:
        try:
            await self._is_admin(request)
            await _patiently(partial(self._show_current, request))
        except Exception as error:
            await self._refuse(request, _explain(error, request))

    async def _show_current(self, request: Request) -> None:
        context = self._context

        async def build(session: Session) -> Draft | None:
            room = await rooms.find(session, request.command.room)
            if room is None:
                return None
            answer = await answering.show(context, session, room, request)
            return answering.draft(context, request, answer)

        turn = self._showing_slow if request.spec.slow else self._showing
        if not await publish(context, build, partial(self._claim, request), turn):
            raise UserError("Messages here are being changed or deleted; please try again.")

    async def _refuse(self, request: Request, text: str) -> None:
        draft = answering.draft(self._context, request, refusal(text))
        async with self._context.database.write(request.command.room) as session:
            if await self._claim(request, session, draft):
                await queue(self._context, session, draft)
        self._context.courier.wake(request.command.room)

    async def _claim(self, request: Request, session: Session, draft: Draft) -> bool:
        if not await calls.claim(session, request.key, self._context.clock()):
            return False
        if draft.echo is None or request.erased_before:
            return True
        # The caller may have opted out while the answer was being made.
        room = await rooms.find(session, request.command.room)
        return room is not None and not await answering.is_erased(session, room, request.command)


async def _patiently(attempt: Callable[[], Awaitable[None]]) -> None:
    """The call is acknowledged by now, so nobody else would repeat it after an outage."""
    for _ in range(_OUTAGE_SECONDS):
        with suppress(StorageUnavailable):
            return await attempt()
        await asyncio.sleep(1)
    await attempt()


def _explain(error: Exception, request: Request) -> str:
    if isinstance(error, UserError):
        return str(error)
    log.error("The command %s failed", request.spec.name, exc_info=error)
    return "That failed, and nothing was changed; please tell whoever runs the bot."
