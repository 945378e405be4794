"""Runs a command for the right audience, and drafts the post that answers it."""

from dataclasses import dataclass, replace
from datetime import timedelta

from bot.core.commands.call import Call, Effect, OnlyInPrivate, Spec, Who
from bot.core.core import Core
from bot.core.publish import Draft
from bot.core.views.provenance import echoes
from bot.core.views.reader import Reader, history_start
from bot.core.views.text import one_line, say
from engine.errors import UserError
from engine.events import ButtonPressed, Command
from engine.messages import Message
from engine.redaction import Quote
from engine.views import Post, View
from storage import tombstones
from storage.outbox import Echo, Entry
from storage.rooms import Room
from storage.session import Session

# By then the talk has moved on, and a late answer is only clutter.
ANSWER_LIFE = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class Request:
    """A typed command, or a pressed button as the command that it stands for."""

    command: Command
    spec: Spec
    stale: bool
    pressed: Entry | None = None
    erased_before: bool = False  # see `is_erased`, as it was when the call came
    admin: bool | None = None  # None until the platform has been asked

    @property
    def key(self) -> str:
        return call_key(self.command.room, self.command.id, self.pressed is not None)


def call_key(room_id: str, event_id: str, pressed: bool) -> str:
    return f"{'press' if pressed else 'command'} {room_id} {event_id}"


@dataclass(frozen=True, slots=True)
class Answer:
    view: View
    private: bool = False
    fallback: View | None = None  # for the room, if the caller cannot be reached privately
    readers: tuple[Reader, ...] = ()
    refusal: bool = False
    foreign: bool = False  # it asked for another room's messages

    @property
    def quoted(self) -> set[Quote]:
        return {quote for reader in self.readers for quote in reader.quoted}


def refusal(text: str) -> Answer:
    return Answer(say(one_line(text)), refusal=True)


def open_call(core: Core, session: Session, room: Room, request: Request, private: bool) -> Call:
    command, spec, pressed = request.command, request.spec, request.pressed is not None
    call = Call(core, session, room, command, spec, request.admin, request.stale, private, pressed)
    # Whatever follows it, `/optout` means just that.
    if command.argument and not spec.argument and spec.effect is not Effect.ERASES:
        raise call.usage()
    return call


async def run(call: Call) -> Answer:
    """Raises the command's `UserError`."""
    return Answer(await call.spec.run(call), call.private, readers=tuple(call.readers))


async def show(core: Core, session: Session, room: Room, request: Request) -> Answer:
    """The answer of a command that changes nothing: for the room, or else for the caller alone."""

    async def attempt(private: bool) -> Answer:
        try:
            return await run(open_call(core, session, room, request, private))
        except UserError as error:
            return replace(refusal(str(error)), foreign=isinstance(error, OnlyInPrivate))

    if request.pressed and request.pressed.content.post.private_to is not None:
        return await attempt(private=True)
    public = await attempt(private=False)
    audiences = (request.command.author, None)
    starts = [await history_start(session, room, core.policy, who) for who in audiences]
    own = await attempt(private=True) if public.foreign or starts[0] != starts[1] else public
    # Having a longer history is no reason for a private answer unless it shows more.
    personal = request.spec.personal and not request.pressed
    wanted = public.foreign or personal or own.quoted - public.quoted
    if not wanted or (own.refusal and not public.foreign):
        return public
    return Answer(own.view, True, public.view, own.readers + public.readers)


def draft(core: Core, request: Request, answer: Answer) -> Draft:
    command, pressed = request.command, request.pressed
    # A press on a public post gets a post of its own where the presser may see more than the room.
    if pressed and not answer.refusal and (pressed.content.post.private_to or not answer.private):
        # The post stays where it is, for the audience that it has.
        page = replace(
            pressed.content.post,
            key=request.key,
            view=answer.view,
            handle=command.handle,
            redacted=False,
        )
        owner = pressed.content.owner
        return Draft(page, ANSWER_LIFE, answer.readers, owner=owner, replaces=pressed.serial)
    reply = Post(
        key=request.key,
        room=command.room,
        view=answer.view,
        lane=command.lane,
        in_reply_to=None if pressed else command.id,
        private_to=command.author if answer.private or pressed else None,
        handle=command.handle,
    )
    owner = command.author if request.spec.personal or answer.private else None
    echo = _echo(core, request, answer)
    return Draft(reply, ANSWER_LIFE, answer.readers, answer.fallback, owner, echo)


def _echo(core: Core, request: Request, answer: Answer) -> Echo | None:
    if request.spec.who is Who.ADMIN and not answer.refusal:
        return None  # it states the room's settings, which outlast whoever chose them
    command = request.command
    caller = core.database.cipher.hash(command.author)
    typed = " ".join((command.argument, *command.spoilers))
    if any(echoes(view, typed) for view in (answer.view, answer.fallback) if view):
        return Echo(caller, command.id)
    return Echo(caller, None) if request.spec.personal and not answer.refusal else None


async def is_erased(session: Session, room: Room, call: Command | ButtonPressed) -> bool:
    """Whether an erasure would have taken the call, had it been stored like a message."""
    # Telegram counts whole seconds, and an erasure spares what has its own time.
    time = call.time - timedelta.resolution
    as_message = Message(call.id, time, call.author, "", "", room=room.id)
    [refused] = await tombstones.refuse(session, [(room, as_message)])
    return refused
