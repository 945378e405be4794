"""POSLAN with the context window that also holds later posts, which only a file can offer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from engine.links.model import LinkModel
from engine.links.published.linker import link_rows
from engine.links.published.poslan import LOOK_AHEAD, Poslan
from engine.links.settings import WINDOW
from engine.messages import Link, Message

BATCH = 2048


def link_two_sided(model: LinkModel, messages: Iterable[Message]) -> Iterator[tuple[Message, Link]]:
    """Each message with its link, in order. The whole chat is read first."""
    chat = list(messages)
    lanes = defaultdict(list)
    for message in chat:
        lanes[message.room, message.lane].append(message)
    links = {key: _link_lane(model, lane) for key, lane in lanes.items()}
    return ((message, next(links[message.room, message.lane])) for message in chat)


def _link_lane(model: LinkModel, lane: Sequence[Message]) -> Iterator[Link]:
    for start in range(0, len(lane), BATCH):
        before = min(start, WINDOW)
        around = lane[start - before : start + BATCH + LOOK_AHEAD]
        ids, no_acts = [message.id for message in around], np.zeros(len(around), np.int8)
        batch = lane[start : start + BATCH]
        yield from link_rows(
            Poslan(two_sided=True), ids, model.encode(around), no_acts, batch, before
        )
