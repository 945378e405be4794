"""Looks for the answer that a room already has to a question, in its FAQ and in its history."""

from typing import NamedTuple

import numpy as np

from bot.core.compute import compute
from bot.core.core import Core
from bot.core.vectors import MessageVectors
from bot.core.views.reader import Reader
from bot.features.answers.history import Exchange, exchanges
from bot.features.answers.indexes import QuestionIndexes
from engine.answers.faq import as_answered
from engine.answers.index import QuestionIndex
from engine.answers.matching import (
    LEAST_COSINE,
    RIVAL_COSINE,
    Answered,
    Asked,
    chances,
    least_cosine,
)
from engine.answers.reuse import LEAST_RELEVANCE, is_about_now, is_fresh_start
from engine.answers.terms import terms_of
from engine.compiled import Floats
from engine.faq import FaqEntry
from engine.text.backlog import Urgency
from storage import answers, faq, messages
from storage.messages import Stored
from storage.rooms import Room
from storage.session import Session

SHORTLIST = 6
_MOST_NEAR = 500
_MOST_SHORTLISTS = 4  # read in search of a first answer


class Recalled(NamedTuple):
    source: FaqEntry | Exchange
    chance: float


async def is_familiar(
    core: Core, session: Session, room: Room, new: Stored, vector: Floats
) -> bool:
    """The quick test, which most questions fail: whether `recall` could find anything."""
    entries = await faq.of_room(session, room)
    least = least_cosine(new.message.text, is_faq=True)
    if any(as_answered(entry).vector @ vector >= least for entry in entries):
        return True
    index = await core.get(QuestionIndexes).of(session, room, with_texts=False)
    numbers, cosines = await compute(index.cosines, vector)
    return bool((cosines[numbers < new.number] >= least_cosine(new.message.text)).any())


async def recall(
    core: Core, reader: Reader, new: Stored, vector: Floats, least: float
) -> Recalled | None:
    """The likeliest answer from before the question, if its chance reaches `least`.

    An entry of the FAQ that reaches it wins over any message.
    """
    asked = Asked(new.message.text, vector)
    index = await core.get(QuestionIndexes).of(reader.session, reader.room, with_texts=True)
    entry = None if new.message.spoilers else await _in_faq(core, reader, index, asked)
    if entry and entry.chance >= least:
        return entry
    found = await _in_history(core, reader, index, new, asked)
    if found is None or found.chance < least:
        return None
    outdated = await compute(is_about_now, asked.text, core.models.encoder.encode)
    return None if outdated else found


async def _in_faq(core: Core, reader: Reader, index: QuestionIndex, new: Asked) -> Recalled | None:
    entries = await faq.of_room(reader.session, reader.room)
    entries = sorted(entries, key=lambda each: -as_answered(each).vector @ new.vector)[:SHORTLIST]
    if not entries:
        return None
    earlier = [as_answered(entry) for entry in entries]
    found = await compute(chances, new, earlier, index.rarity, core.models.linker.tokens)
    return Recalled(entries[np.argmax(found)], max(found)) if any(found) else None


async def _in_history(
    core: Core, reader: Reader, index: QuestionIndex, new: Stored, asked: Asked
) -> Recalled | None:
    shortlist = await _shortlist(core, reader, index, new, asked)
    wanted = [stored for each in shortlist for stored in (each.question, *each.lines)]
    rows = await core.get(MessageVectors).of(reader.room, wanted, Urgency.QUESTION)
    if not shortlist or rows is None:
        return None
    vectors = {stored.number: row for stored, row in zip(wanted, rows, strict=True)}
    earlier = [
        Answered(
            old.message.text, vectors[old.number], np.stack([vectors[s.number] for s in lines])
        )
        for old, lines, *_ in shortlist
    ]
    found = await compute(chances, asked, earlier, index.rarity, core.models.linker.tokens)
    best = [each.lines[0].number for each in shortlist]
    rejected = await answers.are_unhelpful(reader.session, reader.room, best)
    own_thread = await _own_thread(reader, new)
    offers = [
        (chance, each.question.number, each)
        for each, old, chance in zip(shortlist, earlier, found, strict=True)
        if chance and each.lines[0].number not in rejected and _is_news(each, new, own_thread)
        if _is_to_the_point(each, float((old.answers @ asked.vector).max()))
    ]
    return Recalled(max(offers)[2], max(offers)[0]) if offers else None


def _is_to_the_point(old: Exchange, relevance: float) -> bool:
    has_address = any("://" in each.message.text for each in old.lines)  # which has no vector
    return old.evident or has_address or relevance >= LEAST_RELEVANCE


def _is_news(old: Exchange, new: Stored, own_thread: int) -> bool:
    taking_part = (old.question, old.lines[0])
    return (
        old.worth_repeating
        and all(each.thread != own_thread for each in taking_part)
        and all(each.message.author != new.message.author for each in taking_part)
        # The texts were compared without their hidden words, which may be the whole difference.
        and old.question.message.spoilers == new.message.spoilers
    )


async def _own_thread(reader: Reader, new: Stored) -> int:
    """A question's thread, unless only a guess across a pause puts a newcomer's there."""
    session, room = reader.session, reader.room
    parent = await messages.find(session, room, new.parent) if new.parent else None
    pause = new.message.time - parent.message.time if parent else None
    is_own = is_fresh_start(new.link, pause) and not await answers.spoke_before(session, room, new)
    return new.number if is_own else new.thread


async def _shortlist(
    core: Core, reader: Reader, index: QuestionIndex, new: Stored, asked: Asked
) -> list[Exchange]:
    """The likest questions that have an answer, if any of them is close."""
    session, room, since = reader.session, reader.room, reader.since.timestamp()
    near = dict(
        await compute(
            lambda: index.nearest(asked.vector, terms_of(asked.text), since, new.number, _MOST_NEAR)
        )
    )
    numbers = [number for number, cosine in near.items() if cosine >= RIVAL_COSINE]
    for attempt in range(_MOST_SHORTLISTS):
        chosen, numbers = numbers[:SHORTLIST], numbers[SHORTLIST:]
        if all(near[number] < LEAST_COSINE for number in chosen):
            break
        found = await exchanges(core, session, room, chosen, new.number)
        found = [e for e in found if all(s.message.time >= reader.since for s in e.lines)]
        if any(
            each.worth_repeating and near[each.question.number] >= LEAST_COSINE for each in found
        ):
            return found
        if attempt == 0:  # unanswered repeats must not crowd out the one that was answered
            replied = await answers.replied_to(session, room, numbers, new.number)
            numbers = [number for number in numbers if number in replied]
    return []
