"""Fencing tokens: a counter of each room's write transactions.

Advancing a room's number also locks the room until the commit. If the new number follows the one
that this process committed last, nobody else has written in between: its caches of the room are
valid, and the events that it was handed are still the next ones.
"""

from collections.abc import Awaitable, Callable, Collection, Mapping

from sqlalchemy import ARRAY, bindparam, text

from storage.columns import Id
from storage.schema import sequences
from storage.session import Session

Check = Callable[[Session, Collection[str]], Awaitable[None]]

_ADVANCE = (
    text(
        "INSERT INTO sequences SELECT unnest(:scopes), 1"
        " ON CONFLICT (scope) DO UPDATE SET number = sequences.number + 1 RETURNING scope, number"
    )
    .bindparams(bindparam("scopes", type_=ARRAY(Id)))
    .columns(*sequences.c)
)


def scope_of(room_id: str) -> str:
    """A Discord server's channels count as one room here, as they share settings and opt-outs."""
    return room_id.partition("/")[0]


class Sequences:
    def __init__(self) -> None:
        # Called with the scopes whose number was unexpected. One may raise, to refuse the write.
        self.on_foreign_write: list[Check] = []
        self._committed: dict[str, int] = {}

    async def advance(self, session: Session, scopes: Collection[str]) -> dict[str, int]:
        # Lock in sorted order, so that two writers seldom deadlock.
        rows = await session.connection.execute(_ADVANCE, {"scopes": sorted(scopes)})
        numbers: dict[str, int] = dict(map(tuple, rows))
        if foreign := [s for s, n in numbers.items() if self._committed.get(s) != n - 1]:
            for check in self.on_foreign_write:
                await check(session, foreign)
        return numbers

    def committed(self, numbers: Mapping[str, int]) -> None:
        self._committed.update(numbers)
