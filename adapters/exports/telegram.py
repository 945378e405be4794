"""The lanes of Telegram Desktop's exports: a forum's topics, and a channel's posts with comments.

An export has no field for them. What answers nothing is written as a reply to its lane's root: the
topic's notice of creation, or the post.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from adapters.exports.chat import Numbered, Reading
from adapters.exports.id_map import IdMap
from adapters.telegram import ids
from engine.messages import Kind, Message

_SAMPLE = 5000  # messages, which decide whether an export from a date has lanes
_REPLIES_TO_A_ROOT = 5  # an ordinary message from before the export seldom gets this many


def in_lanes(reading: Reading, entries: Iterable[Numbered]) -> Iterator[Numbered]:
    """Gives each message its lane, and what it really replies to."""
    rest, roots = iter(entries), reading.lane_roots
    opening = list(islice(rest, _SAMPLE))
    earlier = _EarlierRoots(reading, [message for _, message in opening])
    lanes, places = [""], {"": 0}
    place_of = IdMap()  # of each message that is in a lane
    for number, message in chain(opening, rest):
        parent = message.reply_to or ""
        if parent not in roots and (lane := earlier.lane_of(parent)):
            roots[parent] = lane
            reading.oddities.add("a topic or post from before the export, read as a lane", number)
        lane = roots.get(message.id) or roots.get(parent) or lanes[place_of.get(parent) or 0]
        if not lane:
            yield number, message
            continue
        if places.setdefault(lane, len(lanes)) == len(lanes):
            lanes.append(lane)
        place_of.add(message.id, places[lane])
        is_link = parent not in roots and message.id not in roots
        yield number, replace(message, lane=lane, reply_to=message.reply_to if is_link else None)


class _EarlierRoots:
    """An export from a date lacks the older roots, and does not say that it is of a forum."""

    def __init__(self, reading: Reading, sample: Sequence[Message]) -> None:
        numbers = (_number(message.id) for message in sample)
        # A basic group, whose ids are not shared, has no lanes.
        self._first = min(filter(None, numbers), default=0) if reading.origin.shared_ids else 0
        talk = [message.reply_to or "" for message in sample if message.kind is not Kind.SYSTEM]
        self._replies = Counter(filter(self._is_earlier, talk))
        repeated = sum(count for count in self._replies.values() if count > 1)
        self._has_posts = any(map(ids.post_of, reading.lane_roots.values()))
        self._has_lanes = bool(reading.lane_roots) or repeated > max(2, talk.count(""))

    def lane_of(self, parent: str) -> str:
        """Empty unless the parent is a root from before the export."""
        if not self._is_earlier(parent):
            return ""
        if not self._has_lanes and self._replies[parent] < _REPLIES_TO_A_ROOT:
            return ""
        return ids.comments_lane(parent) if self._has_posts else parent

    def _is_earlier(self, parent: str) -> bool:
        return 0 < _number(parent) < self._first


def _number(message_id: str) -> int:
    return int(message_id) if len(message_id) < 20 and ids.is_number(message_id) else 0
