"""A message as a search index takes it. It stands apart so that storage loads no model code."""

from typing import NamedTuple


class Entry(NamedTuple):
    number: int
    version: int  # changes with an edit
    lane: str
    time: float
    text: str
    author: str = ""
    name: str = ""
