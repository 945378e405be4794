"""Decides on one suggestion for one message, and posts it if the room's allowance permits."""

from datetime import datetime, timedelta

from bot.service import changes
from bot.service.context import Context
from bot.suggestions.allowance import DAY, OFFER_AGAIN_AFTER, Allowance
from bot.suggestions.recall import recall
from bot.views.reader import open_reader
from bot.views.suggestions import suggestion_view
from engine.answers.missed_links import is_missed
from engine.compiled import Floats
from engine.links.settings import WINDOW
from engine.views import Post, PostKind
from storage import messages, outbox, rooms, suggestions
from storage.messages import Stored
from storage.outbox import Letter
from storage.rooms import Room
from storage.session import Session
from storage.suggestions import Suggestion

_POST_LIFE = timedelta(minutes=5)


async def answer(context: Context, room: Room, new: Stored, now: datetime, vector: Floats) -> None:
    async with context.database.read() as session:
        if not await _is_allowed(context, session, room, now):
            return
        reader = await open_reader(session, room, context.policy, now, None)
        found = await recall(context, session, room, new, vector, reader.since)
        if found is None or found.chance < context.fits.thresholds(context.policy, room).answer:
            return
        target, asker = found.answer.number, new.message.author
        if await suggestions.was_offered(session, room, target, asker, now - OFFER_AGAIN_AFTER):
            return
    kind, question = PostKind.ANSWER_SUGGESTION, found.question.number
    await _post(
        context, room, new, Suggestion(new.number, kind, target, question, found.chance, now)
    )


async def link(context: Context, room: Room, new: Stored, now: datetime, parent: int) -> None:
    async with context.database.read() as session:
        between = await messages.latest(
            session, room, WINDOW, lane=new.message.lane, after=parent - 1, before=new.number
        )
    if is_missed(new.message, new.link, [each.message for each in between]):
        kind, confidence = PostKind.LINK_SUGGESTION, new.link.confidence
        await _post(context, room, new, Suggestion(new.number, kind, parent, None, confidence, now))


async def _is_allowed(context: Context, session: Session, room: Room, now: datetime) -> bool:
    spent = await suggestions.times(session, room, now - DAY)
    return Allowance(context.policy.settings(room).suggestions_per_day, spent).allows(now)


async def _post(context: Context, known: Room, cause: Stored, suggestion: Suggestion) -> None:
    async with context.database.read() as session:
        # The room's settings and its history may have changed while the message waited.
        room = await rooms.by_key(session, known.key)
        if room is None or not await _is_allowed(context, session, room, suggestion.time):
            return
        reader = await open_reader(session, room, context.policy, suggestion.time, None)
        view = await suggestion_view(reader, suggestion)
    if view is None or await changes.erase_gone(context, view):
        return
    message, quoted = cause.message, [number for _, number in reader.quoted]
    key = f"suggestion {room.id} {message.id}"
    post = Post(key, room.id, view, message.lane, message.id, kind=suggestion.kind)
    async with context.database.write(room.id) as session:
        current = await messages.find(session, room, cause.number)
        unchanged = current and (current.message.text, current.link) == (message.text, cause.link)
        if not unchanged or not await messages.still_kept(session, room.key, quoted):
            return
        if not await reader.still_allowed(session):
            return
        if not await _is_allowed(context, session, room, suggestion.time):
            return  # the room has passed to another worker, which came first
        await suggestions.add(session, room, suggestion)
        await outbox.add(session, Letter(post), context.clock() + _POST_LIFE, reader.quoted)
    context.courier.wake(room.id)
