"""What the core offers to commands and components."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import TypeVar, cast

from adapters.platform import PlatformQueries
from bot.core.eraser import Eraser
from bot.core.feature import Component, Feature, commands_of
from bot.core.models import Models
from bot.core.node import Node, OutboxSender
from bot.core.platforms import Platforms
from bot.core.schedule import Clock, Schedule, at_latest
from bot.settings.policy import Policy
from engine.messages import Message
from storage.database import Database

C = TypeVar("C", bound=Component)

# An event this old is history: it is stored, and nothing is said about it.
STALE_AFTER = timedelta(minutes=5)


class Core:
    def __init__(
        self,
        features: Sequence[Feature],
        database: Database,
        key_file: Path,
        models: Models,
        platforms: Platforms[PlatformQueries],
        policy: Policy,
        clock: Clock,
        node: Node,
    ) -> None:
        self.features, self.commands = features, commands_of(features)
        self.database, self.models, self.platforms = database, models, platforms
        self.policy, self.clock, self.node = policy, clock, node
        self.schedule = Schedule(clock)
        self.eraser = Eraser(database, key_file, clock, self.forget)
        self.wait_for_changes: Callable[[str, set[str]], Awaitable[None]]  # the inbox's
        # A replay submits many lines at once, and so gives each its own time of arrival.
        self.arrival_time: Callable[[Message], datetime] = lambda _: at_latest(clock)
        kinds = [kind for feature in features for kind in feature.components]
        self._components = {kind: kind(self) for kind in kinds}
        for component in self.components:
            self.schedule.add(component.run_job)

    @property
    def components(self) -> Collection[Component]:
        return self._components.values()

    @property
    def courier(self) -> OutboxSender:
        return self.node.courier

    def get(self, kind: type[C]) -> C:
        """The instance of a component that some feature declares."""
        return cast(C, self._components[kind])

    def forget(self, room_keys: Collection[int]) -> None:
        """Empty every cache of these rooms. Call it in the transaction that removes their text."""
        if room_keys:
            self.models.forget_words()
            for component in self.components:
                component.forget(room_keys)
