"""Several threads, each on two lines: its number and title, then its people and size."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from bot.core.commands.call import Call
from bot.core.views.paging import Page
from bot.core.views.reader import Reader
from bot.core.views.text import (
    bold,
    code,
    counted,
    line,
    moment,
    name_of,
    one_line,
    reference,
    some_of,
    words_of,
)
from engine.summaries.extracts import Extract, title_of
from engine.views import Paragraph, Span, View
from storage import listing
from storage.listing import Thread, Voice

PAGE_SIZE = 8
MAX_LISTED = 400
_NAMES = 3
_OPENING = 3


async def list_view(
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


async def thread_lines(
    reader: Reader, threads: Sequence[Thread], notes: Mapping[int, str] | None = None, seen: int = 0
) -> list[Paragraph]:
    """`notes` adds a remark to a thread's second line. Messages past the number `seen` are new."""
    session, room, numbers = reader.session, reader.room, [thread.number for thread in threads]
    voices: defaultdict[int, list[Voice]] = defaultdict(list)
    for voice in await listing.voices(session, room, numbers, reader.since):
        voices[voice.thread].append(voice)
    named = {number: _leading(voices[number]) for number in numbers}
    openings = await listing.openings(session, room, numbers, reader.since, _OPENING)
    found = await reader.numbered({*openings, *(n for firsts in named.values() for n in firsts)})
    new = await listing.sizes(session, room, numbers, reader.since, seen) if seen else {}
    lines = []
    for thread in threads:
        opening = [found[n].message for n in sorted(openings) if found[n].thread == thread.number]
        source, title = title_of(opening) or Extract(opening[0], words_of(opening[0]))
        everyone = voices[thread.number]
        size = sum(voice.messages for voice in everyone)
        partly = f", {new[thread.number]} new" if new.get(thread.number, size) < size else ""
        facts = [
            some_of([name_of(found[n].message) for n in named[thread.number]], len(everyone)),
            counted(size, "message") + partly,
            moment(thread.last_time, reader.now),
        ]
        if notes and thread.number in notes:
            facts.append(notes[thread.number])
        heading = line(
            bold(f"#{thread.number}"), " ", Span(one_line(title), link=reference(source))
        )
        lines += [heading, Paragraph((Span(" · ".join(facts)),), quote=True)]
    return lines


def _leading(voices: Sequence[Voice]) -> list[int]:
    """The first messages of whoever opened the thread, and of those who said most in it."""
    busiest = sorted(voices[1:], key=lambda voice: -voice.messages)
    return [voice.first for voice in (voices[0], *busiest[: _NAMES - 1])]
