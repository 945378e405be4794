"""Runs a pattern over a chat, from its newest messages back, within a limit on time."""

import math
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.i18n import _
from engine.patterns.hits import Hit
from engine.patterns.matcher import Matcher
from engine.patterns.spans import LONGEST, Spans, lengths_of
from engine.patterns.tree import Filter, Pattern, Repeat, leaves
from engine.text.numbered import NumberedTexts, Rows
from engine.text.synonyms import Synonyms

_FIRST_TOKENS, _MOST_TOKENS = 500, 100_000  # a stretch; they double, so a slow pattern ends some


class Searched(NamedTuple):
    hits: list[Hit]  # newest first within a lane
    unread: int = 0  # messages that there was no time for


class _OutOfTimeError(Exception):
    pass


def search_pattern(
    pattern: Pattern,
    texts: NumberedTexts,
    lanes: list[Rows],
    synonyms: Synonyms,
    most: float = math.inf,
    seconds: float = math.inf,
) -> Searched:
    """`lanes` holds the rows to search, in order; `#` and `<ref>` stay within a lane.

    The search ends soon after `most` hits, or after `seconds` of processor time.
    """
    every = [leaf for part in pattern.parts for leaf in leaves(part)]
    deadline = time.thread_time() + seconds

    def check_time() -> None:
        if time.thread_time() + synonyms.seconds > deadline:
            raise _OutOfTimeError

    reach = max((leaf.reach for leaf in every if isinstance(leaf, Repeat)), default=0)
    matcher, keeper = Matcher(synonyms, check_time), _Keeper(pattern.filter)
    total = unread = sum(map(len, lanes))
    try:
        for rows, context in _stretches(texts, lanes, reach + pattern.distances.stop):
            stretch = texts.take(rows)
            found = [matcher.in_messages(part, stretch) for part in pattern.parts]
            keeper.take(pattern.distances, stretch, found, rows, context, most)
            unread -= len(rows) - context
            if len(keeper.hits) >= most and pattern.filter not in (Filter.MAX, Filter.MIN):
                return Searched(keeper.hits)
    except _OutOfTimeError:
        if unread == total:
            raise UserError(_("That pattern takes too long; use fewer tags and stars.")) from None
    return Searched(keeper.hits, unread)


def _stretches(texts: NumberedTexts, lanes: list[Rows], context: int) -> Iterator[tuple[Rows, int]]:
    """Rows, newest stretch first, and how many at their start are there only as context."""
    cuts, lengths = [], np.diff(texts.bounds)
    for lane in lanes:
        before = np.append(0, np.cumsum(lengths[lane]))
        end, size = len(lane), _FIRST_TOKENS
        while end:
            start = min(end - 1, int(np.searchsorted(before, before[end] - size)))
            cuts.append((lane[max(0, start - context) : end], min(start, context)))
            end, size = start, min(2 * size, _MOST_TOKENS)
    return iter(sorted(cuts, key=lambda cut: -cut[0][-1]))


class _Keeper:
    """Turns matches into hits, and applies the filter."""

    def __init__(self, chosen: Filter | None) -> None:
        self._filter = chosen
        self._sign = -1 if chosen in (Filter.MIN, Filter.MIN_R) else 1
        self._record = -math.inf  # the best signed length so far, for `max` and `min`
        self.hits: list[Hit] = []

    def take(
        self,
        distances: range,
        texts: NumberedTexts,
        found: list[Spans],
        rows: Rows,
        context: int,
        most: float,
    ) -> None:
        lengths = [self._best_lengths(each, texts) for each in found]
        last = np.flatnonzero(lengths[-1][context:])[::-1] + context
        places = last[:, None]
        if distances:
            first = places - np.array(distances)
            at, apart = np.nonzero((first >= 0) & (lengths[0][first.clip(0)] > 0))
            places = np.column_stack([first[at, apart], last[at]])
        if self._filter in (Filter.MAX, Filter.MIN) and len(places):
            merits = self._sign * sum(each[places[:, n]] for n, each in enumerate(lengths))
            if np.max(merits) > self._record:
                self._record, self.hits = int(np.max(merits)), []
            places = places[merits == self._record]
        for place in places[: int(min(len(places), max(0, most - len(self.hits))))].tolist():
            first_hit, *sequel = (
                Hit(
                    int(rows[n]), self._chosen(each[texts.bounds[n] : texts.bounds[n + 1]], best[n])
                )
                for n, each, best in zip(place, found, lengths, strict=True)
            )
            self.hits.append(first_hit._replace(sequel=sequel[0]) if sequel else first_hit)

    def _best_lengths(self, found: Spans, texts: NumberedTexts) -> NDArray[np.int64]:
        """Each message's longest or shortest match, or 0."""
        bits = np.bitwise_or.reduceat(found, texts.bounds[:-1])
        best = np.zeros(len(bits), np.int64)
        for length in lengths_of(int(np.bitwise_or.reduce(bits)))[:: self._sign]:
            best[bits >> np.uint64(length) & np.uint64(1) != 0] = length
        return best

    def _chosen(self, found: Spans, best: int) -> tuple[tuple[int, int], ...]:
        """With a filter, the best match. Without, the longest ones from left to right."""
        if self._filter is not None:
            start = int(np.flatnonzero(found >> np.uint64(best) & np.uint64(1))[0])
            return ((start, start + int(best)),)
        chosen = [(0, 0)]
        for start in np.flatnonzero(found)[:LONGEST].tolist():
            if start >= chosen[-1][1]:
                chosen.append((start, start + int(found[start]).bit_length() - 1))
        return tuple(chosen[1:])
