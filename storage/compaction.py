"""Bounds the erasure log, by finding the entries whose work other entries do.

No entry goes for its age alone: a backup can be of any age, and once `retention_days` is raised,
an import can offer any message again.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from storage.columns import EPOCH
from storage.erasure_log import (
    Change,
    Entry,
    Erasure,
    FaqRemoval,
    Posted,
    Presence,
    Promoted,
    Setting,
    Unsubscribed,
)
from storage.rooms import FOREVER

MAX_OLD_TOMBSTONES = 1_000  # in a room, among those older than its retention
_CLOCK_ERROR = timedelta(days=1)  # a message's time may be this far ahead of the bot's clock


class Classified(NamedTuple):
    needed: list[Entry]  # oldest first
    repeated: list[Entry]  # a later entry about the same thing does at least as much
    covered: list[Entry]  # an erasure of everything in the room up to some time includes them


def classify(entries: Iterable[Entry]) -> Classified:
    result = Classified([], [], [])
    later: dict[Hashable, list[Change]] = defaultdict(list)
    erased_through: dict[str, datetime] = defaultdict(lambda: EPOCH)  # by room
    refused_before: dict[str, datetime] = defaultdict(lambda: EPOCH)  # by scope
    posts_through: dict[str, datetime] = defaultdict(lambda: EPOCH)  # by room
    oldest_first = sorted(entries, key=lambda each: each.recorded or EPOCH)
    for entry in reversed(oldest_first):
        change, same = entry.change, later[_subject(entry.change)]
        if entry.recorded is None:
            result.needed.append(entry)  # undated, from format 0001 or 0002, so always kept
        elif any(_includes(each, change) for each in same):
            result.repeated.append(entry)
        elif isinstance(change, Posted):
            # The end of a post is kept too, since another machine's file may have only its start.
            gone = _reach(entry) <= posts_through[change.scope]
            (result.covered if gone else result.needed).append(entry)
            same.append(change)
        elif (_is_edit(change) and _reach(entry) <= erased_through[change.scope]) or (
            _tombstones(change) and _reach(entry) <= refused_before[change.scope]
        ):
            result.covered.append(entry)
        else:
            result.needed.append(entry)
            same.append(change)
            if isinstance(change, Erasure) and _is_of_everything(change):
                through = change.through or FOREVER
                for room in change.rooms:
                    erased_through[room] = max(erased_through[room], through)
                    # After `/forget room`, a post is needed until its withdrawal has worked.
                    if change.through or change.removed:
                        posts_through[room] = max(posts_through[room], through)
                before = min(through, change.bar_before or EPOCH)
                refused_before[change.scope] = max(refused_before[change.scope], before)
    result.needed.reverse()
    return result


def summaries(needed: Iterable[Entry], cutoffs: Mapping[str, datetime]) -> Iterator[Erasure]:
    """Erasures of expired messages that would cover many entries. `cutoffs` is by scope."""
    expired = defaultdict(list)
    for entry in needed:
        if entry.recorded and _reach(entry) < cutoffs.get(entry.change.scope, EPOCH):
            expired[entry.change.scope].append(entry)
    for scope, entries in expired.items():
        if sum(_tombstones(each.change) for each in entries) > MAX_OLD_TOMBSTONES:
            # One tombstone replaces the older ones, at the price that nothing so old is imported.
            left = MAX_OLD_TOMBSTONES // 2
            while left >= 0:
                left -= _tombstones((newest := entries.pop()).change)
            yield Erasure(scope, through=_reach(newest), bar_before=_reach(newest))
        if lapsed := [each for each in entries if _lapses(each.change)]:
            yield Erasure(scope, (scope,), through=max(map(_reach, lapsed)))


def _reach(entry: Entry) -> datetime:
    """The latest time that a message affected by this entry can have."""
    change = entry.change
    if isinstance(change, Posted) and change.envelope is None and change.expires:
        return change.expires + _CLOCK_ERROR  # it lapses with the one entry that it ends
    return entry.recorded + _CLOCK_ERROR if entry.recorded else FOREVER


def _is_edit(change: Change) -> bool:
    return isinstance(change, Erasure) and change.edited


def _lapses(change: Change) -> bool:
    """Whether it is of no use once its messages have expired."""
    return _is_edit(change) or isinstance(change, Posted)


def _is_of_everything(erasure: Erasure) -> bool:
    return not erasure.ids and erasure.member is None and erasure.lane is None


def _tombstones(change: Change) -> int:
    """How many tombstones the change counts as. An opt-out is permanent, and counts as none."""
    if not isinstance(change, Erasure) or change.edited or change.opted_out:
        return 0
    return 0 if _is_of_everything(change) else max(1, len(change.ids))


def _subject(change: Change) -> Hashable:
    match change:
        case Erasure():
            detail: Hashable = change.ids, change.member, change.lane, change.removed, change.edited
        case Presence():
            detail = change.member
        case Posted():
            detail = change.post
        case Setting():
            detail = change.key, change.of_group
        case Unsubscribed():
            detail = change.member, change.feed
        case Promoted():
            detail = change.key
        case FaqRemoval():
            detail = change.entries
        case _:
            detail = None
    return type(change).__name__, change.scope, detail


def _includes(later: Change, earlier: Change) -> bool:
    """Whether `later` does all that `earlier` does. Both have the same subject."""
    if not (isinstance(later, Erasure) and isinstance(earlier, Erasure)):
        return True
    return (
        set(later.rooms) >= set(earlier.rooms)
        and (later.through or FOREVER) >= (earlier.through or FOREVER)
        and (later.bar_before or EPOCH) >= (earlier.bar_before or EPOCH)
        and (later.opted_out or EPOCH) >= (earlier.opted_out or EPOCH)
    )
