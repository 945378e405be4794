"""Makes the brief of stored messages, with their reactions, pins and questions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.core.compute import compute
from bot.core.core import Core
from bot.core.views.reader import Reader
from bot.features.answers.questions import questions_among
from engine.answers.features import BEFORE, FOLLOWING, REACTIONS
from engine.answers.questions import Question
from engine.events import PIN
from engine.links.threads import Placed
from engine.summaries.brief import Item, make_brief
from engine.summaries.outcomes import Entry, outcome_of
from engine.summaries.ranking import Attention
from engine.summaries.titles import TITLE_MESSAGES
from engine.views import View
from storage import listing, messages, reactions
from storage.messages import Stored
from storage.rooms import Room
from storage.session import Session, in_lists

MOST_MESSAGES = 20_000  # of a period; beyond that, the latest stand for it
MOST_READ = 60  # of a thread, for its questions


@dataclass(frozen=True)
class Briefing:
    core: Core
    reader: Reader
    chat: Sequence[Stored]  # the period, oldest first
    stored: dict[str, Stored]  # by id: the period, and the openings of threads that began before it
    items: list[Item]

    async def questions(self, items: Iterable[Item], also: Iterable[Stored] = ()) -> list[Question]:
        """Those around the items' titles and among `also`. A whole busy week takes too long."""
        places = {each.message.id: place for place, each in enumerate(self.chat)}
        read = {each.number: each for each in also}
        for item in items:
            near = [self.stored[each.message.id] for each in item.placed[:MOST_READ]]
            if (at := places.get(item.title.message.id)) is not None:
                near += self.chat[max(0, at - BEFORE) : at + FOLLOWING + REACTIONS]
            read |= {each.number: each for each in near}
        session, room, finder = self.reader.session, self.reader.room, self.core.models.finder
        found = await questions_among(session, room, finder, [read[n] for n in sorted(read)])
        return [each.found for each in found]

    async def entries(self, items: Sequence[Item]) -> list[Entry]:
        """The items, each with how it ended."""
        await compute(lambda: [item.title for item in items])
        asked = {each.message.id: each for each in await self.questions(items)}
        return await compute(lambda: [Entry(item, outcome_of(item, asked)) for item in items])

    async def hand_out(self, view: View) -> View:
        """This is what makes the post follow the erasures and edits of what it quotes."""
        quoted = [self.stored[each.id] for each in view.references() if each.id in self.stored]
        await self.reader.numbered([each.number for each in quoted])
        return view


async def read_briefing(core: Core, reader: Reader, chat: Sequence[Stored]) -> Briefing:
    """`chat` holds a period's messages that the reader may show, oldest first."""
    session, room = reader.session, reader.room
    earlier = await _openings_before(reader, chat)
    attention = await attention_to(session, room, chat)
    titled = await reader.titles({each.thread for each in chat})
    given = {str(thread): each.text for thread, each in titled.items()}
    threshold = core.policy.settings(room).link_threshold

    def work() -> list[Item]:
        period, before = (as_placed(each, threshold) for each in (chat, earlier))
        return make_brief(period, core.models.briefer, before, attention, given)

    stored = {each.message.id: each for each in (*earlier, *chat)}
    return Briefing(core, reader, chat, stored, await compute(work))


def as_placed(chat: Iterable[Stored], threshold: float) -> list[Placed]:
    return [Placed(each.message, each.link.at(threshold), str(each.thread)) for each in chat]


async def attention_to(session: Session, room: Room, chat: Sequence[Stored]) -> Attention:
    by_number = {each.number: each.message for each in chat}
    fans, pinned = {}, set()
    for number, given in (await reactions.given(session, room, by_number)).items():
        message = by_number[number]
        author = session.cipher.hash(message.author)
        fans[message.id] = len({who for who, emoji in given if emoji != PIN} - {author})
        if any(emoji == PIN for _, emoji in given):
            pinned.add(message.id)
    return Attention(fans, frozenset(pinned))


async def _openings_before(reader: Reader, chat: Sequence[Stored]) -> list[Stored]:
    """What the titles of threads that began before the period come from."""
    session, room, inside = reader.session, reader.room, {each.number for each in chat}
    found = []
    for threads in in_lists({each.thread for each in chat} - inside, 40):
        numbers = await listing.openings(session, room, threads, reader.since, TITLE_MESSAGES)
        found += await messages.numbered(session, room, set(numbers) - inside)
    last = max(inside, default=0)
    return [each for each in found if each.number < last]
