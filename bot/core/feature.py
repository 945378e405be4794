"""What a feature declares. `bot/app.py` lists the features, and the core does the rest."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from bot.core.schedule import NEVER
from engine.events import Edited, Event
from engine.tasks import Tasks
from engine.views import Paragraph
from storage.messages import Arrival
from storage.rooms import Room

if TYPE_CHECKING:
    from bot.core.commands.call import Call, Spec
    from bot.core.core import Core

LEADING_COMMANDS = ("thread", "catchup", "find", "unanswered", "privacy")  # all a newcomer needs


class Component:
    """A cache or a background worker that lives as long as the bot. Override the hooks you need.

    Other code finds it with `core.get(ItsClass)`. The core awaits and cancels its `tasks`.
    """

    def __init__(self, core: "Core") -> None:
        self.core = core
        self.tasks = Tasks()

    async def run_job(self, now: datetime) -> datetime:
        """Scheduled work. It first runs at the start, and returns when to run it again."""
        return NEVER

    def wake(self, within: timedelta = timedelta()) -> None:
        """Run the job sooner than it asked for."""
        self.core.schedule.wake(self.run_job, within)

    async def poll(self) -> None:
        """Called every few seconds, for work that another process may have left in the database.

        A replay has no other process, and never calls it.
        """

    def on_messages(self, arrivals: Sequence[Arrival]) -> None:
        """Called after their commit. It must return at once, so start a task for any work."""

    async def on_edit(self, edit: Edited) -> None:
        """Called after its commit."""

    async def translate(self, event: Event) -> Event:
        """The event to handle in this one's place, such as a button press for a reaction."""
        return event

    def forget(self, room_keys: Collection[int]) -> None:
        """Drop what derives from these rooms' messages: some were erased, edited or expired."""

    def release(self, room_keys: Collection[int]) -> None:
        """These rooms have passed to another worker, which alone will hear of their erasures."""
        self.forget(room_keys)

    def take_over(self) -> None:
        """Rooms have passed to this worker."""

    async def on_clock_change(self) -> None:
        """A platform has confirmed the time for the first time, or has corrected it."""


class SettingChange(NamedTuple):
    value: str | None  # None for a reset
    server_wide: bool
    rooms: Sequence[tuple[Room, Room]]  # each affected room, before and after
    here: Room  # the caller's room afterwards


Preview = Callable[["Call"], Awaitable[Sequence[Paragraph]]]
OnChange = Callable[["Call", SettingChange], Awaitable[Sequence[Paragraph]]]


@dataclass(frozen=True, slots=True)
class Feature:
    commands: Sequence["Spec"] = ()
    components: Sequence[type[Component]] = ()
    # By setting. It runs in the transaction of the change, and returns lines for the answer.
    on_change: Mapping[str, OnChange] = field(default_factory=dict)
    # By setting: lines for `/config KEY` on what it means in this room. "" is for `/config` alone.
    previews: Mapping[str, Preview] = field(default_factory=dict)
    # Runs in the transaction of an admin's `/start`.
    on_start: Callable[["Call"], Awaitable[None]] | None = None


def commands_of(features: Sequence[Feature]) -> dict[str, "Spec"]:
    """In the order of the help and the menus: a newcomer's few first, those for admins last."""
    specs = [spec for feature in features for spec in feature.commands]
    places = {name: place for place, name in enumerate(LEADING_COMMANDS)}
    specs.sort(key=lambda spec: (places.get(spec.name, len(places)), spec.who.value))
    return {spec.name: spec for spec in specs}
