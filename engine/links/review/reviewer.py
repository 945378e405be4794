"""One lane's review: give it the messages with their links on arrival, and it revises those."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.compiled import Array
from engine.links.model import LinkModel
from engine.links.recent_rows import RecentRows
from engine.links.review.blocks import AHEAD, BEFORE, BLOCK, first_needed, first_unsettled
from engine.links.review.decoding import decode
from engine.links.review.extraction import describe
from engine.links.review.network import rescore
from engine.links.rows import CERTAIN, ROW, joined, note_link
from engine.messages import Candidate, Link, Message, Source


class Arrival(NamedTuple):
    position: int  # how many messages the lane had before it, erased ones included
    message: Message
    link: Link  # as `Linker` gave it on arrival, or a member's correction; never a reviewed one


class Reviewer:
    """A block's links are a function of the arrivals in its window, and of nothing else.

    So reviewing after every message, once at the end, or after a restart gives the same result.
    """

    def __init__(
        self, model: LinkModel, reviewed: int = 0, recent: RecentRows | None = None
    ) -> None:
        """To go on from a review made when the lane had had `reviewed` messages, `add` those from
        position `first_needed(reviewed)` on."""
        self._model, self._reviewed = model, reviewed
        self._recent = recent or RecentRows()
        self._positions: list[int] = []
        self._links: list[Link] = []
        self._rows = np.zeros(0, ROW)

    def add(self, arrivals: Sequence[Arrival], linked_rows: Array | None = None) -> None:
        """Add the lane's next messages. Rows that have been through a `Linker` save time."""
        known = len(self._links)
        self._positions += [arrival.position for arrival in arrivals]
        self._links += [arrival.link for arrival in arrivals]
        if linked_rows is not None:
            self._rows = joined(self._rows, linked_rows)
            return
        encoded = self._recent.encode(self._model, [each.message for each in arrivals])
        self._rows = joined(self._rows, encoded)
        places = {link.id: at for at, link in enumerate(self._links)}
        for at in range(known, len(self._links)):
            note_link(self._rows, at, self._links[at], places)

    def review(self, settled_only: bool = False) -> list[Link]:
        """The present link of each message that was not yet settled at the last review, in order.

        With `settled_only`, those that are still unsettled are left for a later call.
        """
        if not self._positions:
            return []
        count = max(self._reviewed, self._positions[-1] + 1)
        end = first_unsettled(count) if settled_only else count
        starts = range(first_unsettled(self._reviewed), end, BLOCK)
        links = [link for start in starts for link in self._review_block(start)]
        self._reviewed, spent = count, bisect_left(self._positions, first_needed(count))
        if spent:
            del self._positions[:spent], self._links[:spent]
            self._rows = joined(self._rows[spent:])
        return links

    def _review_block(self, position: int) -> list[Link]:
        edges = position - BEFORE, position, position + BLOCK, position + BLOCK + AHEAD
        first, start, end, last = (bisect_left(self._positions, edge) for edge in edges)
        links, weights = self._links[start:end], self._model.review
        if weights is None or not links:
            return links
        window, block = self._rows[first:last], slice(start - first, end - first)
        features = describe(window)
        chances = rescore(features, weights)
        choices, confidences = decode(features.targets, chances, window["given"].copy())
        # Rounded down, so that the chances never add up to more than one.
        rounded = (
            np.floor(x[block].astype(float) * CERTAIN) / CERTAIN for x in (chances, confidences)
        )
        results = (x.tolist() for x in (*rounded, choices[block]))
        return [_revised(*result) for result in zip(links, *results, strict=True)]


def _revised(link: Link, chances: list[float], confidence: float, choice: int) -> Link:
    if link.source in (Source.NATIVE, Source.CORRECTED) or not link.candidates:
        return link
    ids = [candidate.id for candidate in link.candidates]
    ranked = sorted(map(Candidate, ids, chances[1:]), key=lambda candidate: -candidate.p)
    if choice == 0:
        return Link(link.id, None, Source.NONE, chances[0], tuple(ranked))
    return Link(link.id, ids[choice - 1], Source.INFERRED, confidence, tuple(ranked))
