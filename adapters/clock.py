"""The time, checked against the platforms' own, since this machine's clock may be wrong.

A clock that runs ahead erases messages for good, while one that lags only keeps them longer.
So in any doubt this one lags. Between checks it counts seconds on the monotonic clock, which
does not follow when somebody sets the machine's.
"""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

# In seconds. A smaller difference is as likely to be a slow answer as a wrong clock.
TOLERANCE = 60
# A platform whose time leaps this far must stick to it for a while before it is believed.
LEAP, LEAP_HOLD = 3600, 20
# One that is this far ahead of the machine is believed only if its messages' dates agree.
IMPLAUSIBLE = 24 * 3600


def machine_time() -> datetime:
    return datetime.now(UTC)


class CheckedClock:
    """Each time is held as an offset from the monotonic clock, so that it keeps running."""

    def __init__(
        self,
        machine: Callable[[], datetime] = machine_time,
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        self.machine, self._monotonic = machine, monotonic
        self.reset()

    def reset(self, known: datetime | None = None) -> None:
        """Forget every check. Until the next, count on from a time `known` to have passed."""
        self._estimate = self._offset(min(known, self.machine())) if known else None
        self._stated: dict[str, float] = {}  # what each platform said last
        self._believed: dict[str, float] = {}
        self._leaps: dict[str, float] = {}  # when a leap that is not yet believed was first stated

    def __call__(self) -> datetime:
        machine = self.machine()
        if self._estimate is None or abs(self._offset(machine) - self._estimate) <= TOLERANCE:
            return machine
        return self._time(self._estimate)

    @property
    def sources(self) -> list[str]:
        """The platforms that have confirmed the time."""
        return list(self._believed)

    def at_latest(self) -> datetime:
        """An upper bound on the time, for judging what is too old to answer or post."""
        return self() if self._believed else self.machine()

    def errors(self) -> dict[str, float]:
        """By how many seconds the machine is ahead of each platform that has told the time."""
        machine = self._offset(self.machine())
        return {source: machine - offset for source, offset in self._stated.items()}

    def read_header(self, source: str, date: str | None) -> None:
        """Take the `Date` of an HTTP response, which may be missing or malformed."""
        try:
            stated = parsedate_to_datetime(date or "")
        except (OverflowError, ValueError):
            return
        self.read(source, stated.replace(tzinfo=stated.tzinfo or UTC))

    def read(self, source: str, stated: datetime) -> None:
        """A platform's server says that this is the time now."""
        offset = self._stated[source] = self._offset(stated)
        if offset > self._offset(max(self(), self.machine())) + IMPLAUSIBLE:
            return
        # A server on this very machine jumps with its clock, and soon jumps back.
        if abs(offset - self._believed.get(source, offset)) > LEAP:
            since = self._leaps.setdefault(source, self._monotonic())
            if self._monotonic() - since < LEAP_HOLD:
                return
        self.confirm(source, stated)

    def confirm(self, source: str, now: datetime) -> None:
        """Believe this without further checks. Where platforms differ, the earliest counts."""
        self._leaps.pop(source, None)
        self._stated[source] = self._believed[source] = self._offset(now)
        self._estimate = min(self._believed.values())

    def witness(self, source: str, date: datetime, live: bool) -> None:
        """A date that the platform itself put on an event, and that no member can choose.

        The event may be from a backlog of any age. Only a `live` one also tells how late it is.
        """
        offset, stated = self._offset(date), self._stated.get(source)
        if stated is None:
            passed = self._offset(min(date, self.machine()))
            if live and (self._estimate is None or offset >= self._estimate - TOLERANCE):
                self.confirm(source, date)
            elif not self._believed:
                self._estimate = passed if self._estimate is None else max(self._estimate, passed)
        elif abs(offset - stated) <= TOLERANCE:
            self.confirm(source, self._time(max(offset, stated)))
        elif stated < offset <= self._offset(self.machine()) + TOLERANCE:
            # As after this machine slept, which the monotonic clock does not count.
            self.confirm(source, date)

    def _offset(self, moment: datetime) -> float:
        return moment.timestamp() - self._monotonic()

    def _time(self, offset: float) -> datetime:
        return datetime.fromtimestamp(offset + self._monotonic(), UTC)


# One for the process, like the machine's clock that it stands in for.
clock = CheckedClock()
