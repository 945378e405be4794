"""A chat as arrays: who said what to whom, and when."""

import re
from collections.abc import Sequence

import numpy as np

from engine.answers.wording import Role, Wording
from engine.compiled import Array
from engine.links.settings import DEFAULT_THRESHOLD
from engine.messages import Link, Message, Source

NONE = -1  # the place of no message: every array ends with a blank row for it
UNLIKELY = -9.0  # the log odds of that row
MOST_ADDRESSED = 3
_MENTION = re.compile(r"(?<!\w)@([\w-]+)")
_InRoom = tuple[str, str | None]  # a room, and a name that is unique only within it


class Chat:
    """Messages are known by their places in the sequence that was given. Rooms stay apart."""

    def __init__(self, linked: Sequence[tuple[Message, Link]], wording: Wording) -> None:
        messages = [message for message, _ in linked]
        links = [link.at(DEFAULT_THRESHOLD) for _, link in linked]
        places: dict[_InRoom, int] = {(m.room, m.id): place for place, m in enumerate(messages)}
        authors: dict[_InRoom, int] = {}
        who = [authors.setdefault((m.room, m.author), len(authors)) for m in messages]
        self.size = len(messages)
        self.author = _padded(who, NONE)
        self.time = _padded([m.time.timestamp() for m in messages], np.nan)
        self.roles = _padded(wording.roles, UNLIKELY)
        self.shape = _padded(wording.shape, 0)
        self.meaning = _padded(wording.meaning, 0)
        self._bags = wording.bags
        pairs = zip(messages, links, strict=True)
        parents = np.array([places.get((m.room, link.parent), NONE) for m, link in pairs])
        self.parent = _padded(np.where(parents < np.arange(self.size), parents, NONE), NONE)
        self.starts = _padded([link.parent is None for link in links], False)
        self.confidence = _padded([link.confidence for link in links], 0)
        given = (Source.NATIVE, Source.CORRECTED)
        self.given = _padded([k.source in given and k.parent is not None for k in links], False)
        self.corrected = _padded([link.source is Source.CORRECTED for link in links], False)
        self.mentions = _padded([bool(m.mentions or _mentioned(m)) for m in messages], False)
        self.addressed = self._addressed(messages, authors)
        self.root = np.arange(self.size + 1)
        self.root[NONE] = NONE
        self.children: list[list[int]] = [[] for _ in messages]
        for place, parent in enumerate(self.parent.tolist()):
            if parent != NONE:
                self.root[place] = self.root[parent]
                self.children[parent].append(place)
        numbers: dict[_InRoom, int] = {}
        lanes = np.array([numbers.setdefault((m.room, m.lane), len(numbers)) for m in messages])
        self._lane = _padded(lanes, NONE)
        self._by_lane = _padded(np.argsort(lanes, kind="stable"), NONE)
        self._rank = _padded(np.argsort(self._by_lane[:-1]), NONE)

    def _addressed(self, messages: Sequence[Message], authors: dict[_InRoom, int]) -> Array:
        """The authors whom each message names or replies to with the platform's button."""
        addressed = np.full((self.size + 1, MOST_ADDRESSED), NONE - 1)
        addressed[self.given, 0] = self.author[self.parent[self.given]]
        names = {(m.room, m.name.lower().partition(" ")[0]): m.author for m in messages}
        for place in np.flatnonzero(self.mentions).tolist():
            message, room = messages[place], messages[place].room
            named = [*message.mentions, *(names.get((room, name)) for name in _mentioned(message))]
            known = [authors[room, who] for who in named if (room, who) in authors]
            known = known[: MOST_ADDRESSED - 1]
            addressed[place, 1 : 1 + len(known)] = known
        addressed[addressed == self.author[:, None]] = NONE - 1
        return addressed

    def before(self, places: Array, count: int) -> Array:
        """For each place, the messages before it in its lane, nearest first."""
        return self._step(places, -np.arange(1, count + 1))

    def after(self, places: Array, count: int) -> Array:
        return self._step(places, np.arange(1, count + 1))

    def _step(self, places: Array, steps: Array) -> Array:
        found = self._by_lane[(self._rank[places][..., None] + steps).clip(NONE, self.size)]
        return np.where(self._lane[found] == self._lane[places][..., None], found, NONE)

    def addresses(self, places: Array, authors: Array) -> Array:
        columns = (self.addressed[:, column][places] for column in range(MOST_ADDRESSED))
        return np.asarray(np.logical_or.reduce([column == authors for column in columns]))

    def pause(self, earlier: Array, later: Array) -> Array:
        """The logarithm of the seconds between messages. A missing one is two days away."""
        seconds = np.nan_to_num(self.time[later] - self.time[earlier], nan=np.inf)
        return np.asarray(np.log(seconds.clip(0, 2 * 24 * 3600) + 5))

    def role(self, role: Role, places: Array) -> Array:
        return np.asarray(self.roles[:, role][places])

    def likeness(self, places: Array, others: Array) -> Array:
        """The cosine of each message with each in its row of `others`."""
        rows = zip(self.meaning[places], others, strict=True)
        return np.array([self.meaning[row] @ own for own, row in rows])

    def overlap(self, places: Array, others: Array) -> Array:
        """The same for the rare tokens that they share."""
        own = self._bags[np.repeat(places, others.shape[1])]
        shared = (own * self._bags[others.ravel()]).sum(axis=1).reshape(others.shape)
        return np.asarray(np.sqrt(shared) * (others != NONE))


def _mentioned(message: Message) -> list[str]:
    return _MENTION.findall(message.text.lower()) if "@" in message.text else []


def _padded(values: Sequence[float] | Array, blank: float) -> Array:
    array = np.asarray(values)
    return np.concatenate([array, np.full((1, *array.shape[1:]), blank, array.dtype)])


def first(places: Array, chosen: Array) -> Array:
    """In each row of `places`, the first that is chosen, or `NONE`."""
    found = np.take_along_axis(places, chosen.argmax(axis=-1)[..., None], axis=-1)[..., 0]
    return np.where(chosen.any(axis=-1), found, NONE)


def highest(values: Array, chosen: Array, otherwise: float = UNLIKELY) -> Array:
    return np.asarray(np.where(chosen, values, otherwise).max(axis=-1))


def count(chosen: Array) -> Array:
    """As a logarithm: the first few tell most."""
    return np.asarray(np.log1p(chosen.sum(axis=-1)))
