"""How closely each two messages are tied, by their threads, their times and their authors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.links.threads import Placed
from engine.topics.meanings import Vectors

GUESSES = 0.5  # the weight of the linker's candidates, beside the link that it chose
LEAK = 0.08  # how quickly evidence fades along a thread
NEARBY_MESSAGES, NEARBY_SECONDS = 6, 1800  # over which it fades among any messages
WALK_ON = 0.97  # the chance that a walk through the circle takes another step


class Ties(NamedTuple):
    """Each is [messages, messages]."""

    thread: Vectors
    nearby: Vectors  # what was said just before and after
    circle: Vectors  # all that was said by those who talk with one another


def ties_of(placed: Sequence[Placed]) -> Ties:
    """Threads and circles are random walks. A circle's also steps among one author's messages."""
    links = _links(placed)
    thread = np.linalg.inv(np.diag(links.sum(axis=1) + LEAK) - links)
    sizes = np.sqrt(np.diag(thread))
    start = placed[0].message.time
    seconds = np.array([(each.message.time - start).total_seconds() for each in placed], np.float32)
    rows = np.arange(len(placed), dtype=np.float32)
    apart = abs(rows[:, None] - rows) / NEARBY_MESSAGES
    apart += abs(seconds[:, None] - seconds) / NEARBY_SECONDS
    authors = np.unique([each.message.author for each in placed], return_inverse=True)[1]
    same = np.float32(authors[:, None] == authors)
    steps = links + 2 * same / same.sum(axis=1)
    np.fill_diagonal(steps, 0)
    circle = 3 * np.linalg.inv(np.diag(steps.sum(axis=1) + 0.1) - WALK_ON * steps)
    return Ties(thread / sizes / sizes[:, None], np.exp(-apart.clip(max=20)), circle)


def _links(placed: Sequence[Placed]) -> Vectors:
    """The chance that one of two messages answers the other."""
    links, rows = np.zeros((len(placed), len(placed)), np.float32), dict[str | None, int]()
    for row, (message, link, _) in enumerate(placed):
        for candidate, chance in link.candidates:
            if candidate in rows:
                links[row, rows[candidate]] = GUESSES * chance
        if link.parent in rows:
            links[row, rows[link.parent]] += (1 - GUESSES) * link.confidence
        rows[message.id] = row
    return links + links.T
