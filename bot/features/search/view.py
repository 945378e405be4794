"""The results of a search, grouped by thread."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from bot.core.views.paging import Page
from bot.core.views.reader import Reader, with_withheld
from bot.core.views.text import (
    bold,
    code,
    dotted,
    heading,
    italic,
    line,
    name_of,
    number_of,
    one_line,
    quote_of,
    reference,
    spans_of,
)
from bot.features.answers.faq import answer_lines
from bot.features.search.archive import RoomArchive
from engine.faq import FaqEntry
from engine.i18n import _, moment, ngettext, nstyled, styled
from engine.patterns.hits import Hit, by_thread, excerpt, with_answers
from engine.patterns.query import Query
from engine.text.clipping import clip
from engine.views import Paragraph, Span, Style, View
from storage import searching
from storage.columns import EPOCH
from storage.messages import Stored

THREADS_A_PAGE = 5
LINES_A_PAGE = 12
QUOTED_CHARACTERS = 160
ANSWER_CHARACTERS = 330  # for all the lines of one
_SPOILER_CHARACTERS = 60  # of each, besides those
_ACTION = re.compile("[ -~]{1,64}")


@dataclass(frozen=True, slots=True)
class Results:
    query: Query
    entry: FaqEntry | None
    hits: Sequence[Hit]
    numbers: NDArray[np.int64]  # of the message in each row
    more: bool  # there are more hits than these
    unread: int  # messages that there was no time for
    latest: int | None  # the room is so large that only this many were searched


async def found_view(
    archive: RoomArchive, results: Results, page_number: int, command: str, prefix: str
) -> View:
    """`command` repeats the search."""
    reader, entry = archive.reader, _entry_lines(archive.reader, results.entry)
    period = _period(results.query, reader.now)
    numbers = {part.row: int(results.numbers[part.row]) for h in results.hits for part in h.parts}
    threads = await searching.threads_of(reader.session, reader.room, list(numbers.values()))
    hits = [hit for hit in results.hits if all(numbers[p.row] in threads for p in hit.parts)]
    groups = by_thread(hits, lambda hit: threads[numbers[hit.row]])
    withheld = await reader.withheld()
    if not groups:
        missed = (
            _("I found no such message among those that I may show.")
            if withheld
            else _("I found no such message.")
        )
        nothing = View(
            (*(entry or [line(missed, f" ({period})" * bool(period))]), *_limits(results))
        )
        return with_withheld(nothing, withheld)
    page = Page(page_number, THREADS_A_PAGE, len(groups))
    shown = groups[page.start : page.start + THREADS_A_PAGE]
    most = max(1, LINES_A_PAGE // len(shown) // len(hits[0].parts), 4 - len(hits[0].parts))
    listed = {numbers[part.row] for group in shown for hit in group[:most] for part in hit.parts}
    # A pair already shows what followed its first message.
    answers = {} if hits[0].sequel else await archive.answers(listed)
    known = await reader.numbered(listed.union(*answers.values()))
    quoted = {row: known[number] for row, number in numbers.items() if number in known}
    count = ngettext("{count} match", "{count} matches", len(hits))
    if results.more:
        count = ngettext("{count}+ match", "{count}+ matches", len(hits))
    # Translators: {matches} is such as "3 matches".
    top = nstyled(
        "{matches} in {count} thread",
        "{matches} in {count} threads",
        len(groups),
        matches=bold(count),
    )
    lines = [*entry, line(top, *(f" · {fact}" for fact in (period, page.label) if fact))]
    if results.query.words and not any(hit.spans for hit in hits):
        lines.append(
            line(italic(_("No message has those words; these are the nearest in meaning.")))
        )
    given = await reader.titles([threads[numbers[group[0].row]] for group in shown])
    for group in shown:
        thread = threads[numbers[group[0].row]]
        # Translators: more matches in the same thread.
        rest = _("{count} more in it", count=len(group) - most) * (len(group) > most)
        lines.append(heading(_("Thread {number}", number=thread), rest))
        lines += [line(bold(given[thread].text))] if thread in given else []
        for hit, its_answer in with_answers(group[:most], lambda hit: numbers[hit.row], answers):
            lines += _quotes(reader, hit, quoted)
            lines += _answer_lines([known[number] for number in its_answer if number in known])
    opening = code(f"{prefix}thread {threads[numbers[shown[0][0].row]]}")
    buttons = page.buttons(command)
    # A button holds its whole command, so a long query is paged by typing.
    fits = all(_ACTION.fullmatch(button.action) for button in buttons)
    typed = not fits and page.number < page.last
    further = _("For more, end the search with “{words}”.", words=f"page {page.number + 1}")
    lines.append(line(styled("{command} opens one.", command=opening), f" {further}" * typed))
    return with_withheld(View((*lines, *_limits(results)), buttons if fits else ()), withheld)


def _entry_lines(reader: Reader, entry: FaqEntry | None) -> list[Paragraph]:
    if entry is None:
        return []
    return [heading(_("FAQ"), one_line(entry.question)), *answer_lines(reader.cite(entry))]


def _period(query: Query, now: datetime) -> str:
    def shown(time: float) -> str:
        return moment(EPOCH + timedelta(seconds=max(0, min(time, now.timestamp()))), now)

    since, until = (
        _("since {time}", time=shown(query.since)),
        _("until {time}", time=shown(query.until)),
    )
    return dotted(since * math.isfinite(query.since), until * math.isfinite(query.until))


def _answer_lines(answer: Sequence[Stored]) -> list[Paragraph]:
    lines: list[Paragraph] = []
    for stored in answer:
        opening = "↳ " if lines else "↳ " + _("Answer") + " "
        spans = (Span(opening), number_of(stored), Span(f" {name_of(stored.message)}: "))
        words = quote_of(stored.message, ANSWER_CHARACTERS // len(answer))
        lines.append(Paragraph((*spans, *words), quote=True))
    return lines


def _quotes(reader: Reader, hit: Hit, quoted: Mapping[int, Stored]) -> list[Paragraph]:
    lines = []
    for part in (part for part in hit.parts if part.row in quoted):
        stored = quoted[part.row]
        spans = [
            # Translators: comes before the second of two messages that match a search together.
            Span("" if part is hit else _("then") + " "),
            Span(f"#{stored.number}", link=reference(stored.message)),
            Span(f" {moment(stored.message.time, reader.now)} {name_of(stored.message)}: "),
        ]
        spoilers = [clip(words, _SPOILER_CHARACTERS) for words in stored.message.spoilers]
        for text, matches in excerpt(stored.message.text, part.spans, QUOTED_CHARACTERS):
            style = Style.BOLD if matches else Style.PLAIN
            spans += spans_of(text, spoilers, style)
        lines.append(Paragraph(tuple(span for span in spans if span.text), quote=True))
    return lines


def _limits(results: Results) -> list[Paragraph]:
    notes = []
    if results.unread:
        notes.append(
            ngettext(
                "This pattern is slow, so I left out the oldest {count} message.",
                "This pattern is slow, so I left out the oldest {count} messages.",
                results.unread,
            )
        )
    if results.latest:
        notes.append(
            ngettext(
                "I searched the latest {count} message.",
                "I searched the latest {count} messages.",
                results.latest,
            )
        )
    return [line(italic(note)) for note in notes]
