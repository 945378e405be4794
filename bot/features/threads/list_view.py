"""Several threads, each on two lines: its number and title, then its people and size."""

from collections import defaultdict
from collections.abc import Sequence

from bot.core.commands.call import Call
from bot.core.views.paging import Page
from bot.core.views.reader import Reader
from bot.core.views.text import (
    bold,
    code,
    dotted,
    heading,
    line,
    message_count,
    name_of,
    reference,
    some_of,
)
from bot.core.views.titles import titles_of
from engine.i18n import moment, ngettext, styled
from engine.summaries.model import BriefModel
from engine.views import Paragraph, Span, View
from storage import listing
from storage.listing import Thread, Voice

PAGE_SIZE = 8
MAX_LISTED = 400
_NAMES = 3


async def list_view(
    call: Call,
    reader: Reader,
    title: str,
    found: list[Thread],
    page_number: int,
    command: str,
) -> View:
    page = Page(page_number, PAGE_SIZE, len(found))
    shown = found[page.start : page.start + PAGE_SIZE]
    count = ngettext("{count} thread", "{count} threads", len(found))
    if len(found) == MAX_LISTED:
        count = ngettext("the latest {count} thread", "the latest {count} threads", len(found))
    how = styled(
        # Translators: "one" is a thread. {zone} is the time zone of the times shown.
        "{command} opens one. Times: {zone}.",
        command=code(f"{call.prefix}thread {shown[0].number}"),
        zone=str(reader.now.tzinfo),
    )
    lines = [
        heading(title, count, page.label),
        *await thread_lines(reader, shown, call.core.models.briefer),
        line(how),
    ]
    return View(tuple(lines), page.buttons(command))


async def thread_lines(
    reader: Reader, threads: Sequence[Thread], briefer: BriefModel
) -> list[Paragraph]:
    session, room, numbers = reader.session, reader.room, [thread.number for thread in threads]
    voices: defaultdict[int, list[Voice]] = defaultdict(list)
    for voice in await listing.voices(session, room, numbers, reader.since):
        voices[voice.thread].append(voice)
    named = {number: _leading(voices[number]) for number in numbers}
    titles = await titles_of(reader, numbers, briefer)
    found = await reader.numbered({n for firsts in named.values() for n in firsts})
    lines = []
    for thread, title in zip(threads, titles, strict=True):
        everyone = voices[thread.number]
        size = sum(voice.messages for voice in everyone)
        facts = [
            some_of([name_of(found[n].message) for n in named[thread.number]], len(everyone)),
            message_count(size),
            moment(thread.last_time, reader.now),
        ]
        top = line(bold(f"#{thread.number}"), " ", Span(title.text, link=reference(title.message)))
        lines += [top, Paragraph((Span(dotted(*facts)),), quote=True)]
    return lines


def _leading(voices: Sequence[Voice]) -> list[int]:
    """The first messages of whoever opened the thread, and of those who said most in it."""
    busiest = sorted(voices[1:], key=lambda voice: -voice.messages)
    return [voice.first for voice in (voices[0], *busiest[: _NAMES - 1])]
