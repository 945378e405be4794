"""Applies a new `link_threshold` in steps, between which other writers get their turn."""

from datetime import datetime

from bot.core.commands.call import Call
from bot.core.feature import Component, SettingChange
from bot.core.views.text import line
from engine.i18n import _
from engine.views import Paragraph
from storage import rooms, threads
from storage.rooms import Room
from storage.session import Session


async def regroup(call: Call, change: SettingChange) -> list[Paragraph]:
    regrouper, settings = call.core.get(Regrouper), call.core.policy.settings
    for old, new in change.rooms:
        if settings(old).link_threshold != settings(new).link_threshold:
            await threads.start_regrouping(call.session, new)
    call.session.after_commit.append(regrouper.resume)
    if await regrouper.step(call.session, change.here):
        return [line(_("I am regrouping the threads, which takes a moment in a room this large."))]
    return []


class Regrouper(Component):
    async def run_job(self, now: datetime) -> datetime:
        await self.resume()  # what a crash or another worker has left half done
        return now + self.core.policy.expire_every

    def take_over(self) -> None:
        self.wake()

    async def resume(self) -> None:
        self.tasks.start(self._work())

    async def step(self, session: Session, room: Room) -> bool:
        """False when the room is done."""
        threshold = self.core.policy.settings(room).link_threshold
        return await threads.regroup_further(session, room, threshold)

    async def _work(self) -> None:
        async with self.core.database.read() as session:
            unfinished = await threads.rooms_being_regrouped(session)
        for room_id in unfinished:
            while self.core.node.owns(room_id):
                async with self.core.database.write(room_id) as session:
                    room = await rooms.find(session, room_id)
                    if room is None or not await self.step(session, room):
                        break
