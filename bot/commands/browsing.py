"""`/thread`, `/threads` and `/catchup`."""

import asyncio
import re
from datetime import datetime, timedelta

from adapters.platform import SendError
from bot.commands.call import UNKNOWN_MESSAGE, Call, Spec
from bot.views.paging import Page, split_page
from bot.views.reader import Reader, with_withheld
from bot.views.text import bold, code, counted, line, moment, say
from bot.views.thread import thread_view
from bot.views.thread_list import MAX_LISTED, PAGE_SIZE, thread_lines
from engine.errors import UserError
from engine.messages import Message
from engine.views import View
from storage import listing, messages, rooms
from storage.listing import Thread
from storage.rooms import Room

_RECENT = timedelta(hours=24)
# How the buttons of another room's thread name it; a permalink is too long for a button.
_ELSEWHERE = re.compile(r"([0-9]{1,9})/([0-9]{1,12})")
_SCANNED = 500  # of the messages that a member missed, the latest are searched for their name
_OWN = 2_000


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
        raise UserError(f"There is no thread {which}; {call.prefix}threads lists them.")
    else:
        raise UserError(UNKNOWN_MESSAGE)
    name = number if room == call.room else f"{room.key}/{number}"
    return await thread_view(reader, number, page, f"thread {name}", place.number if place else 0)


async def _named(call: Call, argument: str) -> tuple[Room, int | str]:
    if not argument:
        if call.command.target is not None:
            return call.room, call.command.target
        if own := await call.own_latest():
            return call.room, own.number
        raise call.usage("I have no message of yours here.")
    if paged := _ELSEWHERE.fullmatch(argument):
        room = await rooms.by_key(call.session, int(paged[1]))
        return await _readable(call, room), int(paged[2])
    link = call.link(argument)
    if link is not None and link.room != call.room.id:
        return await _readable(call, await rooms.find(call.session, link.room)), link.id
    return call.room, call.which(argument)


async def _readable(call: Call, room: Room | None) -> Room:
    # One answer for every cause, so that it does not tell which rooms the bot is in.
    refusal = UserError("That is in another room, which you or I cannot read.")
    platforms = call.context.platforms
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
    now = call.context.clock()
    since = now - min(period, now - reader.since)
    found = await listing.active(call.session, call.room, since, MAX_LISTED, lane)
    title = f"Threads of the last {argument or '24h'}"
    withheld = await reader.withheld(now - min(period, now - reader.cutoff))
    if not found and not argument:
        found = await listing.active(call.session, call.room, reader.since, PAGE_SIZE, lane)
        title, withheld = "Latest threads", await reader.withheld()
    if not found:
        nothing = f"No threads in the last {argument}." if argument else "No threads yet."
        return with_withheld(say("No threads that I may show." if withheld else nothing), withheld)
    found.sort(key=lambda thread: thread.size == 1)
    view = await _list(call, reader, title, found, page_number, f"threads {argument}".strip(), {})
    return with_withheld(view, withheld)


async def _catchup(call: Call) -> View:
    argument, page_number = split_page(call.command.argument)
    if argument:
        raise call.usage()
    reader, own = await call.reader(), await call.own_latest()
    if own is None:
        after = (call.context.clock() - _RECENT, 0)
        since = max(reader.since, after[0])
        when = "in the last 24h"
    else:
        since, after = reader.since, (own.message.time, own.number)
        when = f"since you last spoke, {moment(own.message.time, reader.now)}"
    found = await listing.active(call.session, call.room, since, MAX_LISTED)
    # By time first, since imported history is numbered after what the bot had heard.
    found = [thread for thread in found if (thread.last_time, thread.last_number) > after]
    withheld = await reader.withheld(after[0] + timedelta.resolution)
    if not found:
        nothing = f"Nothing that I may show is new {when}." if withheld else f"Nothing new {when}."
        return with_withheld(say(nothing), withheld)
    name = own.message.name if own else ""
    reasons = await _involvement(call, name, max(after, (reader.since, 0)))
    found.sort(key=lambda thread: (thread.number not in reasons, thread.size == 1))
    seen = own.number if own else 0
    view = await _list(call, reader, f"New {when}", found, page_number, "catchup", reasons, seen)
    return with_withheld(view, withheld)


async def _involvement(call: Call, name: str, after: tuple[datetime, int]) -> dict[int, str]:
    """Why a thread concerns the caller, by its number."""
    author = call.command.author
    spoken_in = await listing.spoken_in(call.session, call.room, author, _OWN)
    reasons = dict.fromkeys(spoken_in, "you took part")
    # Files have no ids for mentions, and people also address each other without making one.
    named = re.compile(rf"(?:^|@){re.escape(name or author)}(?!\w)", re.I)

    def mentions(message: Message) -> bool:
        return author in message.mentions or bool(named.search(message.text))

    latest = await messages.latest(call.session, call.room, _SCANNED)
    missed = [each for each in latest if (each.message.time, each.number) > after]
    return reasons | {each.thread: "mentions you" for each in missed if mentions(each.message)}


async def _list(
    call: Call,
    reader: Reader,
    title: str,
    found: list[Thread],
    page_number: int,
    command: str,
    reasons: dict[int, str],
    seen: int = 0,
) -> View:
    page = Page(page_number, PAGE_SIZE, len(found))
    shown = found[page.start : page.start + PAGE_SIZE]
    count = counted(len(found), "thread")
    count = f"the latest {count}" if len(found) == MAX_LISTED else count
    lines = [
        line(bold(title), f" · {count}{page.label}"),
        *await thread_lines(reader, shown, reasons, seen),
        line(
            code(f"{call.prefix}thread {shown[0].number}"),
            f" opens one. Times: {reader.now.tzinfo}.",
        ),
    ]
    return View(tuple(lines), page.buttons(command))


THREAD = Spec(
    "thread",
    "Show the conversation that a message belongs to",
    _thread,
    argument="[NUMBER or LINK]",
    hint="as a reply, or with a thread's number or a message's link",
)
THREADS = Spec(
    "threads",
    "List the active threads",
    _threads,
    argument="[6h]",
    hint="alone, or with a period such as 30m, 6h, 2d or 1w",
)
CATCHUP = Spec(
    "catchup", "See what moved since you last spoke", _catchup, argument="[page N]", personal=True
)
