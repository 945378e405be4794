"""`/catchup`: what a member missed. Its first page stands alone."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.core.commands.call import Call, Spec
from bot.core.compute import allow_model_work, compute
from bot.core.views.paging import Page, split_page
from bot.core.views.reader import Reader, with_withheld
from bot.core.views.text import bold, code, heading, italic, line, message_count, name_of, say
from bot.features.digests.absence import READ_OWN, last_presence
from bot.features.digests.brief_view import entry_lines, item_line, link_line, quote_line
from bot.features.digests.briefing import MOST_MESSAGES, Briefing, read_briefing
from bot.features.digests.involvement import Involvement, involvements
from engine.answers.phrases import subject_words
from engine.i18n import N_, _, listed, moment, ngettext, styled
from engine.periods import in_words
from engine.summaries.brief import Item
from engine.summaries.outcomes import Entry
from engine.summaries.passages import opening_of
from engine.summaries.shared_links import discussed_links
from engine.views import Paragraph, View
from storage import digests, listing, messages
from storage.messages import Stored
from storage.rooms import FOREVER

FOR_YOU, FIRST_PAGE, PAGE_SIZE, LINKS = 3, 5, 8, 2
_RECENT = timedelta(hours=24)
_OWN = 2_000  # of the caller's messages, whose threads are theirs


class _Wording(NamedTuple):
    """How to say since when messages count as new."""

    title: str
    nothing: str


async def _catchup(call: Call) -> View:
    argument, page_number = split_page(call.command.argument)
    argument, period = call.period(argument) if argument else ("", None)
    allow_model_work()
    reader, author = await call.reader(), call.command.author
    own = await messages.latest(call.session, call.room, READ_OWN, author=author)
    after, wording = _start(reader, own, argument, period)
    start = max(after[0], reader.since)
    chat = await digests.latest_between(call.session, call.room, start, FOREVER, MOST_MESSAGES)
    title = wording.title
    if len(chat) == MOST_MESSAGES:
        title += " " + ngettext(
            "(the latest {count} message)", "(the latest {count} messages)", len(chat)
        )
    # By time first, since imported history is numbered after what the bot had heard.
    chat = [each for each in chat if (each.message.time, each.number) > after]
    withheld = await reader.withheld(after[0] + timedelta.resolution)
    if all(each.message.author == author for each in chat):
        nothing = _("Nothing that I may show is new.") if withheld else wording.nothing
        return with_withheld(say(nothing), withheld)
    briefing = await read_briefing(call.core, reader, chat)
    items = [item for item in briefing.items if any(each.author != author for each in item.new)]
    spoken_in = await listing.spoken_in(call.session, call.room, author, _OWN)
    known = [*own, *briefing.stored.values()]
    theirs = {each.message.id for each in known if each.message.author == author}
    name = own[-1].message.name if own else author
    involved = await compute(involvements, items, author, name, theirs, set(map(str, spoken_in)))
    view = await _page(call, briefing, items, involved, title, page_number, argument)
    return with_withheld(await briefing.hand_out(view), withheld)


def _start(
    reader: Reader, own: Sequence[Stored], written: str, period: timedelta | None
) -> tuple[tuple[datetime, int], _Wording]:
    """The time and number after which messages are new, and how to say so."""
    if period is None and (last := last_presence(own, reader.now)):
        time = last.message.time
        when = moment(time, reader.now)
        if last is own[-1]:
            return (time, last.number), _Wording(
                _("New since you last spoke, {time}", time=when),
                _("Nothing new since you last spoke, {time}.", time=when),
            )
        return (time, last.number), _Wording(
            _("New since you were last here, {time}", time=when),
            _("Nothing new since you were last here, {time}.", time=when),
        )
    now = reader.now.astimezone(reader.cutoff.tzinfo)  # so that a day is 24 hours in summer too
    length = min(period or _RECENT, now - reader.cutoff)
    words = in_words(written or "24h")
    return (now - length, 0), _Wording(
        _("New in the last {period}", period=words),
        _("Nothing new in the last {period}.", period=words),
    )


async def _page(
    call: Call,
    briefing: Briefing,
    items: Sequence[Item],
    involved: Mapping[str, Involvement],
    title: str,
    number: int,
    argument: str,
) -> View:
    by_thread = {item.thread: item for item in items}
    personal = [by_thread[thread] for thread in list(involved)[:FOR_YOU]]
    taken = {item.thread for item in personal}
    others = [item for item in items if item.thread not in taken]
    worthy = [item for item in others if item.thread in involved or not item.score.small_talk]
    if not personal and not worthy and len(others) <= FIRST_PAGE:
        # A remark or two are quicker to read than to count.
        worthy = [item for item in others if any(subject_words(each.text) for each in item.new)]
    first, later = worthy[:FIRST_PAGE], worthy[FIRST_PAGE:]
    page = Page(number, PAGE_SIZE, PAGE_SIZE + len(later))  # the first page counts as a full one
    shown = later[page.start - PAGE_SIZE : page.start] if number > 1 else [*personal, *first]
    entries = await briefing.entries(shown)
    parts = [_lines(entry, involved.get(entry.item.thread)) for entry in entries]
    size = message_count(sum(len(item.new) for item in items))
    lines = [heading(title, size, page.label if number > 1 else "")]
    if number > 1:
        lines += [each for part in parts for each in part]
    else:
        links = discussed_links(items, [entry.item.title for entry in entries])[:LINKS]
        lines += _section(_("For you"), parts[: len(personal)])
        lines += _section(_("Most important"), parts[len(personal) :])
        lines += _section(_("Most discussed links"), [[link_line(link)] for link in links])
        lines += [Paragraph(), *_rest(len(later), len(others) - len(worthy))]
    if shown:
        command = code(f"{call.prefix}thread {shown[0].thread}")
        # Translators: "one" is a thread.
        lines.append(line(styled("{command} opens one.", command=command)))
    return View(tuple(lines), page.buttons(f"catchup {argument}".strip()))


def _lines(entry: Entry, involvement: Involvement | None) -> list[Paragraph]:
    """What was said to the caller matters more to them than how the thread ended."""
    item, message = entry.item, involvement and involvement.message
    note = involvement.reason if involvement else ""
    if not message or message.id in entry.quotes() or not (said := opening_of(message)):
        return entry_lines(entry, note)
    return [item_line(item, note), quote_line(name_of(message), said)]


def _section(title: str, parts: Sequence[Sequence[Paragraph]]) -> list[Paragraph]:
    lines = [each for part in parts for each in part]
    return [Paragraph(), line(bold(title)), *lines] if lines else []


def _rest(threads: int, small_talk: int) -> list[Paragraph]:
    more = ngettext("{count} more thread", "{count} more threads", threads)
    small = ngettext("{count} thread of small talk", "{count} threads of small talk", small_talk)
    counts = [more] * bool(threads) + [small] * bool(small_talk)
    return [line(italic(_("Not shown: {counts}.", counts=listed(counts))))] if counts else []


CATCHUP = Spec(
    "catchup",
    N_("See what you missed, most important first"),
    _catchup,
    argument="[3d]",
    hint=N_(
        "Send it alone for the time since you last spoke, or with a period such as 6h, 3d or 1w."
    ),
    personal=True,
)
