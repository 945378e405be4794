"""`/catchup`: what moved while a member was away."""

import re
from datetime import datetime, timedelta

from bot.core.commands.call import Call, Spec
from bot.core.views.paging import split_page
from bot.core.views.reader import with_withheld
from bot.core.views.text import moment, say
from bot.features.threads.list_view import MAX_LISTED, list_view
from engine.messages import Message
from engine.views import View
from storage import listing, messages

_RECENT = timedelta(hours=24)
_SCANNED = 500  # of the messages that a member missed, the latest are searched for their name
_OWN = 2_000


async def _catchup(call: Call) -> View:
    argument, page_number = split_page(call.command.argument)
    if argument:
        raise call.usage()
    reader, own = await call.reader(), await call.own_latest()
    if own is None:
        after = (call.core.clock() - _RECENT, 0)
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
    view = await list_view(
        call, reader, f"New {when}", found, page_number, "catchup", reasons, seen
    )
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


CATCHUP = Spec(
    "catchup", "See what moved since you last spoke", _catchup, argument="[page N]", personal=True
)
