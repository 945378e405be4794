"""Which messages are reviewed together. It depends on their positions in the lane alone.

A lane's messages are counted from 0, and reviewed in blocks. Each block is read with some messages
before it, and with as many of a fixed number after it as have come. Once all of those have, its
links are settled.
"""

BLOCK = 64
BEFORE = 64
AHEAD = 32  # with `BLOCK`, at most 100: a link must be settled that many messages later
SPAN = BEFORE + BLOCK + AHEAD


def first_unsettled(count: int) -> int:
    """The first position whose link may still change, in a lane that has had `count` messages."""
    return max(0, count - AHEAD) // BLOCK * BLOCK


def first_needed(count: int) -> int:
    """The first position that later reviews of such a lane will read."""
    return max(0, first_unsettled(count) - BEFORE)
