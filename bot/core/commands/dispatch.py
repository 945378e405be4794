"""Decides whether a command or button press is answered, and hands it to the runner."""

import asyncio
from dataclasses import replace

from bot.core import changes, codes
from bot.core.commands import answering
from bot.core.commands.answering import Request, call_key
from bot.core.commands.call import Effect, Spec
from bot.core.commands.limits import Limits, Rate
from bot.core.commands.room_names import split_room
from bot.core.commands.runner import Runner
from bot.core.core import STALE_AFTER, Core
from bot.core.feature import Component
from bot.core.ingest import storable
from bot.core.linking.review import Reviews
from bot.core.platforms import has_access
from bot.core.schedule import at_latest
from engine.events import ButtonPressed, Command, Event
from engine.i18n import _, speaking
from storage import calls, delivery, outbox, rooms
from storage.outbox import Action, Entry
from storage.rooms import Room

MAX_ARGUMENT = 4_096
_RECORDING_SECONDS, _LOOKS = 2.0, 50


def spec_of(core: Core, event: Event) -> Spec | None:
    """None for any event but a call of a known command."""
    if isinstance(event, ButtonPressed):
        name, _space, argument = event.action.partition(" ")
    elif isinstance(event, Command):
        name, argument = event.name, event.argument
    else:
        return None
    return core.commands[name].for_argument(argument) if name in core.commands else None


def erases(core: Core, event: Event) -> bool:
    spec = spec_of(core, event)
    return spec.effect is Effect.ERASES if spec else isinstance(event, changes.ERASING)


class Dispatcher(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._runner = Runner(core, self.tasks)
        self._typed, self._pressed = Limits(), Limits()

    async def take(self, event: Command | ButtonPressed) -> None:
        """Return once any change is committed. Views are made in the background."""
        if (spec := spec_of(self.core, event)) is None:
            return
        key = call_key(event.room, event.id, isinstance(event, ButtonPressed))
        async with self.core.database.read() as session:
            room = await rooms.find(session, event.room)
            if room is None or await calls.is_known(session, key):
                return
            erased = await answering.is_erased(session, room, event)
        if (request := await self._request(event, spec, room)) is None:
            return
        private_room = room.admitted and self.core.policy.settings(room).answers == "private"
        request = replace(
            request, erased_before=erased, admin=event.admin or None, private_room=private_room
        )
        own = event.language if request.is_private else ""
        language = self.core.policy.language(room, own)
        with speaking(language):
            await self._answer(room, replace(request, language=language))

    async def _answer(self, room: Room, request: Request) -> None:
        spec, rate = request.spec, Rate.IGNORED
        if not request.stale:
            limits = self._pressed if request.pressed else self._typed
            rate = limits.judge(room.id, request.command.author, self.core.clock())
        runs = room.admitted and (rate is Rate.ALLOWED or spec.effect is Effect.ERASES)
        if runs and spec.reads_links:
            await self.core.get(Reviews).catch_up(room.id)
            if spec.effect is Effect.SHOWS:
                self.core.get(Reviews).keep_close(room.id)
        if spec.effect is Effect.ERASES and room.admitted:
            await self._runner.change(request, silent=rate is Rate.IGNORED)
        elif rate is Rate.IGNORED:
            return
        elif obstacle := self._obstacle(room, request, rate):
            self.tasks.start(self._runner.refuse(request, obstacle))
        elif spec.effect is Effect.SHOWS:
            self._runner.show(request)
        else:
            await self._runner.change(request, silent=False)

    async def _request(
        self, event: Command | ButtonPressed, spec: Spec, room: Room
    ) -> Request | None:
        stale = at_latest(self.core.clock) - event.time > STALE_AFTER
        if isinstance(event, Command):
            argument = storable(event.argument, MAX_ARGUMENT).strip()
            # A command that was offered in the direct chat works in its room too.
            named, rest = split_room(argument)
            argument = rest if named == str(room.key) else argument
            return Request(replace(event, argument=argument), spec, stale)
        post = await self._pressed_post(event)
        if post is None or post.action is Action.WITHDRAW:
            return None
        if event.outside and not await has_access(self.core.platforms, event.room, event.author):
            return None
        name, _space, argument = event.action.partition(" ")
        # An action can be forged, which gains nothing: it runs as its presser's own command.
        command = Command(
            event.room, event.id, event.time, event.author, name, argument,
            lane=post.content.post.lane, admin=event.admin, handle=event.handle,
            direct=post.content.post.direct, language=event.language,
        )  # fmt: skip
        return Request(command, spec, stale, post)

    async def _pressed_post(self, press: ButtonPressed) -> Entry | None:
        # A quick press can arrive before the post that it is on is recorded as sent.
        for _look in range(_LOOKS):
            async with self.core.database.read() as session:
                post = await outbox.holding(session, press.room, press.post)
                if post or not await delivery.is_sending(session, press.room):
                    return post
            await asyncio.sleep(_RECORDING_SECONDS / _LOOKS)
        return None

    def _obstacle(self, room: Room, request: Request, rate: Rate) -> str | None:
        prefix = self.core.platforms[room.id].prefix
        owner = request.pressed.content.owner if request.pressed else None
        if rate is Rate.WARNED:
            return _("That is a lot of commands; please wait a minute.")
        if not room.admitted and not request.spec.admits:
            cause = _(
                "I read nothing here until my operator approves this group, or an admin sends"
                " {command} with a code.",
                command=f"{prefix}start",
            )
            return f"{cause} {_(codes.WHERE)}"
        if owner not in (None, request.command.author):
            command = prefix + request.spec.name
            return _("That is someone else's view; send {command} for your own.", command=command)
        return None
