"""Removes what is old: messages, the memory of calls and posts, and tombstones."""

from datetime import datetime, timedelta

from bot.core.core import Core
from bot.core.feature import Component
from storage import calls, delivery, erasing, rooms
from storage.rooms import Room

# How long idempotency keys are kept. Platforms redeliver for a day at most, and a repeat that comes
# later still is too old to be answered.
_MEMORY = timedelta(days=7)


class Expiry(Component):
    async def run_job(self, now: datetime) -> datetime:
        await _expire(self.core, now)
        return now + self.core.policy.expire_every

    def take_over(self) -> None:
        self.wake(within=self.core.policy.expire_every / 60)


async def _expire(core: Core, now: datetime) -> None:
    database = core.database
    async with database.read() as session:
        oldest = await erasing.oldest_times(session)
        own = [room for room in await rooms.every(session) if core.node.owns(room.id)]
    due = [room for room in own if oldest.get(room.key, now) < core.policy.cutoff(room, now)]
    # A transaction for each room, so that messages flow in between.
    for known in due:
        async with database.write(known.id) as session:
            room = await rooms.by_key(session, key := known.key)
            if room and await erasing.expire(session, room, core.policy.cutoff(room, now)):
                core.forget({key})
    async with database.write() as session:
        await session.take_turn("pruning")
        await calls.prune(session, now - _MEMORY)
        await delivery.prune(session, now - _MEMORY)
    await core.eraser.compact(_cutoffs(core, own, now))
    await database.scrub()
    await core.courier.wake_all()


def _cutoffs(core: Core, own: list[Room], now: datetime) -> dict[str, datetime]:
    """For each room and group, the time before which all its messages have expired."""
    cutoffs: dict[str, datetime] = {}
    for room in own:
        for scope in (room.id, room.group):
            cutoffs[scope] = min(cutoffs.get(scope, now), core.policy.cutoff(room, now))
    return cutoffs
