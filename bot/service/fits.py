"""What was fitted to each room that has `learning` on. It is never stored, only fitted again."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.service.lanes import LaneBatch
from bot.settings.policy import Policy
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
class Fit:
    made: datetime
    life: timedelta
    reranker: Reranker | None = None
    thresholds: Thresholds | None = None


class Fits:
    def __init__(self) -> None:
        self._fits: dict[int, Fit] = {}

    def of(self, policy: Policy, room: Room) -> Fit | None:
        if room.key in self._fits and policy.settings(room).learning == "off":
            del self._fits[room.key]
        return self._fits.get(room.key)

    def keep(self, room: Room, fit: Fit) -> None:
        self._fits[room.key] = fit

    def drop(self, room_keys: Collection[int]) -> None:
        """After an erasure. The next fit waits a while, or deleting could keep a core busy."""
        for key in self._fits.keys() & room_keys:
            self._fits[key] = Fit(self._fits[key].made, SOON)

    async def adapt(
        self, policy: Policy, session: Session, batch: LaneBatch, links: list[Link]
    ) -> list[Link]:
        """The batch's links as the room's adapted linker has them. Call before storing it."""
        fit = self.of(policy, batch.room)
        if fit is None or (reranker := fit.reranker) is None:
            return links
        if not policy.settings(batch.room).has_default_linker:
            return links
        window = await messages.latest(session, batch.room, WINDOW, lane=batch.lane)
        lane = [*(each.message for each in window), *batch.messages]

        def work() -> list[Link]:
            return [
                reranker.apply(lane[at], link, lane[max(0, at - WINDOW) : at])
                for at, link in enumerate(links, len(window))
            ]

        return await asyncio.to_thread(work)

    def thresholds(self, policy: Policy, room: Room) -> Thresholds:
        """A threshold that someone chose wins over a fitted one."""
        settings, fit, chosen = policy.settings(room), self.of(policy, room), policy.chosen(room)
        link, answer = settings.suggest_threshold, settings.answer_threshold
        if fit and fit.thresholds:
            link = link if "suggest_threshold" in chosen else fit.thresholds.link
            answer = answer if "answer_threshold" in chosen else fit.thresholds.answer
        return Thresholds(link, answer)
