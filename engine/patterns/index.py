"""One room's messages as numbers in memory, and the rows of it that an audience may search."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from engine.patterns.entry import Entry
from engine.text.encoder import TokenTable
from engine.text.numbered import NumberedTexts, Part, Rows
from engine.text.vocabulary import Flags, fold

FACTS = np.dtype(
    [("number", "<i8"), ("version", "<i8"), ("lane", "<u4"), ("time", "<f8"), ("names", "<u4", 4)]
)


class Segment(NamedTuple):
    """Messages that were indexed earlier, apart from the others."""

    texts: Part
    facts: NDArray[np.void]


@dataclass(frozen=True, slots=True)
class SearchIndex:
    """Never changes. Adding or removing copies its arrays, and reads only the new texts."""

    texts: NumberedTexts = field(default_factory=NumberedTexts)
    facts: NDArray[np.void] = field(default_factory=lambda: np.empty(0, FACTS))

    @property
    def size(self) -> int:
        return self.texts.size + self.facts.nbytes

    def plus(
        self, entries: Sequence[Entry], table: TokenTable, ready: Sequence[Segment] = ()
    ) -> "SearchIndex":
        if not entries and not ready:
            return self
        names = {who: _hash_names(*who) for who in {(e.author, e.name) for e in entries}}
        facts = np.array(
            [
                (e.number, e.version, _hash(e.lane), e.time, names[e.author, e.name])
                for e in entries
            ],
            FACTS,
        )
        texts = self.texts.plus(
            [entry.text for entry in entries], table, [each.texts for each in ready]
        )
        return SearchIndex(
            texts, np.concatenate([self.facts, *(each.facts for each in ready), facts])
        )

    def only(self, kept: Flags) -> "SearchIndex":
        return self if kept.all() else SearchIndex(self.texts.only(kept), self.facts[kept])

    def rows(self, since: float = -np.inf) -> Rows:
        """In the order sent."""
        order = np.lexsort((self.facts["number"], self.facts["time"]))
        return np.asarray(order[self.facts["time"][order] >= since])

    def said_by(self, rows: Rows, names: Sequence[str]) -> Rows:
        """Those whose author has one of these as an id, a name, or a name's first or last word."""
        wanted = [_hash_name(name) for name in names]
        return np.asarray(rows[np.isin(self.facts["names"][rows], wanted).any(axis=1)])

    def by_lane(self, rows: Rows) -> list[Rows]:
        rows = rows[np.argsort(self.facts["lane"][rows], kind="stable")]
        return np.split(rows, np.flatnonzero(np.diff(self.facts["lane"][rows])) + 1)


def _hash(text: str) -> int:
    """The same in every process, since segments are stored."""
    return crc32(text.encode(errors="replace"))


def _hash_name(name: str) -> int:
    return _hash("".join(fold(name).split()).removeprefix("@"))


def _hash_names(author: str, name: str) -> tuple[int, ...]:
    words = name.split() or [name]
    return tuple(map(_hash_name, (author, name, words[0], words[-1])))
