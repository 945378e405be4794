"""Removes what is old: messages, the memory of calls and posts, tombstones and idle linkers."""

from datetime import datetime, timedelta

from bot.service.context import Context
from storage import calls, erasing, outbox, rooms
from storage.rooms import Room

# Platforms redeliver for a day at most. A repeat that comes later still is stale, and so silent.
_MEMORY = timedelta(days=7)


async def tidy(context: Context, now: datetime) -> datetime:
    database = context.database
    async with database.read() as session:
        oldest = await erasing.oldest_times(session)
        own = [room for room in await rooms.every(session) if context.duty.covers(room.id)]
    due = [room for room in own if oldest.get(room.key, now) < context.policy.cutoff(room, now)]
    # A transaction for each room, so that messages flow in between.
    for known in due:
        async with database.write(known.id) as session:
            room = await rooms.by_key(session, key := known.key)
            if room and await erasing.expire(session, room, context.policy.cutoff(room, now)):
                context.forget_texts(key)
    async with database.write() as session:
        await session.take_turn("pruning")
        await calls.prune(session, now - _MEMORY)
        await outbox.prune(session, now - _MEMORY)
        context.lanes.drop_idle()
    await context.eraser.compact(_cutoffs(context, own, now))
    await context.regrouper.resume()
    await database.scrub()
    await context.courier.wake_all()
    return now + context.policy.tidy_every


def _cutoffs(context: Context, own: list[Room], now: datetime) -> dict[str, datetime]:
    """For each room and group, the time before which all its messages have expired."""
    cutoffs: dict[str, datetime] = {}
    for room in own:
        for scope in (room.id, room.group):
            cutoffs[scope] = min(cutoffs.get(scope, now), context.policy.cutoff(room, now))
    return cutoffs
