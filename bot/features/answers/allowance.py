"""How often the bot may speak unasked."""

from collections import deque
from collections.abc import Iterable
from datetime import datetime, timedelta

DAY = timedelta(days=1)
SPACING = timedelta(minutes=10)
OFFER_AGAIN_AFTER = timedelta(minutes=30)


class Allowance:
    """One room's cap, which holds for any 24 hours."""

    def __init__(self, per_day: int, spent: Iterable[datetime] = ()) -> None:
        self._per_day = per_day
        self._spent = deque(spent)

    def allows(self, now: datetime) -> bool:
        while self._spent and self._spent[0] <= now - DAY:
            self._spent.popleft()
        too_soon = bool(self._spent) and now - self._spent[-1] < SPACING
        return len(self._spent) < self._per_day and not too_soon

    def spend(self, now: datetime) -> None:
        self._spent.append(now)
