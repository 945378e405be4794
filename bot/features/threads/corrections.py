"""`/link` and `/unlink`. A correction replaces the stored link, so the model never undoes it."""

from bot.core.commands.call import Call, Effect, Spec, Who
from bot.core.linking import promoted
from bot.core.linking.linking import Linking
from bot.core.views.text import number_of, say
from bot.features.threads.ownership import is_starter_or_admin
from engine.errors import UserError
from engine.i18n import N_, _, styled
from engine.messages import Link, Source
from engine.views import View
from storage import messages, threads, titles
from storage.columns import EPOCH
from storage.messages import Stored


async def _named(call: Call) -> list[Stored]:
    """The messages in the argument and, if there is one, the message replied to."""
    words = call.command.argument.split()
    if len(words) > 2:
        raise call.usage()
    named = [call.which(word) for word in words]
    if call.command.target is not None:
        named.append(call.command.target)
    return [await call.find(which) for which in named]


async def _link(call: Call) -> View:
    pair = (await _named(call))[:2]
    if len(pair) == 1 and (own := await call.own_latest(pair[0].message.lane)):
        pair.append(own)
    if len(pair) != 2:
        raise call.usage()
    # Imported history is numbered after what the bot heard, and so must be ordered by time.
    heard = all(stored.live for stored in pair)
    parent, answer = sorted(pair, key=lambda s: (0 if heard else s.message.time, s.number))
    if parent.number == answer.number:
        raise call.usage(_("A message cannot answer itself."))
    [continued] = await promoted.roots_for(call.session, [(call.room, answer.message)])
    is_root = not parent.message.lane and parent.message.id == answer.message.lane
    is_root |= parent.message.id == continued
    if parent.message.lane != answer.message.lane and not is_root:
        raise UserError(_("Those two are in different topics, and links do not cross topics."))
    await correct(call, answer, parent)
    return say(
        styled(
            "Linked: {answer} answers {parent}, in thread {thread}.",
            answer=number_of(answer),
            parent=number_of(parent),
            thread=parent.thread,
        )
    )


async def _unlink(call: Call) -> View:
    if len(call.command.argument.split()) > 1:
        raise call.usage()
    named = await _named(call)
    stored = named[0] if named else await call.own_latest()
    if stored is None:
        raise call.usage()
    await correct(call, stored, None)
    return say(
        styled(
            "Unlinked: {message} now starts thread {thread}.",
            message=number_of(stored),
            thread=stored.number,
        )
    )


async def correct(call: Call, answer: Stored, parent: Stored | None) -> None:
    call.require_author(answer)
    if parent and answer.number == answer.thread != parent.thread:
        await _guard_title(call, answer.thread, parent.thread)
    parent_id, parent_number = (parent.message.id, parent.number) if parent else (None, None)
    link = Link.given(answer.message.id, parent_id, Source.CORRECTED)
    await messages.relink(call.session, call.room, answer.number, link, parent_number)
    await threads.regroup(call.session, call.room, answer.thread, call.settings.link_threshold)
    call.core.get(Linking).forget({call.room.key})


async def _guard_title(call: Call, joining: int, thread: int) -> None:
    """Or anyone could rename a thread, by linking a titled message of their own to it."""
    titled = await titles.of_threads(call.session, call.room, [joining], EPOCH)
    if titled and not await is_starter_or_admin(call, thread):
        await titles.take_away(call.session, call.room, joining)


LINK = Spec(
    "link",
    N_("Say which message another one answers"),
    _link,
    argument=N_("[NUMBER] [NUMBER]"),
    hint=N_(
        "Send it with two messages' numbers or links,"
        " or as a reply to what your latest message answers."
    ),
    who=Who.AUTHOR,
    effect=Effect.CHANGES,
)
UNLINK = Spec(
    "unlink",
    N_("Make a message the start of its own thread"),
    _unlink,
    argument=N_("[NUMBER or LINK]"),
    hint=N_("Send it as a reply, or with a message's number or link."),
    who=Who.AUTHOR,
    effect=Effect.CHANGES,
)
