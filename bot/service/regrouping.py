"""Applies a new `link_threshold` in steps, between which other writers get their turn."""

from bot.service.duty import Duty
from bot.service.tasks import Tasks
from bot.settings.policy import Policy
from storage import rooms, threads
from storage.database import Database
from storage.rooms import Room
from storage.session import Session


class Regrouper:
    def __init__(self, database: Database, policy: Policy, duty: Duty) -> None:
        self._database, self._policy, self._duty = database, policy, duty
        self.tasks = Tasks()

    async def start(self, session: Session, room: Room) -> None:
        """Call in the transaction that changes the threshold."""
        await threads.start_regrouping(session, room)
        session.after_commit.append(self.resume)

    async def step(self, session: Session, room: Room) -> bool:
        """False when the room is done."""
        threshold = self._policy.settings(room).link_threshold
        return await threads.regroup_further(session, room, threshold)

    async def resume(self) -> None:
        """Also takes up what a crash has left half done."""
        self.tasks.start(self._work())

    async def _work(self) -> None:
        async with self._database.read() as session:
            unfinished = await threads.rooms_being_regrouped(session)
        for room_id in unfinished:
            while self._duty.covers(room_id):
                async with self._database.write(room_id) as session:
                    room = await rooms.find(session, room_id)
                    if room is None or not await self.step(session, room):
                        break
