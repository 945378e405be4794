"""The only way by which a view reads messages, and the one rule for who may read which.

It shows one audience what that audience may see, and notes every message that it hands out, so
that the post can be redacted when one of them is erased or edited.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from bot.core.views.text import italic, line
from bot.settings.policy import Policy
from engine.faq import FaqEntry
from engine.i18n import ngettext
from engine.redaction import Quote
from engine.views import View
from storage import digests, faq, listing, members, messages, rooms, titles
from storage.messages import Stored
from storage.rooms import Room
from storage.session import Session
from storage.titles import GivenTitle


@dataclass(frozen=True, slots=True)
class Reader:
    session: Session
    room: Room
    policy: Policy
    member: str | None  # None for the whole room
    cutoff: datetime  # the end of retention
    since: datetime  # nothing older is shown
    now: datetime  # in the room's zone
    quoted: set[Quote] = field(default_factory=set)
    cited: dict[str, Quote] = field(default_factory=dict)  # entries of the FAQ, by id
    titled: dict[Quote, GivenTitle] = field(default_factory=dict)

    async def numbered(self, numbers: Collection[int]) -> dict[int, Stored]:
        found = await messages.numbered(self.session, self.room, numbers) if numbers else []
        return {stored.number: stored for stored in self._hand_out(found)}

    def cite(self, entry: FaqEntry) -> FaqEntry:
        """Anyone may see an entry. It is noted so that the post goes when it is removed."""
        self.cited[entry.id] = faq.as_quote(self.room.key, entry.number)
        return entry

    async def titles(self, threads: Collection[int]) -> dict[int, GivenTitle]:
        """The titles that members gave, by thread. A view must show each whole or not at all."""
        found = await titles.of_threads(self.session, self.room, threads, self.since)
        self.titled.update({(self.room.key, each.number): each for each in found.values()})
        return found

    async def page(self, thread: int, start: int, count: int) -> list[Stored]:
        found = await listing.page(self.session, self.room, thread, self.since, start, count)
        return self._hand_out(found)

    async def withheld(self, start: datetime | None = None, end: datetime | None = None) -> int:
        """How many of a period's messages are stored, but hidden from this audience."""
        start, end = max(self.cutoff, start or self.cutoff), min(self.since, end or self.since)
        return await digests.count_spoken(self.session, self.room, start, end) if start < end else 0

    async def withheld_in(self, thread: int) -> int:
        if self.since == self.cutoff:
            return 0
        stored, shown = [
            await listing.sizes(self.session, self.room, [thread], since, 0)
            for since in (self.cutoff, self.since)
        ]
        return stored.get(thread, 0) - shown.get(thread, 0)

    async def still_allowed(self, session: Session) -> bool:
        """False if someone has joined since it quoted anything, or if an entry or title is gone."""
        if self.cited and self.cited.keys() - await faq.ids(session, self.room):
            return False
        standing = await titles.commands(session, self.room.key, [n for _key, n in self.titled])
        if {each.command for each in self.titled.values()} - set(standing):
            return False
        room = await rooms.by_key(session, self.room.key) if self.quoted else None
        if room is None:
            return True
        start = await history_start(session, room, self.policy, self.member)
        return start is None or start <= self.since

    def _hand_out(self, found: Iterable[Stored]) -> list[Stored]:
        visible = [stored for stored in found if stored.message.time >= self.since]
        self.quoted.update((self.room.key, stored.number) for stored in visible)
        return visible


def with_withheld(view: View, count: int) -> View:
    """The view, and how many messages of hidden history it lacks, if any."""
    note = ngettext(
        "This room hides its history from newcomers, so I left out {count} earlier message.",
        "This room hides its history from newcomers, so I left out {count} earlier messages.",
        count,
    )
    return replace(view, paragraphs=(*view.paragraphs, line(italic(note)))) if count else view


async def open_reader(
    session: Session, room: Room, policy: Policy, now: datetime, member: str | None
) -> Reader:
    """A reader for one member's eyes or, without one, for the whole room's."""
    cutoff = policy.cutoff(room, now)
    since = max(cutoff, await history_start(session, room, policy, member) or cutoff)
    local = now.astimezone(policy.settings(room).zone)
    return Reader(session, room, policy, member, cutoff, since, local)


def restricts_history(room: Room, policy: Policy) -> bool:
    return room.hidden_until is not None and policy.settings(room).history == "platform"


async def history_start(
    session: Session, room: Room, policy: Policy, member: str | None
) -> datetime | None:
    """The time from which this member, or else every member, may read. None means all of it."""
    if room.hidden_until is None or not restricts_history(room, policy):
        return None
    if member is None:
        present = await _all_present_since(session, room)
    else:
        present = await _present_since(session, room, session.cipher.hash(member))
    return present and min(present, room.hidden_until)


async def _all_present_since(session: Session, room: Room) -> datetime | None:
    known = (await members.latest_join(session, room), room.tracked_since)
    return max(filter(None, known), default=None)


async def _present_since(session: Session, room: Room, member: str) -> datetime | None:
    join = await members.find_join(session, room, member)
    if join is not None:
        # A member who left and now sends a command rejoined unseen, so they see what everyone may.
        return await _all_present_since(session, room) if join.departed else join.time
    if room.tracked_since is None:
        return None
    # They joined before joins were recorded. Their first message shows that they were there by
    # then.
    spoke = await members.first_spoke(session, room, member)
    return min(spoke or room.tracked_since, room.tracked_since)
