"""What a thread is called: the title that a member gave it, or else one from its opening."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.core.views.reader import Reader
from bot.core.views.text import one_line
from engine.messages import Message
from engine.summaries.model import BriefModel
from engine.summaries.titles import TITLE_MESSAGES, title_of
from storage import listing, messages


class ThreadTitle(NamedTuple):
    text: str
    message: Message  # the one to link it to
    source: int  # the number of the message or given title that holds its words


async def titles_of(
    reader: Reader, threads: Sequence[int], briefer: BriefModel
) -> list[ThreadTitle]:
    """Each thread must have a message that the reader may show."""
    session, room = reader.session, reader.room
    openings = await listing.openings(session, room, threads, reader.since, TITLE_MESSAGES)
    read = await messages.numbered(session, room, openings)
    given, numbers = await reader.titles(threads), {each.message.id: each.number for each in read}
    found = []
    for thread in threads:
        talk = [each.message for each in read if each.thread == thread]
        if thread in given:
            found.append(ThreadTitle(given[thread].text, talk[0], given[thread].number))
        else:
            # Each takes a millisecond or two, which is not worth a wait among the slow commands.
            title = title_of(talk, briefer)
            found.append(
                ThreadTitle(one_line(title.text), title.message, numbers[title.message.id])
            )
    await reader.numbered([numbers[each.message.id] for each in found])
    return found
