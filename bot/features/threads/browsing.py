"""`/thread` and `/threads`."""

import asyncio
import re
from dataclasses import replace
from datetime import timedelta

from adapters.catalog import traits_of
from adapters.platform import SendError
from bot.core.commands.call import UNKNOWN_MESSAGE, Call, Spec
from bot.core.views.paging import split_page
from bot.core.views.reader import with_withheld
from bot.core.views.text import say
from bot.features.threads.list_view import MAX_LISTED, PAGE_SIZE, list_view
from bot.features.threads.promote import offer
from bot.features.threads.thread_view import thread_view
from engine.errors import UserError
from engine.i18n import N_, _
from engine.periods import in_words
from engine.views import View
from storage import listing, messages, rooms
from storage.rooms import Room

_RECENT = timedelta(hours=24)
# How the buttons of another room's thread name it; a permalink is too long for a button.
_ELSEWHERE = re.compile(r"([0-9]{1,9})/([0-9]{1,12})")


async def _thread(call: Call) -> View:
    argument, page = split_page(call.command.argument)
    room, which = await _named(call, argument)
    reader = await call.reader(room)
    place = await messages.place_of(call.session, room, which)
    if place is not None:
        number = place.thread
    elif isinstance(which, int) and 0 < which <= room.last_number:
        number = which  # the first message has expired, but the rest may not have
    elif isinstance(which, int):
        raise UserError(
            _(
                "There is no thread {number}; {command} lists them.",
                number=which,
                command=f"{call.prefix}threads",
            )
        )
    else:
        raise UserError(_(UNKNOWN_MESSAGE))
    named = place.number if place else number
    # The buttons name the message, which keeps its mark and follows it if its thread changes.
    name = named if room == call.room else f"{room.key}/{named}"
    asked_page = page if argument != call.command.argument else None
    view = await thread_view(reader, number, asked_page, f"thread {name}", named)
    # A thread is promoted in its own room, and not from a direct chat.
    in_room = not call.private or traits_of(room.id).has_ephemeral_posts
    offered = in_room and room == call.room and not call.command.direct
    further = await offer(reader, number) if offered else ()
    return replace(view, buttons=(*view.buttons, *further))


async def _named(call: Call, argument: str) -> tuple[Room, int | str]:
    if not argument:
        if call.command.target is not None:
            return call.room, call.command.target
        if own := await call.own_latest():
            return call.room, own.number
        raise call.usage(_("I have no message of yours here."))
    if paged := _ELSEWHERE.fullmatch(argument):
        room = await rooms.by_key(call.session, int(paged[1]))
        return await _readable(call, room), int(paged[2])
    link = call.link(argument)
    if link is not None and link.room != call.room.id:
        return await _readable(call, await rooms.find(call.session, link.room)), link.id
    return call.room, call.which(argument)


async def _readable(call: Call, room: Room | None) -> Room:
    # One answer for every cause, so that it does not tell which rooms the bot is in.
    refusal = UserError(_("That is in another room, which you or I cannot read."))
    platforms = call.core.platforms
    if room is None or room.id not in platforms or platforms[room.id] is not call.platform:
        raise refusal
    try:
        async with asyncio.timeout(10):
            if await call.platform.can_read(room.id, call.command.author):
                return room
    except (SendError, TimeoutError):
        raise refusal from None
    raise refusal


async def _threads(call: Call) -> View:
    argument, page_number = split_page(call.command.argument)
    period = _RECENT
    if argument:
        argument, period = call.period(argument)
    reader, lane = await call.reader(), call.command.lane or None
    now = call.core.clock()
    since = now - min(period, now - reader.since)
    found = await listing.active(call.session, call.room, since, MAX_LISTED, lane)
    # Translators: here and elsewhere, {period} is a short length of time, such as "24 h".
    title = _("Threads of the last {period}", period=in_words(argument or "24h"))
    withheld = await reader.withheld(now - min(period, now - reader.cutoff))
    if not found and not argument:
        found = await listing.active(call.session, call.room, reader.since, PAGE_SIZE, lane)
        title, withheld = _("Latest threads"), await reader.withheld()
    if not found:
        if withheld:
            return with_withheld(say(_("No threads that I may show.")), withheld)
        if argument:
            return say(_("No threads in the last {period}.", period=in_words(argument)))
        return say(_("No threads yet."))
    found.sort(key=lambda thread: thread.size == 1)
    view = await list_view(call, reader, title, found, page_number, f"threads {argument}".strip())
    return with_withheld(view, withheld)


THREAD = Spec(
    "thread",
    N_("Show the conversation that a message belongs to"),
    _thread,
    argument=N_("[NUMBER or LINK]"),
    hint=N_("Send it as a reply, or with a thread's number or a message's link."),
)
THREADS = Spec(
    "threads",
    N_("List the active threads"),
    _threads,
    argument="[6h]",
    hint=N_("Send it alone, or with a period such as 30m, 6h, 2d or 1w."),
)
