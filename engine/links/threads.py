"""Follows links up to each thread's first message."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from engine.messages import Link, Message


class Placed(NamedTuple):
    message: Message
    link: Link
    thread: str  # the id of the thread's first message


def place(linked: Iterable[tuple[Message, Link]], threshold: float) -> Iterator[Placed]:
    rooms: dict[str, dict[str, str]] = defaultdict(dict)
    for message, unfiltered in linked:
        link, threads = unfiltered.at(threshold), rooms[message.room]
        threads[message.id] = message.id if link.parent is None else threads[link.parent]
        yield Placed(message, link, threads[message.id])
