"""One conversation, in order, with who answers whom."""

from collections.abc import Mapping, Sequence

from bot.core.views.paging import Page
from bot.core.views.reader import Reader, with_withheld
from bot.core.views.text import (
    bold,
    heading,
    italic,
    length_of,
    line,
    message_count,
    name_of,
    people_count,
    quote_of,
    reference,
)
from engine.errors import UserError
from engine.i18n import _, day
from engine.messages import Source
from engine.views import Paragraph, Span, View
from storage import listing
from storage.messages import Stored

PAGE_SIZE = 12
PAGE_CHARACTERS = 2_400  # of members' text


async def thread_view(
    reader: Reader, thread: int, page_number: int | None, command: str, named: int
) -> View:
    """`command` shows this thread again; `named` is the message by which it was asked for.

    Without a page number, it opens on the page that holds that message.
    """
    voices = await listing.voices(reader.session, reader.room, [thread], reader.since)
    size = sum(voice.messages for voice in voices)
    withheld = await reader.withheld_in(thread)
    if not size and withheld:
        raise UserError(
            _(
                "This room hides its history from newcomers, so I cannot show thread {number}.",
                number=thread,
            )
        )
    if not size:
        raise UserError(_("Nothing is left of thread {number}.", number=thread))
    if page_number is None:
        numbers = await listing.numbers_in(reader.session, reader.room, thread, reader.since)
        page_number = numbers.index(named) // PAGE_SIZE + 1 if named in numbers else 1
    page = Page(page_number, PAGE_SIZE, size)
    shown = await reader.page(thread, page.start, PAGE_SIZE)
    known = {stored.number: stored for stored in shown}
    known |= await reader.numbered({each.parent for each in shown if each.parent} - known.keys())
    title = _("Thread {number}", number=thread)
    top = heading(title, message_count(size), people_count(len(voices)), page.label)
    limit = _fair_length([length_of(stored.message) for stored in shown])
    given = [line(bold(each.text)) for each in (await reader.titles([thread])).values()]
    lines = [top, *given, *_lines(reader, shown, known, limit, marked=named if size > 1 else 0)]
    if any(each.parent and each.link.source is Source.INFERRED for each in shown):
        lines.append(line(italic(_("⇢ inferred link"))))
    buttons = page.buttons(command)
    return with_withheld(View(tuple(lines), buttons), withheld)


def _fair_length(lengths: Sequence[int]) -> int:
    """The length at which to shorten texts, so that short ones leave their share to the long."""
    budget = PAGE_CHARACTERS
    for left, length in zip(range(len(lengths), 0, -1), sorted(lengths), strict=True):
        if length * left > budget:
            return budget // left
        budget -= length
    return PAGE_CHARACTERS


def _lines(
    reader: Reader, shown: Sequence[Stored], known: Mapping[int, Stored], limit: int, marked: int
) -> list[Paragraph]:
    lines, date = [], None
    for stored in shown:
        message = stored.message
        time = message.time.astimezone(reader.now.tzinfo)
        if time.date() != date:
            zone = f" ({reader.now.tzinfo})" if date is None else ""
            lines.append(line(italic(day(time, reader.now) + zone)))
            date = time.date()
        lines.append(
            line(
                "▶ " if stored.number == marked else "",
                Span(f"#{stored.number}", link=reference(message)),
                f" {time:%H:%M} ",
                bold(name_of(message)),
                f"{_answers(stored, known)}: ",
                *quote_of(message, limit),
                italic(" " + _("(shortened)")) if length_of(message) > limit else "",
            )
        )
    return lines


def _answers(stored: Stored, known: Mapping[int, Stored]) -> str:
    if stored.parent is None:
        return ""
    arrow = "⇢" if stored.link.source is Source.INFERRED else "→"
    parent = known.get(stored.parent)
    if parent is None:
        return f" {arrow} " + _("(not shown)")
    if parent.message.author == stored.message.author:
        return f" {arrow} #{parent.number}"
    return f" {arrow} {name_of(parent.message)} #{parent.number}"
