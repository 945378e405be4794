"""Decides on one suggestion for one message, and posts it if the room's allowance permits."""

from datetime import datetime, timedelta

from bot.core.core import Core
from bot.core.linking.tuning import Tunings
from bot.core.publish import Draft, publish
from bot.core.views.reader import open_reader
from bot.features.answers.allowance import DAY, OFFER_AGAIN_AFTER, Allowance
from bot.features.answers.recall import recall
from bot.features.answers.suggestion_view import suggestion_view
from engine.answers.missed_links import is_missed
from engine.compiled import Floats
from engine.links.settings import WINDOW
from engine.views import Post, PostKind
from storage import messages, rooms, suggestions
from storage.messages import Stored
from storage.rooms import Room
from storage.session import Session
from storage.suggestions import Suggestion

_POST_LIFE = timedelta(minutes=5)


async def answer(core: Core, room: Room, new: Stored, now: datetime, vector: Floats) -> None:
    async with core.database.read() as session:
        if not await _is_allowed(core, session, room, now):
            return
        reader = await open_reader(session, room, core.policy, now, None)
        found = await recall(core, session, room, new, vector, reader.since)
        if found is None or found.chance < core.get(Tunings).thresholds(room).answer:
            return
        target, asker = found.answer.number, new.message.author
        if await suggestions.was_offered(session, room, target, asker, now - OFFER_AGAIN_AFTER):
            return
    kind, question = PostKind.ANSWER_SUGGESTION, found.question.number
    await _post(core, room, new, Suggestion(new.number, kind, target, question, found.chance, now))


async def link(core: Core, room: Room, new: Stored, now: datetime, parent: int) -> None:
    async with core.database.read() as session:
        between = await messages.latest(
            session, room, WINDOW, lane=new.message.lane, after=parent - 1, before=new.number
        )
    if is_missed(new.message, new.link, [each.message for each in between]):
        kind, confidence = PostKind.LINK_SUGGESTION, new.link.confidence
        await _post(core, room, new, Suggestion(new.number, kind, parent, None, confidence, now))


async def _is_allowed(core: Core, session: Session, room: Room, now: datetime) -> bool:
    spent = await suggestions.times(session, room, now - DAY)
    return Allowance(core.policy.settings(room).suggestions_per_day, spent).allows(now)


async def _post(core: Core, known: Room, cause: Stored, suggestion: Suggestion) -> None:
    message, time = cause.message, suggestion.time

    async def build(session: Session) -> Draft | None:
        # The room's settings and its history may have changed while the message waited.
        room = await rooms.by_key(session, known.key)
        if room is None or not await _is_allowed(core, session, room, time):
            return None
        reader = await open_reader(session, room, core.policy, time, None)
        view = await suggestion_view(reader, suggestion)
        if view is None:
            return None
        key = f"suggestion {room.id} {message.id}"
        post = Post(key, room.id, view, message.lane, message.id, kind=suggestion.kind)
        return Draft(post, _POST_LIFE, [reader])

    async def claim(session: Session, _: Draft) -> bool:
        room = await rooms.by_key(session, known.key)
        current = room and await messages.find(session, room, cause.number)
        unchanged = current and (current.message.text, current.link) == (message.text, cause.link)
        # The room may have passed to another worker, which used up the allowance first.
        if not room or not unchanged or not await _is_allowed(core, session, room, time):
            return False
        await suggestions.add(session, room, suggestion)
        return True

    await publish(core, build, claim)
