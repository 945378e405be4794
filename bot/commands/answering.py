"""Runs a command for the right audience, and puts its answer in the outbox."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

from bot.commands.call import Call, OnlyInPrivate, Spec
from bot.commands.catalog import COMMANDS
from bot.service.context import Context
from bot.views.reader import Reader, history_start
from bot.views.text import one_line, say
from engine.errors import UserError
from engine.events import Command
from engine.views import Post, View
from storage import messages, outbox
from storage.outbox import Entry, Letter, Quote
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
    quoted: set[Quote] = field(default_factory=set)
    refusal: bool = False
    foreign: bool = False  # it asked for another room's messages
    sources: frozenset[str] = frozenset()  # the ids of the rooms that it read
    readers: tuple[Reader, ...] = ()


def refusal(text: str) -> Answer:
    return Answer(say(one_line(text)), refusal=True)


async def run(
    context: Context, session: Session, room: Room, request: Request, admin: bool, private: bool
) -> Answer:
    """Raises the command's `UserError`."""
    command, spec = request.command, request.spec
    catalog = list(COMMANDS.values())
    call = Call(context, session, room, command, spec, admin, request.stale, private, catalog)
    if command.argument and not spec.argument and not request.stale:
        raise call.usage()
    call.pressed = request.pressed is not None
    view = await spec.run(call)
    quoted = {quote for reader in call.readers for quote in reader.quoted}
    sources = frozenset(reader.room.id for reader in call.readers)
    return Answer(view, private, quoted=quoted, sources=sources, readers=tuple(call.readers))


async def show(context: Context, session: Session, room: Room, request: Request) -> Answer:
    """The answer of a command that changes nothing: for the room, or else for the caller alone."""

    async def attempt(private: bool) -> Answer:
        try:
            return await run(context, session, room, request, admin=False, private=private)
        except UserError as error:
            return replace(refusal(str(error)), foreign=isinstance(error, OnlyInPrivate))

    if request.pressed and request.pressed.letter.post.private_to is not None:
        return await attempt(private=True)
    public = await attempt(private=False)
    audiences = (request.command.author, None)
    starts = [await history_start(session, room, context.policy, who) for who in audiences]
    own = await attempt(private=True) if public.foreign or starts[0] != starts[1] else public
    # Having a longer history is no reason for a private answer unless it shows more.
    personal = request.spec.personal and not request.pressed
    wanted = public.foreign or personal or own.quoted - public.quoted
    if not wanted or (own.refusal and not public.foreign):
        return public
    quoted, readers = own.quoted | public.quoted, own.readers + public.readers
    return Answer(own.view, True, public.view, quoted, sources=own.sources, readers=readers)


async def is_current(session: Session, answer: Answer) -> bool:
    """False if something that it quotes was erased, or hidden by a join, while it was made."""
    for reader in answer.readers:
        if not await reader.still_allowed(session):
            return False
    for room in {room for room, _ in answer.quoted}:
        numbers = [number for key, number in answer.quoted if key == room]
        if not await messages.still_kept(session, room, numbers):
            return False
    return True


async def post(context: Context, session: Session, request: Request, answer: Answer) -> None:
    command, pressed = request.command, request.pressed
    expires = context.clock() + ANSWER_LIFE
    # A press on a public post gets a post of its own where the presser may see more than the room.
    if pressed and not answer.refusal and (pressed.letter.post.private_to or not answer.private):
        # The post stays where it is, for the audience that it has.
        page = replace(
            pressed.letter.post, key=request.key, view=answer.view, handle=command.handle
        )
        letter = Letter(page, owner=pressed.letter.owner)
        await outbox.revise(session, pressed.serial, letter, expires, answer.quoted)
        return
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
    await outbox.add(session, Letter(reply, answer.fallback, owner), expires, answer.quoted)
