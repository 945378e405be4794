"""Reads a period of a room, and makes its digest."""

from collections.abc import Sequence
from datetime import datetime

from adapters.catalog import traits_of
from bot.core.analysis import analyse
from bot.core.core import Core
from bot.core.views.reader import Reader, with_withheld
from bot.features.answers.questions import questions_among
from bot.features.digests.digest_view import Period, counts_view, digest_view
from bot.features.digests.topic_models import learn_topics
from engine.links.threads import Placed
from engine.summaries.digest import Material, summarise
from engine.text.backlog import Urgency
from engine.topics.meanings import Meanings
from engine.views import View
from storage import digests, topics
from storage.messages import Stored

MOST_MESSAGES = 20_000  # of a period; beyond that, the latest stand for it
MOST_SEARCHED = 2_000  # for questions, as in /unanswered
MOST_COMPARED = 1_500  # of the period before
# Newly encoded messages. Reading a long period takes seconds by itself, which leaves less time.
MOST_ENCODED, LEAST_ENCODED = 300, 100


async def compose(
    core: Core, reader: Reader, start: datetime, end: datetime, least: int, urgency: Urgency
) -> View | None:
    """None for a period with fewer than `least` messages."""
    session, room, settings = reader.session, reader.room, core.policy.settings(reader.room)
    # The room may hide its past from newer members, and retention may have cut it short.
    first, earlier = max(start, reader.since), start - (end - start)
    total = await digests.count_spoken(session, room, first, end)
    if total < least:
        return None
    chat = await digests.latest_between(session, room, first, end, MOST_MESSAGES)
    before, total_before = [], 0
    if earlier >= reader.since:
        before = await digests.latest_between(session, room, earlier, start, MOST_COMPARED)
        total_before = await digests.count_spoken(session, room, earlier, start)
    firsts = set(await digests.first_posts(session, room, first, end))
    asked = await questions_among(session, room, core.models.finder, chat[-MOST_SEARCHED:])
    stated = await topics.of_room(session, room)
    judged = await learn_topics(core, session, room, stated, urgency)
    both = sorted([*before, *chat], key=lambda each: each.number)
    period = Period(
        first,
        end,
        reader.now,
        total,
        total_before,
        len(chat) == MOST_MESSAGES,
        MOST_SEARCHED if len(chat) > MOST_SEARCHED else None,
    )
    prefix = core.platforms[room.id].prefix

    def work(meanings: Meanings) -> tuple[View, set[str]]:
        material = Material(
            placed=_placed(both, settings.link_threshold),
            start=first,
            questions=[each.found for each in asked],
            newcomers={each.message.author for each in chat if each.number in firsts},
            topics=stated,
            threshold=settings.topic_threshold,
            learnt={name: each.learnt for name, each in judged.items() if each.learnt},
        )
        digest = summarise(material, meanings)
        return digest_view(digest, period, prefix), {m.id for m in digest.name_sources}

    limit = max(LEAST_ENCODED, MOST_ENCODED - len(both) // 40)
    view, used = await analyse(core, session, room, both, work, urgency, limit)
    # Handing these out is what makes the post follow their erasures and edits.
    used |= {each.id for each in view.references()}
    await reader.numbered([each.number for each in both if each.message.id in used])
    return with_withheld(view, await reader.withheld(start, end))


async def compose_scheduled(
    core: Core, reader: Reader, start: datetime, end: datetime, least: int
) -> View | None:
    """Only counts, where hidden history would leave too little of the period to stand for it."""
    session, room = reader.session, reader.room
    if withheld := await reader.withheld(start, end):
        shown = await digests.count_spoken(session, room, max(start, reader.since), end)
        if shown < max(withheld, least) and shown + withheld >= least:
            first = max(start, reader.cutoff)
            period = Period(first, end, reader.now, shown + withheld, 0, False, None)
            people = await digests.count_speakers(session, room, first, end)
            prefix = core.platforms[room.id].prefix
            privately = traits_of(room.id).answers_privately
            return counts_view(period, people, withheld, prefix, privately)
    return await compose(core, reader, start, end, least, Urgency.REST)


def _placed(chat: Sequence[Stored], threshold: float) -> list[Placed]:
    return [Placed(each.message, each.link.at(threshold), str(each.thread)) for each in chat]
