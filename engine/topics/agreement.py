"""The paper's rule for labels from several people."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeVar

_Key = TypeVar("_Key", bound=Hashable)


def complete_agreement(votes: Iterable[tuple[_Key, bool]]) -> dict[_Key, bool]:
    """The items on which every vote is the same."""
    cast = defaultdict(set)
    for item, vote in votes:
        cast[item].add(vote)
    return {item: given.pop() for item, given in cast.items() if len(given) == 1}
