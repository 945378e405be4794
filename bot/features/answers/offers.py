"""Decides on one suggestion for one message, and posts it if the room's allowance permits."""

from datetime import datetime, timedelta

from bot.core.compute import compute
from bot.core.core import Core
from bot.core.linking.review import Reviews
from bot.core.linking.tuning import Tunings
from bot.core.publish import Draft, publish
from bot.core.views.reader import open_reader
from bot.features.answers.allowance import DAY, OFFER_AGAIN_AFTER, Allowance
from bot.features.answers.recall import Recalled, is_familiar, recall
from bot.features.answers.suggestion_view import suggestion_view
from engine.answers.late_answers import CONTEXT, find_late_answer, possible_questions
from engine.answers.questions import Marks
from engine.answers.reuse import LEAST_WORDING
from engine.compiled import Floats
from engine.faq import FaqEntry
from engine.i18n import speaking
from engine.messages import Source
from engine.views import Post, PostKind
from storage import answers, messages, rooms, suggestions
from storage.columns import EPOCH
from storage.messages import Stored
from storage.rooms import Room
from storage.session import Session
from storage.suggestions import Suggestion

_POST_LIFE = timedelta(minutes=5)


async def answer(core: Core, room: Room, new: Stored, now: datetime, vector: Floats) -> None:
    async with core.database.read() as session:
        if not await is_familiar(core, session, room, new, vector):
            return
        if not await _is_allowed(core, session, room, now):
            return
    await core.get(Reviews).catch_up(room.id)
    async with core.database.read() as session:
        reader = await open_reader(session, room, core.policy, now, None)
        found = await recall(core, reader, new, vector, core.get(Tunings).thresholds(room).answer)
        if found is None:
            return
        suggestion = _as_suggestion(new, found, now)
        recently = now - OFFER_AGAIN_AFTER
        if await suggestions.was_offered(session, room, suggestion, new.message.author, recently):
            return
    await _post(core, room, new, suggestion, new.message.id)


def _as_suggestion(new: Stored, found: Recalled, now: datetime) -> Suggestion:
    kind, (source, chance) = PostKind.ANSWER_SUGGESTION, found
    if isinstance(source, FaqEntry):
        return Suggestion(new.number, kind, source.number, None, chance, now)
    best, *rest = (each.number for each in source.lines)
    return Suggestion(new.number, kind, best, source.question.number, chance, now, tuple(rest))


async def late_answer(core: Core, room: Room, new: Stored, now: datetime) -> None:
    async with core.database.read() as session:
        if not await _may_answer_a_question(core, session, room, new):
            return
        if not await _is_allowed(core, session, room, now):
            return
        lane = new.message.lane
        earlier = await messages.latest(session, room, CONTEXT, lane=lane, before=new.number)
        solved = await answers.solved(session, room, [each.number for each in earlier])
        marks = Marks({each.message.id: None for each in earlier if each.number in solved})
        linked = [(each.message, each.link) for each in (*earlier, new)]
        encode = core.models.encoder.encode
        late = await compute(find_late_answer, linked, core.models.finder, encode, marks)
        if late is None or late.chance < core.get(Tunings).thresholds(room).link:
            return
        [number] = (each.number for each in earlier if each.message is late.question)
        suggestion = Suggestion(
            new.number, PostKind.LINK_SUGGESTION, number, None, late.chance, now
        )
        if await suggestions.was_offered(session, room, suggestion, new.message.author, EPOCH):
            return
    await _post(core, room, new, suggestion, late.question.id)


async def _may_answer_a_question(core: Core, session: Session, room: Room, new: Stored) -> bool:
    """The quick test, by the wording of its likely parents alone."""
    parents = [await messages.find(session, room, each) for each in possible_questions(new.link)]
    texts = [each.message.text for each in parents if each]
    return max(await compute(core.models.finder.wording_chances, texts), default=0) >= LEAST_WORDING


async def _is_allowed(core: Core, session: Session, room: Room, now: datetime) -> bool:
    spent = await suggestions.times(session, room, now - DAY)
    return Allowance(core.policy.settings(room).suggestions_per_day, spent).allows(now)


async def _post(
    core: Core, known: Room, cause: Stored, suggestion: Suggestion, reply_to: str
) -> None:
    message, time = cause.message, suggestion.time

    async def build(session: Session) -> Draft | None:
        # The room's settings and its history may have changed while the message waited.
        room = await rooms.by_key(session, known.key)
        if room is None or not await _is_allowed(core, session, room, time):
            return None
        reader = await open_reader(session, room, core.policy, time, None)
        with speaking(core.policy.language(room)):
            view = await suggestion_view(reader, suggestion)
        if view is None:
            return None
        key = f"suggestion {room.id} {message.id}"
        post = Post(
            key, room.id, view, message.lane, reply_to, kind=suggestion.kind, cause=message.id
        )
        return Draft(post, _POST_LIFE, [reader])

    async def claim(session: Session, _: Draft) -> bool:
        room = await rooms.by_key(session, known.key)
        current = await messages.find(session, room, cause.number) if room else None
        edited = current is None or current.message.text != message.text
        unchanged = current and not edited and current.link.source is not Source.CORRECTED
        # The room may have passed to another worker, which used up the allowance first.
        if not room or not unchanged or not await _is_allowed(core, session, room, time):
            return False
        await suggestions.add(session, room, suggestion)
        return True

    await publish(core, build, claim)
