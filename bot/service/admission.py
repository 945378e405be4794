"""Tells a room, once, that it is being read."""

from datetime import datetime, timedelta

from bot.service.context import Context
from bot.views.privacy import notice
from engine.views import Post, PostKind
from storage import outbox, rooms
from storage.outbox import Content
from storage.rooms import Room
from storage.session import Session

# Unlike an answer, the notice is still wanted after a long outage.
_NOTICE_LIFE = timedelta(days=7)
_LOOK_EVERY = timedelta(seconds=2)


async def announce(context: Context, session: Session, room: Room, lane: str = "") -> None:
    view = notice(context.policy.settings(room), context.platforms[room.id].prefix)
    now = context.clock()
    # A platform drops a repeated key, and this room's key may recur in another database.
    post = Post(f"notice {room.id} {now.isoformat()}", room.id, view, lane, kind=PostKind.NOTICE)
    await outbox.add(session, Content(post, queued=now), now + _NOTICE_LIFE)
    await rooms.mark_announced(session, room)


async def announce_groups(context: Context, session: Session) -> list[str]:
    """Post the notice in the first room of each newly admitted group, and return those rooms."""
    found = await _unannounced(context, session)
    while await session.claim(room.id for room in found):
        found = await _unannounced(context, session)
    first = {room.group: room for room in reversed(found)}
    for room in first.values():
        await announce(context, session, room)
    return [room.id for room in first.values()]


async def watch_approvals(context: Context, now: datetime) -> datetime:
    """`unbraid rooms approve` runs in another process, so only the database tells of it."""
    async with context.database.read() as session:
        found = await _unannounced(context, session)
    if found:
        async with context.database.write() as session:
            await announce_groups(context, session)
        await context.courier.wake_all()
    return now + _LOOK_EVERY


async def _unannounced(context: Context, session: Session) -> list[Room]:
    found = await rooms.in_unannounced_groups(session)
    served = (room for room in found if room.id in context.platforms and not room.moved)
    return [room for room in served if context.duty.covers(room.id)]
