"""When a room's digests fall due."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_FORM = re.compile(r"(?:daily|weekly ([a-z]{3,}))(?: ([01]?[0-9]|2[0-3]):([0-5][0-9]))?")


@dataclass(frozen=True, slots=True)
class Calendar:
    weekday: str | None  # three letters; None for every day
    hour: int
    minute: int

    @classmethod
    def parse(cls, text: str) -> "Calendar":
        if (form := _FORM.fullmatch(" ".join(text.lower().split()))) is None:
            raise ValueError(text)
        day, hour, minute = form.groups()
        if day and not any(name.startswith(day) for name in WEEKDAYS):
            raise ValueError(text)
        return cls(day and day[:3], int(hour or 9), int(minute or 0))

    def __str__(self) -> str:
        often = f"weekly {self.weekday}" if self.weekday else "daily"
        return f"{often} {self.hour:02}:{self.minute:02}"

    @property
    def length(self) -> timedelta:
        return timedelta(days=7 if self.weekday else 1)

    def next_after(self, time: datetime, zone: ZoneInfo) -> datetime:
        """In UTC. A time that summer time skips comes an hour late; a doubled one counts once."""
        from apscheduler.triggers.cron import CronTrigger

        # The trigger walks the wall clock as if it were UTC, so it meets each day exactly once.
        trigger = CronTrigger(
            day_of_week=self.weekday, hour=self.hour, minute=self.minute, timezone=UTC
        )
        wall = time.astimezone(zone).replace(tzinfo=UTC) - timedelta(days=1)
        while True:
            wall = trigger.get_next_fire_time(None, wall + timedelta(seconds=1))
            due: datetime = wall.replace(tzinfo=zone).astimezone(UTC)
            if due > time:
                return due

    def previous(self, due: datetime, zone: ZoneInfo) -> datetime:
        return self.next_after(due - self.length - timedelta(hours=12), zone)
