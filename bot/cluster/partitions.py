"""Which queue carries a room's events, and which queues a worker prefers."""

import random
import zlib

from engine.events import Event, rooms_of
from storage.sequences import scope_of

# Changing this, or the hash, would let a room's new events overtake those that still wait.
COUNT = 32


def partition_of(room_id: str) -> int:
    return zlib.crc32(scope_of(room_id).encode(errors="replace")) % COUNT


def partitions_of(event: Event) -> set[int]:
    """A room's move goes to both rooms' partitions, to precede their events. It is idempotent."""
    return set(map(partition_of, rooms_of(event)))


def preferred(share: str, other_workers: int) -> set[int]:
    """The operator's share, such as "1/2", or else a fair part of them all."""
    if share:
        place, workers = map(int, share.split("/"))
        return set(range(place - 1, COUNT, workers))
    # A random choice takes about equally many partitions from each of the other workers.
    return set(random.sample(range(COUNT), max(1, round(COUNT / (other_workers + 1)))))
