"""Runs a command for the right audience, and drafts the post that answers it."""

from dataclasses import dataclass, replace
from datetime import timedelta

from adapters.catalog import traits_of
from bot.core.commands.call import Call, Effect, OnlyInPrivate, Spec, Who
from bot.core.commands.direct_views import title_of
from bot.core.commands.room_names import in_room
from bot.core.core import Core
from bot.core.publish import Draft
from bot.core.views.provenance import echoes
from bot.core.views.reader import Reader, history_start
from bot.core.views.text import code, italic, line, one_line, say
from engine.errors import UserError
from engine.events import ButtonPressed, Command
from engine.i18n import ENGLISH, _, speaking, styled
from engine.messages import Message
from engine.redaction import Quote
from engine.views import Post, View
from storage import tombstones
from storage.outbox import NOTHING, Echo, Entry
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
    private_room: bool = False  # its room has `answers private`
    language: str = ENGLISH  # of a refusal; see `Call.language_in` for the answer's

    @property
    def is_private(self) -> bool:
        """Whether the answer is for the caller alone, whatever it shows."""
        if self.pressed:
            return self.spec.personal or self.pressed.content.post.private_to is not None
        # An admin's command states the room's settings, which concern everyone.
        by_setting = self.private_room and self.spec.who is not Who.ADMIN
        return self.spec.personal or self.command.private or by_setting

    @property
    def refuses_privately(self) -> bool:
        return self.pressed is not None or self.command.private or self.private_room

    @property
    def key(self) -> str:
        return call_key(self.command.room, self.command.id, self.pressed is not None)


def call_key(room_id: str, event_id: str, pressed: bool) -> str:
    return f"{'press' if pressed else 'command'} {room_id} {event_id}"


@dataclass(frozen=True, slots=True)
class Answer:
    view: View
    private: bool = False
    readers: tuple[Reader, ...] = ()
    refusal: bool = False
    foreign: bool = False  # it asked for another room's messages
    shorter: View | None = None  # what the whole room may read, where the caller may read more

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
    with speaking(call.language_in(call.room)):
        view = await call.spec.run(call)
    stays = traits_of(call.room.id).has_ephemeral_posts and not call.spec.durable
    if view is not NOTHING and call.private and (call.command.direct or not stays):
        view = _for_direct_chat(call, view)
    return Answer(view, call.private, readers=tuple(call.readers))


def _for_direct_chat(call: Call, view: View) -> View:
    """One direct chat serves all of a member's rooms, so a view and its commands name theirs."""
    buttons = []
    for button in view.buttons:
        spec = call.core.commands.get(button.command.partition(" ")[0])
        named = spec and spec.works_directly
        buttons.append(
            replace(button, command=in_room(button.command, call.room)) if named else button
        )
    heading = line(italic(title_of(call.room)))
    return replace(view, paragraphs=(heading, *view.paragraphs), buttons=tuple(buttons))


async def show(core: Core, session: Session, room: Room, request: Request) -> Answer:
    """The answer of a command that changes nothing: for the room, or else for the caller alone."""

    async def attempt(private: bool) -> Answer:
        try:
            return await run(open_call(core, session, room, request, private))
        except UserError as error:
            return replace(refusal(str(error)), foreign=isinstance(error, OnlyInPrivate))

    if request.is_private:
        return await attempt(private=True)
    public = await attempt(private=False)
    audiences = (request.command.author, None)
    starts = [await history_start(session, room, core.policy, who) for who in audiences]
    own = await attempt(private=True) if public.foreign or starts[0] != starts[1] else public
    # Having a longer history is no reason for a private answer unless it shows more.
    if not (public.foreign or own.quoted - public.quoted):
        return public
    if own.refusal or not public.view.references():
        return replace(own, private=True)
    return replace(own, readers=own.readers + public.readers, shorter=public.view)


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
    private = answer.private or (answer.refusal and request.refuses_privately)
    durable = request.spec.durable and not answer.refusal
    reply = Post(
        key=request.key,
        room=command.room,
        view=answer.view,
        lane=command.lane,
        in_reply_to=None if pressed or command.direct else command.id,
        private_to=command.author if private else None,
        handle=command.handle,
        direct=command.direct or durable or bool(pressed and pressed.content.post.in_direct_chat),
    )
    owner = command.author if request.spec.personal or answer.private else None
    echo = _echo(core, request, answer)
    # The room is never told of what was asked in a direct chat, or of a refused press.
    unheard = command.direct or (pressed and (answer.refusal or reply.direct))
    hint = _how_to_get(core, request, answer) if private and not unheard else None
    shorter = None
    if hint and answer.shorter:
        shorter = replace(answer.shorter, paragraphs=answer.shorter.paragraphs + hint.paragraphs)
    return Draft(reply, ANSWER_LIFE, answer.readers, hint, owner, echo, shorter=shorter)


def _how_to_get(core: Core, request: Request, answer: Answer) -> View:
    """The line for a caller who cannot be reached. It holds nothing of the answer."""
    spec = request.spec
    command = code(core.platforms[request.command.room].prefix + spec.name)
    # An answer with a button asks for confirmation, so nothing is done yet.
    if spec.effect is not Effect.SHOWS and not answer.refusal and not answer.view.buttons:
        done = styled(
            "{command} is done, but I cannot write to you until you open a direct chat with me.",
            command=command,
        )
        return say(done)
    if spec.works_directly:
        return say(
            styled(
                "I cannot reach you privately: open a direct chat with me, and send {command}"
                " there.",
                command=command,
            )
        )
    return say(_("I cannot reach you privately: open a direct chat with me, then ask here again."))


def _echo(core: Core, request: Request, answer: Answer) -> Echo | None:
    if request.spec.who is Who.ADMIN and not answer.refusal:
        return None  # it states the room's settings, which outlast whoever chose them
    command = request.command
    caller = core.database.cipher.hash(command.author)
    typed = " ".join((command.argument, *command.spoilers))
    if any(echoes(view, typed) for view in (answer.view, answer.shorter) if view):
        return Echo(caller, command.id)
    return Echo(caller, None) if request.spec.personal and not answer.refusal else None


async def is_erased(session: Session, room: Room, call: Command | ButtonPressed) -> bool:
    """Whether an erasure would have taken the call, had it been stored like a message."""
    # Telegram counts whole seconds, and an erasure spares what has its own time.
    time = call.time - timedelta.resolution
    as_message = Message(call.id, time, call.author, "", "", room=room.id)
    [refused] = await tombstones.refuse(session, [(room, as_message)])
    return refused
