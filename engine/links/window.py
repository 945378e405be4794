"""Facts about a window of rows, whose last row is the message being linked.

All of them are worked out from the window alone. That is what lets a linker be rebuilt from a
lane's latest stored messages and go on exactly as it would have.
"""

from typing import NamedTuple

import numpy as np

from engine.compiled import Array, compiled
from engine.text.words import FULLY_FIRST, UNNAMED, naming


class Survey(NamedTuple):
    """Each array has an entry for each row. Speakers are numbered from 0, the message's author."""

    speaker: Array
    age: Array  # seconds before the message; a clock that steps back counts as no time
    named: Array  # by speaker: how clearly the message names them
    addressee: Array  # the speaker whom the row addresses, or -1
    latest: Array  # by speaker: their latest row before the message, or -1
    spoken: Array  # the rows that are not system lines, in order, and the message


@compiled
def survey(window: Array) -> Survey:
    size = len(window)
    speaker, latest = np.empty(size, np.int64), np.full(size, -1)
    authors = np.empty(size, np.int64)
    age, named = np.zeros(size), np.zeros(size, np.int64)
    speakers = 0
    for at in range(size - 1, -1, -1):
        who = 0
        while who < speakers and authors[who] != window[at].author:
            who += 1
        if who == speakers:
            authors[who] = window[at].author
            speakers += 1
            named[who] = names(window[size - 1], window[at]) if who else UNNAMED
        speaker[at] = who
        if at < size - 1:
            age[at] = age[at + 1] + max(0.0, window[at + 1].time - window[at].time)
            if latest[who] < 0 and not window[at].system:
                latest[who] = at
    addressee, spoken = np.full(size, -1), np.empty(size, np.int64)
    count = 0
    for at in range(size):
        # Someone who has left the window gives way to the next clearest name in it.
        if window[at].addressee < 0 or window[at].addressee > at:
            _find_addressee(window, at)
        if window[at].addressee > 0:
            addressee[at] = speaker[at - window[at].addressee]
        if not window[at].system or at == size - 1:
            spoken[count] = at
            count += 1
    return Survey(speaker, age, named, addressee, latest, spoken[:count])


@compiled
def names(row: np.record, other: np.record) -> int:
    """How clearly a row names the author of another."""
    for author in row.mentions:
        if author == other.author:
            return FULLY_FIRST
    return naming(row.text[: row.text_length], other.name[: other.name_length])


@compiled
def _find_addressee(window: Array, at: int) -> None:
    row = window[at]
    row.addressee, row.address_level = 0, UNNAMED
    if row.system:
        return
    tried = np.zeros(256, np.int64)
    for earlier in range(at - 1, -1, -1):
        other = window[earlier]
        identity = other.author + 3 * other.name_key
        if other.author == row.author or tried[identity % 256] == identity:
            continue
        tried[identity % 256] = identity
        level = names(row, other)
        if level > row.address_level:
            row.addressee, row.address_level = at - earlier, level
