"""The only way by which a view reads messages.

It shows one audience what that audience may see, and notes every message that it hands out, so
that the post can be withdrawn when one of them is erased.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime

from bot.settings.policy import Policy
from storage import listing, members, messages
from storage.messages import Stored
from storage.outbox import Quote
from storage.rooms import Room
from storage.session import Session


@dataclass(frozen=True, slots=True)
class Reader:
    session: Session
    room: Room
    since: datetime  # nothing older is shown
    now: datetime  # in the room's zone
    hides_history: bool  # `since` is when someone joined, rather than the end of retention
    quoted: set[Quote] = field(default_factory=set)

    async def numbered(self, numbers: Collection[int]) -> dict[int, Stored]:
        found = await messages.numbered(self.session, self.room, numbers) if numbers else []
        return {stored.number: stored for stored in self._hand_out(found)}

    async def page(self, thread: int, start: int, count: int) -> list[Stored]:
        found = await listing.page(self.session, self.room, thread, self.since, start, count)
        return self._hand_out(found)

    def _hand_out(self, found: Iterable[Stored]) -> list[Stored]:
        visible = [stored for stored in found if stored.message.time >= self.since]
        self.quoted.update((self.room.key, stored.number) for stored in visible)
        return visible


async def open_reader(
    session: Session, room: Room, policy: Policy, now: datetime, member: str | None
) -> Reader:
    """A reader for one member's eyes or, without one, for the whole room's."""
    cutoff = policy.cutoff(room, now)
    digest = None if member is None else session.cipher.digest(member)
    since = max(cutoff, await members.history_start(session, room, digest) or cutoff)
    return Reader(session, room, since, now.astimezone(policy.settings(room).zone), since > cutoff)
