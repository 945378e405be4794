"""Gives each message its link on arrival."""

from collections.abc import Collection, Mapping
from datetime import datetime

from bot.core.core import Core
from bot.core.feature import Component
from bot.core.linking.lanes import LaneBatch, LaneKey, Lanes
from bot.core.linking.tuning import Tunings
from engine.messages import Link
from storage.session import Session


class Linking(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.lanes = Lanes(core.models.linker, core.policy.warm_lanes)

    async def link(
        self, session: Session, batches: Mapping[LaneKey, LaneBatch]
    ) -> dict[LaneKey, list[Link]]:
        tunings = self.core.get(Tunings)
        return {
            key: await tunings.adapt(session, batches[key], found)
            for key, found in (await self.lanes.link(session, batches)).items()
        }

    async def run_job(self, now: datetime) -> datetime:
        self.lanes.drop_idle()
        return now + self.core.policy.expire_every

    def forget(self, room_keys: Collection[int]) -> None:
        self.lanes.drop(room_keys)
