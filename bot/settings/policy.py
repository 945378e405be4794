"""What the operator decides for all rooms, and the settings that result in each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from adapters.catalog import platform_name
from bot.settings.room import RoomSettings
from engine.i18n import ENGLISH, supported
from engine.languages import AUTO
from storage.columns import EPOCH
from storage.rooms import Room

WARM_LANES = 256  # about 0.6 MB each
INDEX_MEGABYTES = 128


@dataclass(frozen=True, slots=True)
class Policy:
    open: bool = False  # admit every group
    defaults: Mapping[str, str] = field(default_factory=dict)
    forced: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by platform
    warm_lanes: int = WARM_LANES
    index_megabytes: int = INDEX_MEGABYTES
    expire_every: timedelta = timedelta(hours=1)

    def forced_in(self, room: Room) -> Mapping[str, str]:
        return self.forced.get(platform_name(room.id), {})

    def chosen(self, room: Room) -> Mapping[str, str]:
        """The settings that someone has set."""
        return {**self.defaults, **room.group_settings, **room.settings, **self.forced_in(room)}

    def settings(self, room: Room) -> RoomSettings:
        return RoomSettings.from_texts(self.chosen(room))

    def language(self, room: Room, own: str = "") -> str:
        """For the room's posts. `own` is the language of the one member who will read them."""
        chosen = self.chosen(room).get("language", AUTO)
        return supported(own) or supported(room.language if chosen == AUTO else chosen) or ENGLISH

    def cutoff(self, room: Room, now: datetime) -> datetime:
        """What was said before this has expired."""
        kept = timedelta(days=self.settings(room).retention_days)
        return now - min(kept, now - EPOCH.replace(year=1))
