"""What was fitted to each room that has `learning` on. It is never stored, only fitted again."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.core.core import Core
from bot.core.feature import Component
from bot.core.linking.lanes import LaneBatch
from engine.learning.reranker import Reranker
from engine.links.settings import WINDOW
from engine.messages import Link
from storage import messages
from storage.rooms import Room
from storage.session import Session

SOON = timedelta(hours=1)


class Thresholds(NamedTuple):
    link: float
    answer: float


@dataclass(frozen=True, slots=True)
class Tuning:
    made: datetime
    life: timedelta
    reranker: Reranker | None = None
    thresholds: Thresholds | None = None


class Tunings(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._tunings: dict[int, Tuning] = {}

    def of(self, room: Room) -> Tuning | None:
        if room.key in self._tunings and self.core.policy.settings(room).learning == "off":
            del self._tunings[room.key]
        return self._tunings.get(room.key)

    def keep(self, room: Room, tuning: Tuning) -> None:
        self._tunings[room.key] = tuning

    def forget(self, room_keys: Collection[int]) -> None:
        """Drop the tuning, and train again only later, or repeated deletions would use a core."""
        for key in self._tunings.keys() & room_keys:
            self._tunings[key] = Tuning(self._tunings[key].made, SOON)

    async def adapt(self, session: Session, batch: LaneBatch, links: list[Link]) -> list[Link]:
        """The batch's links as the room's adapted linker has them. Call before storing it."""
        tuning = self.of(batch.room)
        if tuning is None or (reranker := tuning.reranker) is None:
            return links
        if not self.core.policy.settings(batch.room).has_default_linker:
            return links
        window = await messages.latest(session, batch.room, WINDOW, lane=batch.lane)
        lane = [*(each.message for each in window), *batch.messages]

        def work() -> list[Link]:
            return [
                reranker.apply(lane[at], link, lane[max(0, at - WINDOW) : at])
                for at, link in enumerate(links, len(window))
            ]

        return await asyncio.to_thread(work)

    def thresholds(self, room: Room) -> Thresholds:
        """A threshold that someone chose wins over a fitted one."""
        policy = self.core.policy
        settings, tuning, chosen = policy.settings(room), self.of(room), policy.chosen(room)
        link, answer = settings.suggest_threshold, settings.answer_threshold
        if tuning and tuning.thresholds:
            link = link if "suggest_threshold" in chosen else tuning.thresholds.link
            answer = answer if "answer_threshold" in chosen else tuning.thresholds.answer
        return Thresholds(link, answer)
