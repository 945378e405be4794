"""How closely each two messages are tied, by their threads and by their authors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.links.threads import Placed
from engine.topics.meanings import Vectors

NEAR, FAR = 0.6, 0.92  # the share of a message's evidence that crosses a certain link
AUTHOR_MESSAGES, AUTHOR_SECONDS = 15, 3600  # over which an author's own evidence fades
WALK_ON = 0.97  # the chance that a walk through the circle takes another step


class Ties(NamedTuple):
    """Each is [messages, messages]."""

    near: Vectors  # within a link or two
    far: Vectors  # the whole thread
    author: Vectors  # what its author said just before and after
    circle: Vectors  # all that was said by those who talk with one another


def ties_of(placed: Sequence[Placed]) -> Ties:
    near, far = _along_links(placed, NEAR, 1), _along_links(placed, FAR, 1.5)
    authors = np.unique([each.message.author for each in placed], return_inverse=True)[1]
    same = np.float32(authors[:, None] == authors)
    start = placed[0].message.time
    seconds = np.array([(each.message.time - start).total_seconds() for each in placed], np.float32)
    rows = np.arange(len(placed), dtype=np.float32)
    apart = abs(rows[:, None] - rows) / AUTHOR_MESSAGES
    apart += abs(seconds[:, None] - seconds) / AUTHOR_SECONDS
    # A random walk with restart, which steps along a link or to another message by the author.
    steps = near + 2 * same / same.sum(axis=1)
    np.fill_diagonal(steps, 0)
    circle = 3 * np.linalg.inv(np.diag(steps.sum(axis=1) + 0.1) - WALK_ON * steps)
    return Ties(near, far, same * np.exp(-apart.clip(max=20)), circle)


def _along_links(placed: Sequence[Placed], pull: float, caution: float) -> Vectors:
    """The product of the pulls on the path between two messages."""
    ties, rows = np.eye(len(placed), dtype=np.float32), dict[str | None, int]()
    for row, (message, link, _) in enumerate(placed):
        if link.parent in rows:
            passed = pull * link.confidence**caution * ties[rows[link.parent], :row]
            ties[row, :row] = ties[:row, row] = passed * (passed > 1e-4)
        rows[message.id] = row
    return ties
