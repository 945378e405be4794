"""`/recap`: a thread's outline, or a check of a member's summary of it."""

from bot.core.analysis import analyse
from bot.core.commands.call import UNKNOWN_MESSAGE, Call, Spec
from bot.core.views.reader import with_withheld
from bot.features.digests.briefing import read_briefing
from bot.features.digests.recap_view import checked_view, outline_view
from engine.errors import UserError
from engine.i18n import N_, _
from engine.summaries.recap import check_summary, outline, summary_sentences
from engine.text.backlog import Urgency
from engine.topics.meanings import Meanings
from engine.views import View
from storage import listing, messages

MOST_MESSAGES = 2_000


async def _recap(call: Call) -> View:
    which, text = await _subject(call)
    summary = summary_sentences(text) if text else []
    place = await messages.place_of(call.session, call.room, which)
    if place is None:
        raise UserError(_(UNKNOWN_MESSAGE))
    reader = await call.reader()
    stored = await listing.page(
        call.session, call.room, place.thread, reader.since, 0, MOST_MESSAGES
    )
    withheld = await reader.withheld_in(place.thread)
    nothing = UserError(
        _(
            "This room hides its history from newcomers,"
            " so I see no text in thread {number} to sum up.",
            number=place.thread,
        )
        if withheld
        else _("There is no text in thread {number} to sum up.", number=place.thread)
    )
    if not stored:
        raise nothing
    briefing = await read_briefing(call.core, reader, stored)
    [entry] = await briefing.entries(briefing.items)
    thread = [each.message for each in stored]
    numbers = {each.message.id: each.number for each in stored}

    def work(meanings: Meanings) -> View:
        if not (points := outline(entry, meanings)):
            raise nothing
        if not summary:
            return outline_view(entry, points, numbers, call.prefix)
        checked = check_summary(summary, thread, points, meanings)
        return checked_view(place.thread, checked, numbers, call.command.spoilers)

    view = await analyse(call.core, call.session, call.room, [], work, Urgency.COMMAND, 0)
    return with_withheld(await briefing.hand_out(view), withheld)


async def _subject(call: Call) -> tuple[int | str, str]:
    """A message of the thread, and the summary. Discord's commands cannot be replies."""
    argument = call.command.argument
    if call.command.target is not None:
        return call.command.target, argument
    first, *rest = argument.split(maxsplit=1) or [""]
    # A summary may well start with a number, so that names a thread only alone or after a "#".
    numbered = first.removeprefix("#").isdecimal() and (first.startswith("#") or not rest)
    if numbered or call.link(first):
        return call.which(first), "".join(rest)
    if own := await call.own_latest():
        return own.number, argument
    raise call.usage(_("I have no message of yours here."))


RECAP = Spec(
    "recap",
    N_("Outline a thread, or check your summary of it"),
    _recap,
    argument=N_("[#THREAD] [TEXT]"),
    hint=N_("Send it as a reply or with a number such as #12, then your summary if you have one."),
)
