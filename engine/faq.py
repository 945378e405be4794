"""An entry of a room's FAQ: a question and its answer in an admin's own words."""

from typing import NamedTuple


class FaqEntry(NamedTuple):
    number: int  # counts up within its room
    id: str  # random, and kept when the room moves
    question: str
    answer: str
    packed: list[bytes]  # the vectors of the two
