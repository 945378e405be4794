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
    counted,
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
from engine.i18n import _, moment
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
        among = " among those that I may show" if withheld else ""
        nothing = View(
            (*(entry or [line(f"I found no such message{period}{among}.")]), *_limits(results))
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
    count = f"{len(hits)}{'+' * results.more} match{'es' * (len(hits) > 1)}"
    lines = [
        *entry,
        line(
            bold(count),
            f" in {counted(len(groups), 'thread')}{period}",
            " · " * bool(page.label) + page.label,
        ),
    ]
    if results.query.words and not any(hit.spans for hit in hits):
        lines.append(
            line(italic(_("No message has those words; these are the nearest in meaning.")))
        )
    for group in shown:
        rest = f" · {len(group) - most} more in it" if len(group) > most else ""
        lines.append(line(bold(f"Thread {threads[numbers[group[0].row]]}"), rest))
        for hit, its_answer in with_answers(group[:most], lambda hit: numbers[hit.row], answers):
            lines += _quotes(reader, hit, quoted)
            lines += _answer_lines([known[number] for number in its_answer if number in known])
    opening = code(f"{prefix}thread {threads[numbers[shown[0][0].row]]}")
    buttons = page.buttons(command)
    # A button holds its whole command, so a long query is paged by typing.
    fits = all(_ACTION.fullmatch(button.action) for button in buttons)
    typed = not fits and page.number < page.last
    further = f" For more, end the search with “page {page.number + 1}”." * typed
    lines.append(line(opening, f" opens one.{further}"))
    return with_withheld(View((*lines, *_limits(results)), buttons if fits else ()), withheld)


def _entry_lines(reader: Reader, entry: FaqEntry | None) -> list[Paragraph]:
    if entry is None:
        return []
    return [line(bold("FAQ"), f" · {one_line(entry.question)}"), *answer_lines(reader.cite(entry))]


def _period(query: Query, now: datetime) -> str:
    ends = {"since": query.since, "until": query.until}
    return "".join(
        f" {word} {moment(EPOCH + timedelta(seconds=max(0, min(time, now.timestamp()))), now)}"
        for word, time in ends.items()
        if math.isfinite(time)
    )


def _answer_lines(answer: Sequence[Stored]) -> list[Paragraph]:
    lines: list[Paragraph] = []
    for stored in answer:
        opening = "↳ " if lines else "↳ Answer "
        spans = (Span(opening), number_of(stored), Span(f" {name_of(stored.message)}: "))
        words = quote_of(stored.message, ANSWER_CHARACTERS // len(answer))
        lines.append(Paragraph((*spans, *words), quote=True))
    return lines


def _quotes(reader: Reader, hit: Hit, quoted: Mapping[int, Stored]) -> list[Paragraph]:
    lines = []
    for part in (part for part in hit.parts if part.row in quoted):
        stored = quoted[part.row]
        spans = [
            Span("" if part is hit else "then "),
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
            f"This pattern is slow, so I left out the oldest {counted(results.unread, 'message')}."
        )
    if results.latest:
        notes.append(f"I searched the latest {results.latest:,} messages.")
    return [line(italic(note)) for note in notes]
