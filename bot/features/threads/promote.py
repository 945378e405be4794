"""`/promote`: records the wish for a native thread or topic. `promoter` carries it out."""

from adapters.catalog import traits_of
from bot.core.commands.answering import call_key
from bot.core.commands.call import Call, Effect, Spec, Who
from bot.core.views.reader import Reader, open_reader
from bot.core.views.titles import titles_of
from bot.features.threads.ownership import own_thread
from bot.features.threads.promoter import Promoter
from engine.errors import UserError
from engine.i18n import N_, _, pgettext
from engine.views import Button, View
from storage import listing, promotions, threads
from storage.messages import Stored
from storage.outbox import NOTHING
from storage.promotions import Name, Promotion, Request

_AGAIN = "again"


async def _promote(call: Call) -> View:
    """The answer comes later, once the platform has made the lane or refused it."""
    words = call.command.argument.split()
    again = words[-1:] == [_AGAIN]
    thread = await own_thread(call, await _named(call, words[:-1] if again else words))
    session, room = call.session, call.room
    earlier = await promotions.of_thread(session, room, thread)
    if earlier and again and not (earlier.lane or earlier.request) and call.admin:
        await promotions.remove(session, room, earlier)  # the platform never confirmed it
        earlier = None
    await (_repeat(call, thread, earlier) if earlier else _begin(call, thread))
    session.after_commit.append(call.core.get(Promoter).resume)
    return NOTHING


async def _named(call: Call, words: list[str]) -> int | str:
    if len(words) == 1:
        return call.which(words[0])
    if words or call.command.target is None:
        raise call.usage()
    return call.command.target


async def _begin(call: Call, thread: int) -> None:
    # Even if the answer is private, the lane is for the whole room.
    reader = await open_reader(call.session, call.room, call.core.policy, call.core.clock(), None)
    root = await _root(reader, thread)
    if root is None:
        raise UserError(
            _(
                "This room hides its history from newcomers, so I cannot show thread {number}.",
                number=thread,
            )
        )
    if await _is_native(reader, root):
        raise UserError(_("Thread {number} already has a place of its own.", number=thread))
    [title] = await titles_of(reader, [thread], call.core.models.briefer)
    name, now = Name(title.text, title.source), call.core.clock()
    await promotions.add(call.session, call.room, root.message.id, name, _request(call), now)


async def _repeat(call: Call, thread: int, earlier: Promotion) -> None:
    if earlier.request:
        raise UserError(_("I am already making a place for thread {number}.", number=thread))
    # A lane with a root stands or falls with an event. A topic can be deleted unannounced.
    verify = earlier.lane is not None and not traits_of(call.room.id).lanes_have_roots
    await promotions.ask_again(call.session, call.room, earlier, _request(call), verify)


def _request(call: Call) -> Request:
    command = call.command
    key = call_key(command.room, command.id, call.pressed)
    return Request(
        key, command.id, command.author, command.lane, command.handle,
        call.admin, call.pressed, call.private,
    )  # fmt: skip


async def _root(reader: Reader, thread: int) -> Stored | None:
    """The first message that the reader may show."""
    first = await listing.page(reader.session, reader.room, thread, reader.since, 0, 1)
    return first[0] if first else None


async def _is_native(reader: Reader, root: Stored) -> bool:
    """Such threads do not nest. A conversation in a forum's topic can still get its own."""
    if not traits_of(reader.room.id).lanes_have_roots:
        return False
    session, message = reader.session, root.message
    return bool(message.lane) or await threads.is_opened(session, reader.room, message.id, None)


async def offer(reader: Reader, thread: int) -> tuple[Button, ...]:
    """The button for a conversation that has no lane of its own yet."""
    sizes = await listing.sizes(reader.session, reader.room, [thread], reader.since, 0)
    if sizes.get(thread, 0) < 2 or await promotions.of_thread(reader.session, reader.room, thread):
        return ()
    root = await _root(reader, thread)
    if root is None or await _is_native(reader, root):
        return ()
    # Translators: makes a Discord or Matrix thread, or a Telegram topic, for a conversation.
    # At most 24 characters.
    label = pgettext("button", "Make a thread")
    return (Button(label, f"promote {thread}", f"promote {thread}"),)


PROMOTE = Spec(
    "promote",
    N_("Give a conversation a thread or topic of its own"),
    _promote,
    argument=N_("[NUMBER or LINK]"),
    hint=N_("Send it as a reply, or with a thread's number or a message's link."),
    who=Who.AUTHOR,
    effect=Effect.CHANGES,
)
