"""Finds the thread that a command acts on, and checks that its caller may."""

from bot.core.commands.call import UNKNOWN_MESSAGE, Call
from engine.errors import UserError
from engine.i18n import _
from storage import listing, messages


async def is_starter_or_admin(call: Call, thread: int) -> bool:
    """A thread whose first message is erased has no starter."""
    first = await messages.find(call.session, call.room, thread)
    return (first is not None and first.message.author == call.command.author) or call.admin


async def own_thread(call: Call, which: int | str) -> int:
    """The number of the thread that holds this message."""
    place = await messages.place_of(call.session, call.room, which)
    if place is None:
        raise UserError(_(UNKNOWN_MESSAGE))
    cutoff = call.core.policy.cutoff(call.room, call.core.clock())
    if not await listing.sizes(call.session, call.room, [place.thread], cutoff, 0):
        raise UserError(_("Nothing is left of thread {number}.", number=place.thread))
    if not await is_starter_or_admin(call, place.thread):
        raise UserError(
            _(
                "Only whoever started thread {number}, or an admin, can do that.",
                number=place.thread,
            )
        )
    return place.thread
