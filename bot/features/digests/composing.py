"""Reads a period of a room, and makes its digest."""

from datetime import datetime, timedelta

import numpy as np

from bot.core.compute import allow_model_work, compute
from bot.core.core import Core
from bot.core.vectors import MessageVectors
from bot.core.views.reader import Reader, with_withheld
from bot.features.digests.briefing import MOST_MESSAGES, Briefing, read_briefing
from bot.features.digests.digest_view import Period, counts_view, digest_view
from bot.features.digests.topic_section import topic_section
from engine.summaries.brief import SHORTLIST
from engine.summaries.grading import grade, graded_texts
from engine.summaries.highlights import candidates_of, highlights_of
from engine.summaries.outcomes import Entry
from engine.text.backlog import Urgency
from engine.text.encoder import WIDTH
from engine.views import View
from storage import digests

MOST_SEARCHED = 2_000  # of the latest messages, for open questions, as in /unanswered
WATCHED = timedelta(days=28)  # a member is new only to a bot that has heard the room for this long


async def compose(
    core: Core, reader: Reader, start: datetime, end: datetime, least: int, *, asked: bool = False
) -> View | None:
    """None for a period with fewer than `least` messages and, unasked, for one with no news."""
    session, room = reader.session, reader.room
    # The room may hide its past from newer members, and retention may have cut it short.
    first, earlier = max(start, reader.since), start - (end - start)
    total = await digests.count_spoken(session, room, first, end)
    if total < least:
        return None
    allow_model_work()
    urgency = Urgency.COMMAND if asked else Urgency.REST
    chat = await digests.latest_between(session, room, first, end, MOST_MESSAGES)
    known = earlier >= reader.since
    period = Period(
        first,
        end,
        reader.now,
        total,
        await digests.count_speakers(session, room, first, end),
        await digests.count_spoken(session, room, earlier, start) if known else 0,
        MOST_MESSAGES if len(chat) == MOST_MESSAGES else None,
        len(chat) <= MOST_SEARCHED,
        await digests.holds_beginning(session, room, reader.cutoff),
    )
    briefing = await read_briefing(core, reader, chat)
    questions = await briefing.questions(briefing.items[:SHORTLIST], chat[-MOST_SEARCHED:])
    newcomers = await _newcomers(briefing, first, end)
    graded = await _graded(core, await compute(candidates_of, briefing.items, questions), urgency)
    found = await compute(highlights_of, briefing.items, questions, graded, newcomers)
    topics = await topic_section(core, reader, chat, first, end, urgency)
    if not asked and not (found.threads or found.questions or topics.lines):
        return None
    view = digest_view(found, topics, period, core.platforms[room.id].prefix)
    return with_withheld(await briefing.hand_out(view), await reader.withheld(start, end))


async def compose_scheduled(
    core: Core, reader: Reader, start: datetime, end: datetime, least: int
) -> View | None:
    """Only counts, where hidden history would leave too little of the period to stand for it."""
    session, room = reader.session, reader.room
    if withheld := await reader.withheld(start, end):
        shown = await digests.count_spoken(session, room, max(start, reader.since), end)
        if shown < max(withheld, least) and shown + withheld >= least:
            first = max(start, reader.cutoff)
            people = await digests.count_speakers(session, room, first, end)
            period = Period(first, end, reader.now, shown + withheld, people)
            prefix = core.platforms[room.id].prefix
            return counts_view(period, withheld, prefix)
    return await compose(core, reader, start, end, least)


async def _graded(core: Core, entries: list[Entry], urgency: Urgency) -> list[tuple[Entry, float]]:
    texts = graded_texts(entries)
    vectors = await core.get(MessageVectors).backlog.encode(texts, urgency)
    if vectors is None:  # the encoder has too much to do
        vectors = np.zeros((len(texts), WIDTH), np.float32)
    return grade(entries, vectors, core.models.briefer.weights)


async def _newcomers(briefing: Briefing, start: datetime, end: datetime) -> set[str]:
    session, room = briefing.reader.session, briefing.reader.room
    if not await digests.any_before(session, room, start - WATCHED):
        return set()
    firsts = set(await digests.first_posts(session, room, start, end))
    return {each.message.author for each in briefing.chat if each.number in firsts}
