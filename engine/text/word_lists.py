"""Looks words up in the English word lists of `engine/data`."""

import gzip
from collections.abc import Iterable
from pathlib import Path

_DATA = Path(__file__).parents[1] / "data"


def look_up(list_name: str, words: Iterable[str]) -> dict[str, str]:
    """Each listed word, with the rest of its line. Few commands need a list, so none is kept."""
    wanted = set(words)
    if not wanted:
        return {}
    with gzip.open(_DATA / f"{list_name}.txt.gz", "rt", encoding="ascii") as lines:
        entries = (line[:-1].partition(" ") for line in lines)
        return {word: rest for word, _, rest in entries if word in wanted}
